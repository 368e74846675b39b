"""Whom a server with no token admits."""

import os
import shlex
import subprocess

import pytest
from serving import MCP, TIMEOUT, settings
from test_mcp import converse

# Prints the status of a request. `hidden` makes its descriptors unreadable, as those of sshd are.
CALLER = """
import ctypes, http.client, sys
if "hidden" in sys.argv:
    ctypes.CDLL(None).prctl(4, 0)
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("GET", "/mcp")
reply = connection.getresponse()
print("refused:" if reply.status == 403 else "admitted:", reply.read().decode(), flush=True)
"""
# Root reads the descriptors of any process, so here it does without that right.
MODEST = ["setpriv", "--bounding-set=-sys_ptrace"] if os.getuid() == 0 else []


def caller(server, *words):
    return ["/usr/bin/python3", "-c", CALLER, str(server.port), *words]


def output(command):
    return subprocess.check_output([*MODEST, *command], text=True, timeout=TIMEOUT, cwd="/")


@pytest.fixture
def server(serve):
    return serve([*MODEST, *MCP], token=None)


def test_its_own_user_is_admitted_also_through_a_program_like_sshd(server):
    for words in [(), ("hidden",)]:
        assert output(caller(server, *words)).startswith("admitted")


@pytest.mark.parametrize("host", ["itself", "another"])
def test_a_sandboxed_app_is_refused(server, serve, host):
    launcher = server if host == "itself" else serve(MCP, token=None)
    plain, hidden = (shlex.join(caller(server, *words)) for words in [(), ("hidden",)])
    # The first is detached, and so has lost its parent.
    script = f"(setsid {plain} &) | cat; {hidden}; exec {shlex.join(settings())}"
    wait = {"regex": "^refused: .*(sandboxed|identified)", "cursor": 0}
    _, first = converse(launcher, ("start", {"run": ["sh", "-c", script]}), ("wait_for_log", wait))
    (second,) = converse(launcher, ("wait_for_log", {**wait, "cursor": first["cursor"]}))
    assert first["matched"] and second["matched"]


def test_a_program_under_a_system_call_filter_is_refused(server):
    confine = """
import ctypes, os, struct, sys
libc = ctypes.CDLL(None)
allow = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
assert libc.prctl(38, 1, 0, 0, 0) == 0
assert libc.prctl(22, 2, struct.pack("HP", 1, ctypes.addressof(allow))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""
    assert "sandboxed" in output(["/usr/bin/python3", "-c", confine, *caller(server)])


if os.getuid() == 0:

    def test_another_user_is_refused(server):
        other = ["setpriv", "--reuid=4711", "--regid=4711", "--clear-groups"]
        assert "another user" in output([*other, *caller(server)])
