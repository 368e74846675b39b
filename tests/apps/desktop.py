"""A desktop such as a user has, with a session bus and the stock accessibility bus.

Its display is Xvfb with openbox, or with the argument `wayland` sway with a rootless Xwayland.
Prints the variables that lead to it as one line of JSON, and removes it when its input ends.
"""

import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from typing import IO

LAUNCHER = "/usr/libexec/at-spi-bus-launcher"
BUS = """<busconfig>
  <type>session</type>
  <listen>unix:path={folder}/bus</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>"""
SWAY = """xwayland force
swaybg_command -
swaynag_command -
output * mode --custom 1280x800
for_window [shell=".*"] floating enable
exec echo $WAYLAND_DISPLAY $DISPLAY
"""


def end(process: subprocess.Popen[str]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()
        # What sway has forked to start Xwayland outlasts that signal.
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def start(*command: str) -> IO[str]:
    """Runs a program for as long as the desktop lasts, and gives its output."""
    process = subprocess.Popen(
        command,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
        start_new_session=True,
    )
    stack.callback(end, process)
    assert process.stdout
    return process.stdout


def write(name: str, text: str) -> str:
    with open(f"{folder}/{name}", "w") as file:
        file.write(text)
    return file.name


def start_x11() -> None:
    env["XAUTHORITY"] = f"{folder}/cookie"
    with open(env["XAUTHORITY"], "wb") as cookie:
        fields = [b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16)]
        cookie.write(b"\xff\xff" + b"".join(len(it).to_bytes(2, "big") + it for it in fields))
    flags = "-displayfd 1 -noreset -nolisten tcp -screen 0 1280x800x24".split()
    env["DISPLAY"] = f":{int(start('Xvfb', *flags, '-auth', env['XAUTHORITY']).readline())}"
    # The first window's request is lost if it comes while openbox is still setting up.
    manager = start("openbox", "--sm-disable", "--startup", "echo ready")
    start(LAUNCHER, "--launch-immediately")
    deadline = time.monotonic() + 60
    while b"=" not in subprocess.check_output(["xprop", "-root", "AT_SPI_BUS"], env=env):
        assert time.monotonic() < deadline, "the display never got AT_SPI_BUS"
        time.sleep(0.05)
    assert manager.readline(), "openbox did not start"


def start_wayland() -> None:
    # sway 1.7 runs only for an ordinary user.
    user = ["unshare", "--map-user=65534", "--map-group=65534"] if os.geteuid() == 0 else []
    headless = ["env", "WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1"]
    sway = start(*user, *headless, "sway", "--unsupported-gpu", "-c", write("sway.conf", SWAY))
    env["WAYLAND_DISPLAY"], env["DISPLAY"] = sway.readline().split()
    env["XDG_SESSION_TYPE"] = "wayland"
    start(LAUNCHER, "--launch-immediately")
    subprocess.run(["gdbus", "wait", "--session", "org.a11y.Bus"], env=env, check=True)


with contextlib.ExitStack() as stack:
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="desktop-"))
    env = {
        "PATH": os.environ["PATH"],
        "HOME": folder,
        "XDG_RUNTIME_DIR": folder,
        "GSETTINGS_BACKEND": "memory",
        "LANG": "C.UTF-8",
    }
    config = write("bus.conf", BUS.format(folder=folder))
    bus = start("dbus-daemon", "--nofork", "--print-address", f"--config-file={config}")
    env["DBUS_SESSION_BUS_ADDRESS"] = bus.readline().strip()
    if sys.argv[1:] == ["wayland"]:
        start_wayland()
    else:
        start_x11()
    print(json.dumps(env), flush=True)
    sys.stdin.read()
