import base64
import contextlib
import json
import struct
from pathlib import Path

from serving import TIMEOUT, TOKEN, eventually, settings


def png_size(image):
    png = base64.b64decode(image["base64"])
    assert png.startswith(b"\x89PNG") and image["mime_type"] == "image/png"
    return struct.unpack(">II", png[16:24])


def until(socket, **wanted):
    """The events up to the first that has these fields."""
    seen = []
    while not seen or not wanted.items() <= seen[-1].items():
        seen.append(json.loads(socket.recv(TIMEOUT)))
    return seen


def test_a_session_from_start_to_stop(api):
    started = api.post("/sessions", session="my app", run=settings())
    assert started.status == 201 and set(started.json) == {"success", "data", "error", "code"}
    at = "/sessions/my%20app"
    assert api.get("/sessions").data == [api.get(at).data]
    assert api.get(at).data["state"] == "running"

    filled = api.post(f"{at}/set_value", target='textbox "Name"', text="Åsa").data
    assert filled["element"]["value"] == "Åsa"
    clicked = api.post(f"{at}/click_element?brief=true", target='button "Greet"').data
    assert "stdout: hello Åsa" in clicked["text"]
    assert api.post(f"{at}/read", target='textbox "Name"').data == "Åsa"
    size = started.data["width"], started.data["height"]
    assert png_size(api.post(f"{at}/screenshot").data["image"]) == size
    assert max(png_size(api.post(f"{at}/screenshot", max_size=100).data["images"][0])) == 100
    still = api.post(f"{at}/wait_stable").data
    assert still["settled"] and png_size(still["image"]) == size
    assert api.post(f"{at}/expect", expect="log", expected="hello").data is None
    files = {it["name"]: base64.b64decode(it["base64"]) for it in api.get(f"{at}/evidence").data}
    assert b'button "Greet"' in files["outline.txt"] and "screenshot.png" in files

    unmet = api.post(f"{at}/expect", expect="checked", target="checkbox", timeout_ms=0)
    assert unmet.failure == (504, "timeout") and unmet.json["data"]["failed_expectation"]
    many = api.post(f"{at}/click_element", target="textbox")
    assert many.failure == (409, "ambiguous") and many.json["data"]["delivered"] == "none"
    assert api.post(f"{at}/clik").failure == (404, "invalid_input")
    assert api.post(f"{at}/click", x=1, why=1).failure == (400, "invalid_input")

    assert api.request("DELETE", at).data["ended_by"] == "close"
    assert api.post(f"{at}/screenshot").failure == (404, "no_session")
    assert "hello Åsa" in [line["text"] for line in api.post(f"{at}/logs").data["lines"]]


def test_bad_requests_get_an_envelope(api):
    for method, path, body, failure in [
        ("POST", "/sessions", "{", (400, "invalid_input")),
        ("POST", "/sessions", "[]", (400, "invalid_input")),
        ("POST", "/sessions", {"run": ["true"], "build": "exit 3"}, (422, "build_failed")),
        ("POST", "/sessions", {"attach": "pid:1"}, (403, "denied")),
        ("GET", "/sessions/%ff", None, (400, "invalid_input")),
        ("DELETE", "/sessions/none", None, (404, "no_session")),
        ("PUT", "/sessions", None, (405, "invalid_input")),
        ("GET", "/ws", None, (400, "invalid_input")),
        ("GET", "/windows/x/tree", None, (400, "invalid_input")),
        ("GET", "/windows/1/tree", None, (404, "not_found")),
        ("GET", "/no/such/path", None, (404, "not_found")),
    ]:
        assert api.request(method, path, body).failure == failure, path


def test_events_tell_of_states_actions_and_lines_but_not_of_passwords(api):
    with api.events() as socket:
        assert until(socket, event="hello")[0]["sessions"] == []
        window = api.start("app")
        until(socket, event="state", session="app", state="running")

        api.post("/sessions/app/set_value", target='textbox "Password"', text="hunter2")
        api.post("/sessions/app/type", text="hunter3")
        steps = [
            {"action": "set_value", "target": 'textbox "Name"', "text": "Ada"},
            {"action": "act", "op": "check", "target": "checkbox"},
            {"action": "click_element", "target": 'button "Locked"', "timeout_ms": 0},
        ]
        api.post("/sessions/app/do", actions=steps)
        seen = until(socket, event="action", success=False)
        password, typed, name, check, locked = [
            it for it in seen if it["event"] == "action" and it["action"] != "launch"
        ]
        assert password["redacted"] and typed["redacted"] and "hunter" not in json.dumps(seen)
        assert name["arguments"]["text"] == "Ada" and name["success"]
        assert (check["element"]["name"], check["method"]) == ("Agree", "pointer")
        assert locked["error"]["code"] == "timeout"

        assert api.post(f"/windows/{window['pid']}/close").data == {"closed": True}
        seen += until(socket, event="state", state="exited", exit={"code": 0})
        lines = [line["text"] for it in seen for line in it.get("lines", [])]
        assert lines.count("agree True") == 1

        api.start("app")
        until(socket, event="state", state="running")
        api.request("DELETE", "/sessions/app")
        assert "exited" not in [it.get("state") for it in until(socket, state="stopped")]


def test_hanging_up_cancels_a_call_and_a_signal_stops_the_apps(api):
    window = api.start("app")
    with api.events() as socket, contextlib.closing(api.connection()) as connection:
        until(socket, event="hello")
        body = {"session": "slow", "run": ["true"], "build": "echo building; sleep 600"}
        connection.request(
            "POST", "/sessions", json.dumps(body), {"Authorization": f"Bearer {TOKEN}"}
        )
        until(socket, event="log", session="slow")
        connection.close()
        assert until(socket, action="launch")[-1]["error"]["code"] == "cancelled"
        api.process.terminate()
        api.process.wait(TIMEOUT)
    eventually(lambda: not Path(f"/proc/{window['pid']}").exists())
