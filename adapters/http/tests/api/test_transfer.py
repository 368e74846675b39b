"""Files that travel with a call. The clients' own tests send real baselines and uploads."""

import base64

from serving import REST, settings


def test_files_stay_in_a_temporary_folder_that_goes_with_the_call(serve, tmp_path):
    temporary = tmp_path / "t"
    temporary.mkdir()
    api = serve(REST, env={"TMPDIR": str(temporary)})
    assert api.post("/sessions?trace=true", session="app", run=settings()).status == 201
    before = set(temporary.iterdir())

    sent = {"folder": "/client", "files": [{"name": "a/kept.txt", "base64": "aGk="}]}
    reply = api.post("/sessions/app/inspect", op="trace", path="run.html", transfer=sent)
    [page] = reply.json["files"]
    assert (reply.data["path"], page["name"], page["private"]) == (
        "/client/run.html",
        "run.html",
        True,
    )
    assert base64.b64decode(page["base64"]).startswith(b"<!doctype html>")
    assert "trace.jsonl" in [file["name"] for file in api.get("/sessions/app/evidence").data]

    for name in ("../out.html", str(temporary / "out.html"), ""):
        for arguments in (
            {"path": name, "transfer": {}},
            {"transfer": {"files": [{"name": name, "base64": ""}]}},
        ):
            refused = api.post("/sessions/app/inspect", op="trace", **arguments)
            assert refused.failure == (400, "invalid_input")
    assert set(temporary.iterdir()) == before
