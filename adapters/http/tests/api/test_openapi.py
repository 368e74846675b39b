"""Has schemathesis make requests from /openapi.json, and check the replies against it.

Generated values must never become a command, a file or an address. So `BY_HAND` routes get only
the requests written here, and all other bodies go to a server that has no session.
"""

import os
import runpy

import jsonschema
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import CHECKS, load_all_checks
from serving import ROOT, TIMEOUT, TOKEN
from serving import settings as app

AUTHORIZED = {"Authorization": f"Bearer {TOKEN}"}
BY_HAND = ("POST /sessions", "DELETE /profiles/{name}", "GET /doctor")
# These meet a real app. They only read it, and their waits are cut short.
READS = ("/tree", "/find", "/wait", "/screenshot", "/evidence")


@pytest.fixture
def schema(api):
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json").json)
    schema.config.update(base_url=f"http://127.0.0.1:{api.port}")
    return schema


def check(case):
    """Gives the reply, once its status, type and body have proved to be as documented."""
    load_all_checks()
    names = ["status_code_conformance", "content_type_conformance", "response_schema_conformance"]
    reply = case.call_and_validate(
        headers=AUTHORIZED, checks=CHECKS.get_by_names(names), timeout=TIMEOUT
    )
    assert reply.status_code < 500 or reply.json()["code"] == "timeout", reply.text
    assert reply.status_code != 405, "the route is documented, but not served"
    return reply


def generate(operation, mode, probe):
    @given(operation.as_strategy(generation_mode=mode))
    @settings(
        max_examples=5,
        deadline=None,
        database=None,
        derandomize=True,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def run(case):
        probe(case)

    run()


def operations(schema):
    every = [result.ok() for result in schema.get_all_operations()]
    return [it for it in every if it.label not in BY_HAND]


def test_the_document_is_valid(schema):
    schema.validate()
    ids = [it.definition.raw["operationId"] for it in operations(schema)]
    assert len(set(ids)) == len(ids) > 60


def test_the_result_types_of_the_bindings_are_current(api):
    files = runpy.run_path(ROOT / "bindings/result_types.py")["files"]
    for path, text in files(api.get("/openapi.json").json).items():
        if os.environ.get("GLASS_UPDATE_SNAPSHOTS") == "1":
            path.write_text(text, encoding="utf-8")
        assert path.read_text(encoding="utf-8") == text, "run this with GLASS_UPDATE_SNAPSHOTS=1"


def test_whole_results_fit_the_schemas_of_their_operations(api):
    document = api.get("/openapi.json").json
    api.start("app")
    for operation, body in [
        ("wait_for_element", {"target": 'checkbox "Agree"', "timeout_ms": TIMEOUT * 1000}),
        ("click_element", {"target": 'checkbox "Agree"', "return": "changes"}),
        ("act", {"target": 'checkbox "Agree"', "op": "highlight"}),
        ("do", {"actions": [{"action": "key", "chord": "Tab"}], "return": "snapshot"}),
        ("a11y_snapshot", {"find": "agree"}),
        ("a11y_marks", {}),
        ("find_all", {"target": "button"}),
        ("baseline_save", {"name": "form"}),
        ("diff", {"name": "form"}),
        ("wait_stable", {"timeout_ms": 0}),
        ("wait_for_log", {"contains": "never", "timeout_ms": 0}),
        ("logs", {}),
        ("list_windows", {}),
        ("inspect", {"op": "lint"}),
        ("inspect", {"op": "export_test"}),
        ("stop", {}),
    ]:
        reply = document["paths"][f"/sessions/{{name}}/{operation}"]["post"]["responses"]["200"]
        data = reply["content"]["application/json"]["schema"]["properties"]["data"]
        # The other choice is a brief reply, which may be any object.
        whole = {**data.get("anyOf", [data])[0], "components": document["components"]}
        result = api.post(f"/sessions/app/{operation}", **body).data
        jsonschema.Draft202012Validator(whole).validate(result)


@pytest.mark.parametrize("mode", GenerationMode)
def test_generated_requests_get_documented_replies(schema, mode):
    def probe(case):
        reply = check(case)
        assert "see /openapi.json" not in reply.text or mode == GenerationMode.NEGATIVE

    for operation in operations(schema):
        has_body = list(operation.body) != []
        if mode == GenerationMode.POSITIVE or has_body:
            generate(operation, mode, probe)


def test_replies_about_a_real_app_are_as_documented(api, schema):
    def call(label, body=None, **path):
        method, template = label.split()
        content = {"body": body, "media_type": "application/json"} if body is not None else {}
        return check(schema[template][method].Case(path_parameters=path, **content))

    assert call("GET /doctor").json()["data"]["checks"]
    assert call("DELETE /profiles/{name}", name="none").status_code == 404
    assert call("POST /sessions", {"run": []}).status_code == 400
    assert call("POST /sessions", {"session": "real", "run": app()}).status_code == 201
    try:
        [window] = call("GET /windows").json()["data"]
        [box] = api.get(f"/hwnd/{window['id']}/wait?q=Agree&timeout={TIMEOUT * 1000}").data
        succeeded = set()

        def probe(case):
            id = box["id"] if case.path.startswith("/interact") else window["id"]
            real = {"pid": window["pid"], "id": id, "name": "real"}
            case.path_parameters = {name: real[name] for name in case.path_parameters}
            if case.path.endswith(("/tree", "/find", "/wait")):
                case.query = {**(case.query or {}), "timeout_ms": 0}
            if check(case).status_code == 200:
                succeeded.add(case.path)

        reads = [it for it in operations(schema) if it.method == "get" and it.path.endswith(READS)]
        for operation in reads:
            generate(operation, GenerationMode.POSITIVE, probe)
        assert succeeded >= {it.path for it in reads if not it.path.endswith("/wait")}

        step = {"id": box["id"], "action": "toggle"}
        for reply in [
            call("GET /sessions"),
            check(
                schema["/sessions/{name}/element"]["GET"].Case(
                    path_parameters={"name": "real"}, query={"x": 20, "y": 20}
                )
            ),
            call("POST /interact/{id}/toggle", {}, id=box["id"]),
            call("POST /interact/batch", {"actions": [step]}),
            call("POST /hwnd/{id}/focus", id=window["id"]),
            call("POST /windows/{pid}/close", pid=window["pid"]),
            call("GET /sessions/{name}", name="real"),
        ]:
            assert reply.status_code == 200, reply.text
    finally:
        assert call("DELETE /sessions/{name}", name="real").status_code == 200
