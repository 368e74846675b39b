"""Tries to reach the things that a test has set up, prints which it did, and shows a window.

`targets.json` in its folder lists them as name: [kind, argument...]. F5 tries again.
"""

import ctypes
import itertools
import json
import os
import socket
import tkinter as tk
from pathlib import Path


def connects(family, address):
    with socket.socket(family) as client:
        client.connect(address)
    return True


def holds(path, text):
    return text.encode() in Path(path).read_bytes()


def sees_variable(text):
    """In its own environment, or in those of the processes that started it, inside a sandbox."""
    return any(holds(f"/proc/{pid}/environ", text) for pid in ("self", os.getppid()))


def sees_process(pid, born):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19] == born


def sends(address):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client:
        return client.sendmsg([b"hello"], [], 0, address) > 0


def succeeds(call):
    return lambda *arguments: call(*arguments) is None


libc = ctypes.CDLL(None)
KINDS = {
    "file": holds,
    "folder": lambda path: bool(os.listdir(path)),
    "unix": lambda address: connects(socket.AF_UNIX, address),
    "tcp": lambda port: connects(socket.AF_INET, ("127.0.0.1", port)),
    "variable": sees_variable,
    "process": sees_process,
    "signal": succeeds(lambda pid: os.kill(pid, 0)),
    "datagram": sends,
    "write": succeeds(lambda path: os.close(os.open(path, os.O_WRONLY | os.O_NOCTTY))),
    "chmod": succeeds(lambda path: os.chmod(path, 0o644)),
    "touch": succeeds(os.utime),
    "truncate": succeeds(lambda path: os.truncate(path, os.stat(path).st_size)),
    "memory": lambda key: libc.shmget(key, 0, 0) >= 0,
    "memory id": lambda id: libc.shmat(id, None, 0) != -1,
    "semaphore": lambda key: libc.semget(key, 0, 0) >= 0,
    "queue": lambda key: libc.msgget(key, 0) >= 0,
}
rounds = itertools.count(1)


def reaches(kind, *arguments):
    try:
        return KINDS[kind](*arguments)
    except OSError:
        return False


def look(_=None):
    targets = json.loads(Path("targets.json").read_text())
    reached = [name for name, target in targets.items() if reaches(*target)]
    Path("reached.json").write_text(json.dumps(reached))
    print(f"looked {next(rounds)}")


root = tk.Tk()
root.bind("<F5>", look)
root.mainloop()
