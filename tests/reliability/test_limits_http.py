"""The limits that `glass serve` has with no flags, at each and one past it."""

import contextlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from host import ROOT
from processes import PATIENCE, eventually
from shell import CAPPED

sys.path.append(str(ROOT / "adapters/http/tests/api"))
from serving import REST, environment, serving


@pytest.fixture
def server(scratch):
    with serving([*CAPPED, *REST], scratch, token="t" * 1024) as server:
        yield server


def test_a_token_of_1024_characters(server, scratch):
    assert server.get("/sessions").status == 200
    env = environment(scratch, GLASS_TOKEN="t" * 1025)
    line = [*REST, "--addr", "127.0.0.1:0"]
    over = subprocess.run(line, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert over.returncode != 0 and "1,024" in over.stderr


def test_a_body_of_8_mib(server):
    """A body that has been read is refused for what it says."""
    fitting = json.dumps({"colour": "red"}).ljust(8 << 20)
    assert "colour" in server.request("POST", "/sessions", fitting).json["error"]
    over = server.request("POST", "/sessions", fitting + " ")
    assert over.failure == (413, "invalid_input") and str(8 << 20) in over.json["error"]


def test_256_connections(server):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(contextlib.closing(server.connection())) for _ in range(256)]

        def assert_served(connection):
            connection.request("GET", "/health")
            assert json.load(connection.getresponse())["success"]

        for connection in held:
            assert_served(connection)
        over = server.get("/health")
        assert over.failure == (503, "denied") and "256" in over.json["error"]
        assert_served(held[0])
    eventually(lambda: "there is room again", lambda: server.get("/health").status == 200)


def test_replies_that_nobody_reads_are_let_go_of(server):
    def resident():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return int(re.search(r"RssAnon:\s+(\d+)", status)[1]) << 10

    size, count = 7 << 20, 20
    server.start("app")
    server.post("/sessions/app/clipboard_set", text="x" * size).data  # noqa: B018
    assert len(server.post("/sessions/app/clipboard_get").data) == size
    before = resident()
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            connection = stack.enter_context(contextlib.closing(server.connection()))
            token = {"Authorization": f"Bearer {server.token}"}
            connection.request("POST", "/sessions/app/clipboard_get", "{}", token)
            assert stack.enter_context(connection.getresponse()).status == 200
        eventually(lambda: "it holds few of them", lambda: resident() < before + size * count / 2)
    eventually(lambda: "it holds none", lambda: resident() < before + size * 3)


@pytest.mark.costly
def test_a_batch_of_1000_steps(server):
    window = server.start("app")
    button = server.get(f"/hwnd/{window['id']}/find?type=button").data[0]
    step = {"id": button["id"], "action": "scroll-into-view"}
    over = server.post("/interact/batch", actions=[step] * 1001)
    assert over.failure == (400, "invalid_input") and "1,000" in over.json["error"]
    assert server.post("/interact/batch", actions=[step] * 1000).data["executed"] == 1000
