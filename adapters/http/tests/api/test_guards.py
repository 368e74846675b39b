"""What both servers refuse. Every request goes to the loopback port of the test's own server."""

import contextlib
import json
import stat
import subprocess

import pytest
from serving import GLASS_MCP, MCP, REST, TOKEN, environment, eventually
from websockets.exceptions import InvalidStatus

HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    },
}
both = pytest.mark.parametrize("command", [REST, MCP], ids=["rest", "mcp"])


def call(server, headers=None, body=None):
    """A request that succeeds unless a guard refuses it."""
    if server.process.args[0] != GLASS_MCP:
        return server.request("GET", "/sessions", body, headers)
    types = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    return server.request("POST", "/mcp", body or HELLO, {**types, **(headers or {})})


def run(words, home):
    options = {"env": environment(home), "capture_output": True, "text": True, "timeout": 60}
    return subprocess.run(words, **options)


@both
def test_the_token_is_needed_and_never_logged(serve, command):
    server = serve(command)
    assert call(server).status == 200
    for shown in [None, "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}x", f"Basic {TOKEN}"]:
        reply = call(server, {"Authorization": shown})
        assert reply.failure == (401, "denied") and reply.headers["WWW-Authenticate"] == "Bearer"
        assert TOKEN[:-1].encode() not in reply.body
    assert server.get(f"/sessions?token={TOKEN}", {"Authorization": None}).status == 401
    assert TOKEN[:-1] not in server.log.read_text()


def test_only_health_is_open(api):
    assert api.get("/health", {"Authorization": None}).data["status"] == "ok"
    paths = api.get("/openapi.json").json["paths"]
    routes = [(method.upper(), path) for path in paths for method in paths[path]]
    for method, path in [*routes, ("GET", "/openapi.json")]:
        reply = api.request(
            method, path.replace("{", "").replace("}", ""), None, {"Authorization": None}
        )
        assert reply.status == (200 if path == "/health" else 401), path


@both
def test_a_foreign_host_is_refused(serve, command):
    server = serve(command, "--allow-host", "Box.test")
    for host in ["localhost:1", "127.0.0.1", "[::1]:7", "box.test:80"]:
        assert call(server, {"Host": host}).status == 200, host
    for host in ["other.test", "localhost.other.test", "127.0.0.1.other.test", "a@localhost"]:
        assert call(server, {"Host": host}).failure == (403, "denied"), host


@both
def test_a_foreign_origin_is_refused_and_only_an_allowed_one_gets_cors(serve, command):
    server = serve(command, "--allow-origin", "http://app.test:3000")
    allow = "Access-Control-Allow-Origin"
    for origin in [None, f"http://127.0.0.1:{server.port}"]:
        reply = call(server, {"Origin": origin})
        assert reply.status == 200 and allow not in reply.headers
    for origin in ["null", "http://other.test", "http://app.test", "http://127.0.0.1:1"]:
        reply = call(server, {"Origin": origin})
        assert reply.failure == (403, "denied") and allow not in reply.headers

    allowed = {"Origin": "http://app.test:3000"}
    assert call(server, allowed).headers[allow] == allowed["Origin"]
    assert call(server, {**allowed, "Authorization": None}).status == 401
    asking = {"Access-Control-Request-Method": "POST", "Authorization": None}
    asking["Access-Control-Request-Headers"] = "authorization"
    preflight = server.request("OPTIONS", "/mcp", None, {**asking, **allowed})
    assert preflight.status == 204
    assert preflight.headers["Access-Control-Allow-Headers"] == "authorization"
    assert server.request("OPTIONS", "/mcp", None, {**asking, "Origin": "null"}).status == 403


@both
def test_null_cannot_be_allowed(command, tmp_path):
    assert run([*command, "--allow-origin", "null"], tmp_path).returncode == 2


def test_a_websocket_is_guarded_too(api):
    with api.events() as socket:
        assert socket.subprotocol == "glass"
    for options, status in [({"token": "wrong"}, 401), ({"origin": "http://other.test"}, 403)]:
        with pytest.raises(InvalidStatus) as refusal, api.events(**options):
            pass
        assert refusal.value.response.status_code == status


@both
def test_a_body_is_capped_however_it_is_sent(serve, command):
    server = serve(command, "--max-body", "1000")
    fitting = json.dumps(HELLO).ljust(1000).encode()
    assert call(server, body=fitting).status == 200
    for body in [fitting + b" ", iter([fitting, b" "]), fitting * 3000]:
        assert call(server, body=body).failure == (413, "invalid_input")


@both
def test_connections_are_capped(serve, command):
    server = serve(command, "--max-connections", "2")
    with contextlib.ExitStack() as held:
        for _ in range(2):
            held.enter_context(contextlib.closing(server.connection())).connect()
        assert call(server).failure == (503, "denied")
    eventually(lambda: call(server).status == 200)


def test_a_websocket_counts_as_a_connection(serve):
    server = serve(REST, "--max-connections", "1")
    with server.events() as socket:
        socket.recv()
        assert call(server).status == 503
    eventually(lambda: call(server).status == 200)


def test_serve_makes_a_token_and_keeps_it_private(serve, tmp_path):
    first = serve(REST, token=None)
    file = tmp_path / ".local/state/glass/token"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert call(first).status == 401
    token = file.read_text().strip()
    assert call(serve(REST, token=None), {"Authorization": f"Bearer {token}"}).status == 200
    assert str(file) in first.log.read_text() and token not in first.log.read_text()

    file.chmod(0o644)
    refused = run([*REST, "--addr", "127.0.0.1:0"], tmp_path)
    assert refused.returncode == 1 and "others can read" in refused.stderr


@both
def test_a_generated_token_file_wins_over_the_variable(serve, command, tmp_path):
    file = tmp_path / "token"
    file.touch(0o644)
    made = run([GLASS_MCP, "gen-token", "--out", file], tmp_path)
    token = file.read_text().strip()
    assert (made.returncode, made.stdout, len(token)) == (0, "", 64)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert len({token, run([GLASS_MCP, "gen-token"], tmp_path).stdout.strip()}) == 2

    server = serve(command, "--token-file", file)
    assert call(server).status == 401
    assert call(server, {"Authorization": f"bearer {token}"}).status == 200
    file.write_text("\n")
    empty = run([*command, "--addr", "127.0.0.1:0", "--token-file", file], tmp_path)
    assert empty.returncode == 1 and "holds no token" in empty.stderr


def test_mcp_without_a_token_is_for_loopback(serve, tmp_path):
    server = serve(MCP, token=None)
    assert call(server).status == 200
    assert call(server, {"Origin": "http://other.test"}).status == 403
    # It is refused before anything is bound.
    refused = run([*MCP, "--addr", "0.0.0.0:0"], tmp_path)
    assert refused.returncode == 1 and "needs a token" in refused.stderr
