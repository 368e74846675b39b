"""Stand-ins for other machines, as words to put before a command."""

import subprocess

from host import APPS

READ_ONLY_X11 = ["--tmpfs", "/tmp/.X11-unix", "--remount-ro", "/tmp/.X11-unix"]
"""The mounts of a machine on which no X server can make a socket file, as under WSL."""


def as_user(*mounts):
    """An ordinary user, with these options of bwrap. The files of whoever runs the test are its."""
    ids = ["--uid", "65534", "--gid", "65534"]
    return ["bwrap", "--unshare-user", *ids, "--dev-bind", "/", "/", *mounts]


def without_namespaces(uid=65534):
    """A user who may not make a user namespace, as in Docker and on Ubuntu 24.04.

    The files of whoever runs the test are that user's.
    """
    ids = ["--uid", str(uid), "--gid", str(uid)]
    return ["bwrap", "--unshare-user", *ids, "--disable-userns", "--dev-bind", "/", "/"]


def with_landlock(abi, folder):
    """A kernel whose Landlock has this version, which is at most 4. `None` is this kernel."""
    if abi is None:
        return []
    library = folder / "old_landlock.so"
    if not library.exists():
        source = APPS / "old_landlock.c"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return ["env", f"LD_PRELOAD={library}", f"LANDLOCK_ABI={abi}"]
