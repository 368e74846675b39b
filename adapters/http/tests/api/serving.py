"""The two servers as a user runs them. They are in GLASS_BINARIES, or else the debug build."""

import base64
import contextlib
import http.client
import json
import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from websockets.sync.client import connect

ROOT = Path(__file__).resolve().parents[4]
BINARIES = Path(os.environ.get("GLASS_BINARIES", ROOT / "target/debug"))
GLASS, GLASS_MCP = BINARIES / "glass", BINARIES / "glass-mcp"
REST, MCP = [GLASS, "serve"], [GLASS_MCP, "serve", "--http"]
TOKEN = "made/up+token="
TIMEOUT = 60


def settings(title="Settings"):
    return ["/usr/bin/python3", "-B", str(ROOT / "tests/apps/settings.py"), title]


def environment(home, **more):
    """With no display, bus or token of whoever runs the tests."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8", **more}


def eventually(look):
    deadline = time.monotonic() + TIMEOUT
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def data(self):
        assert self.status < 300 and self.json["success"], self.body
        return self.json["data"]

    @property
    def failure(self):
        assert self.json["success"] is False and self.json["error"], self.body
        return self.status, self.json["code"]


@dataclass
class Server:
    process: subprocess.Popen
    log: Path
    port: int
    token: str | None

    def connection(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)

    def request(self, method, path, body=None, headers=None):
        """A header that is None is left out."""
        headers = {"Authorization": self.token and f"Bearer {self.token}", **(headers or {})}
        body = json.dumps(body) if isinstance(body, dict) else body
        with contextlib.closing(self.connection()) as connection:
            connection.request(method, path, body, {k: v for k, v in headers.items() if v})
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read())

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def post(self, path, /, **body):
        return self.request("POST", path, body)

    def start(self, name, title="Settings"):
        self.post("/sessions", session=name, run=settings(title)).data  # noqa: B018
        return next(it for it in self.get("/windows").data if it["session"] == name)

    def logged(self, session, text):
        path = f"/sessions/{session}/wait_for_log"
        return self.post(path, contains=text, cursor=0, timeout_ms=TIMEOUT * 1000).data["matched"]

    def events(self, token=TOKEN, path="/ws", **options):
        """Shows the token as a browser has to."""
        encoded = base64.urlsafe_b64encode(token.encode()).decode().rstrip("=")
        url, protocols = f"ws://127.0.0.1:{self.port}{path}", ["glass", f"bearer.{encoded}"]
        return connect(url, subprotocols=protocols, proxy=None, **options)


@contextlib.contextmanager
def serving(command, home, *flags, token=TOKEN, env=None):
    env = environment(home, **(env or {}), **({"GLASS_TOKEN": token} if token else {}))
    log = home / f"{time.monotonic_ns()}.log"
    with log.open("w") as output:
        words = [*command, "--addr", "127.0.0.1:0", *flags]
        process = subprocess.Popen(words, env=env, cwd=home, stdout=output, stderr=output)

    def address():
        assert process.poll() is None, log.read_text()
        return re.search(r"listening on http://127.0.0.1:(\d+)\D", log.read_text())

    try:
        yield Server(process, log, int(eventually(address)[1]), token)
    finally:
        process.terminate()
        status = process.wait(TIMEOUT)
    assert status == 0 and "panicked" not in log.read_text(), log.read_text()
