"""What serves the dashboard: its own routes, `glass-mcp --dashboard` and `glass show`."""

import contextlib
import io
import json
import re
import shlex
import socket
import stat
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image
from playwright.sync_api import expect
from serving import (
    GLASS,
    GLASS_MCP,
    MCP,
    TIMEOUT,
    TOKEN,
    Server,
    environment,
    eventually,
    settings,
)
from test_mcp import converse
from viewing import Dashboard, script
from websockets.exceptions import ConnectionClosed, InvalidStatus

ANNOUNCEMENT = r"the dashboard is at http://127.0.0.1:(\d+)/"


def test_only_the_page_is_open(api):
    anonymous = {"Authorization": None}
    page = api.get("/", anonymous)
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert api.get("/dashboard/main.js", anonymous).status == 200
    for path in ["/dashboard/../health", "/sessions/a/tree", "/sessions/a/element?id=1"]:
        assert api.get(path, anonymous).failure == (401, "denied")
    for token, status in [("wrong", 401), (TOKEN, 404)]:
        with pytest.raises(InvalidStatus, match=str(status)), api.events(token, "/sessions/a/live"):
            pass

    api.start("app")
    for query in ["", "x=1", "id=1&x=1&y=1", "id=one", "z=1"]:
        assert api.get(f"/sessions/app/element?{query}").failure == (400, "invalid_input")
    assert api.get("/sessions/app/element?x=-5&y=-5").data is None
    assert api.get("/sessions/app/element?id=99999").failure == (410, "stale")


def test_a_viewer_gets_only_changes_and_only_when_it_asks(api):
    def press(key):
        assert api.post("/sessions/app/key", chord=key, **{"return": "settle"}).data["settled"]

    def following():
        live.send("next")
        head, _, png = live.recv(TIMEOUT).partition(b"\n")
        return json.loads(head)["changed"], png and Image.open(io.BytesIO(png)).getcolors()

    api.post("/sessions", session="app", run=script("board.py")).data  # noqa: B018
    with api.events(path="/sessions/app/live") as live:
        first = json.loads(live.recv(TIMEOUT).partition(b"\n")[0])
        assert first["area"] == first["changed"] == {"x": 0, "y": 0, "width": 400, "height": 300}
        assert [window["title"] for window in first["windows"]] == ["Board"]
        for _ in range(3):
            press("F1")
        square = {"x": 10, "y": 10, "width": 20, "height": 20}
        assert following() == (square, [(400, (255, 0, 0))])
        live.send("next")
        press("a")
        press("F1")
        assert following() == (square, [(400, (255, 255, 255))])

        api.start("app")
        with pytest.raises(ConnectionClosed):
            while True:
                following()


def test_mcp_on_stdio_keeps_stdout_to_itself(page, tmp_path):
    log = tmp_path / "stderr"
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    start = {"name": "glass_start", "arguments": {"run": settings("By an agent")}}
    with (
        log.open("w") as stderr,
        subprocess.Popen(
            [GLASS_MCP, "--dashboard=127.0.0.1:0"],
            env=environment(tmp_path),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        ) as server,
    ):
        port = int(eventually(lambda: re.search(ANNOUNCEMENT, log.read_text()))[1])
        token = (tmp_path / ".local/state/glass/token").read_text().strip()
        dashboard = Dashboard(page, Server(server, log, port, token)).open()
        for message in [
            {"id": 1, "method": "initialize", "params": client},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/call", "params": start},
        ]:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        expect(dashboard.row("By an agent")).to_be_visible()
        expect(page.locator("#feed")).to_contain_text("launch")
        output, _ = server.communicate(timeout=TIMEOUT)
    assert [json.loads(line)["id"] for line in output.splitlines()] == [1, 2]
    assert server.returncode == 0 and token not in log.read_text()
    assert "token" not in page.url


@pytest.fixture
def glass(tmp_path):
    """Runs a command with a daemon of the test's own, and a browser that only notes its words."""
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$@" > {tmp_path}/opened\n')
    browser.chmod(0o700)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:

        def run(*words, **more):
            env = environment(tmp_path, GLASS_DAEMON_DIR=folder, BROWSER=str(browser), **more)
            options = {"capture_output": True, "text": True, "timeout": TIMEOUT}
            return subprocess.run([GLASS, *words], env=env, cwd=tmp_path, **options)

        yield run
        run("shutdown")


def opened(folder):
    def written():
        with contextlib.suppress(FileNotFoundError):
            return (folder / "opened").read_text().strip()

    entrance = folder / ".local/state/glass/dashboard.html"
    assert eventually(written) == str(entrance)
    assert stat.S_IMODE(entrance.stat().st_mode) == 0o600
    return entrance.as_uri()


def test_show_opens_the_sessions_of_the_daemon(glass, page, tmp_path):
    shown = glass("show", "--port", "0")
    token = (tmp_path / ".local/state/glass/token").read_text().strip()
    assert shown.returncode == 0 and token not in shown.stdout + shown.stderr
    page.goto(opened(tmp_path))
    expect(page.get_by_text("No sessions yet")).to_be_visible()
    assert glass("start", "--", *settings("From the shell")).returncode == 0
    page.get_by_role("treeitem").filter(has_text="Agree").click()
    page.get_by_role("button", name="Toggle").click()
    eventually(lambda: "agree True" in glass("logs").stdout)

    assert (
        json.loads(glass("show", "--no-open", "--json").stdout)["result"]["url"] + "/" == page.url
    )
    assert "another token" in glass("show", GLASS_TOKEN="other").stderr
    assert "is not http://HOST:PORT" in glass("show", 'http://localhost"><b').stderr


def test_show_opens_the_dashboard_of_mcp_over_http(serve, glass, page, tmp_path):
    server = serve(MCP, "--dashboard=127.0.0.1:0")
    port = re.search(ANNOUNCEMENT, server.log.read_text())[1]
    assert glass("show", f"http://127.0.0.1:{port}/", GLASS_TOKEN=TOKEN).returncode == 0
    page.goto(opened(tmp_path))
    expect(page.get_by_text("No sessions yet")).to_be_visible()
    # The SDK needs an event loop, and Playwright has this thread's.
    with ThreadPoolExecutor() as thread:
        thread.submit(converse, server, ("start", {"run": settings("Remote")})).result()
    expect(page.get_by_role("treeitem").first).to_contain_text("Remote")
    assert TOKEN not in server.log.read_text()


def test_show_leads_to_no_port_that_is_not_the_user_s_own(api, glass, page, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    assert "nothing answers" in glass("show", url).stderr
    squat = f"/usr/bin/python3 -m http.server -b 127.0.0.1 {port} & exec {shlex.join(settings())}"
    api.post("/sessions", session="app", run=["sh", "-c", squat]).data  # noqa: B018
    assert api.logged("app", "Serving HTTP")
    assert "denied: what listens" in glass("show", url).stderr
    assert not (tmp_path / ".local/state/glass/dashboard.html").exists()

    assert glass("show", f"http://127.0.0.1:{api.port}").returncode == 0
    page.clock.set_fixed_time(time.time() + 120)
    page.goto(opened(tmp_path))
    expect(page.get_by_text("To open the dashboard")).to_be_visible()
    assert page.url.startswith("file:")
