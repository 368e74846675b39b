"""A desktop such as a user has: Xvfb, openbox, a session bus and the stock accessibility bus.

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

LAUNCHER = "/usr/libexec/at-spi-bus-launcher"
BUS = """<busconfig>
  <type>session</type>
  <listen>unix:path={folder}/bus</listen>
  <policy context="default">
    <allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/>
  </policy>
</busconfig>"""


def end(process):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
    process.wait()


with contextlib.ExitStack() as stack:
    folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="desktop-"))
    env = {
        "PATH": os.environ["PATH"],
        "HOME": folder,
        "XDG_RUNTIME_DIR": folder,
        "XAUTHORITY": f"{folder}/cookie",
        "GSETTINGS_BACKEND": "memory",
        "LANG": "C.UTF-8",
    }

    def start(*command):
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
        return process

    def wait_for_property(name):
        deadline = time.monotonic() + 60
        while b"=" not in subprocess.check_output(["xprop", "-root", name], env=env):
            assert time.monotonic() < deadline, f"the display never got {name}"
            time.sleep(0.05)

    with open(env["XAUTHORITY"], "wb") as cookie:
        fields = [b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16)]
        cookie.write(b"\xff\xff" + b"".join(len(it).to_bytes(2, "big") + it for it in fields))
    with open(f"{folder}/bus.conf", "w") as config:
        config.write(BUS.format(folder=folder))

    flags = "-displayfd 1 -noreset -nolisten tcp -screen 0 1280x800x24".split()
    xvfb = start("Xvfb", *flags, "-auth", env["XAUTHORITY"])
    bus = start("dbus-daemon", "--nofork", "--print-address", f"--config-file={config.name}")
    env["DISPLAY"] = f":{int(xvfb.stdout.readline())}"
    env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
    # The first window's request is lost if it comes while openbox is still setting up.
    manager = start("openbox", "--sm-disable", "--startup", "echo ready")
    start(LAUNCHER, "--launch-immediately")
    wait_for_property("AT_SPI_BUS")
    assert manager.stdout.readline(), "openbox did not start"
    print(json.dumps(env), flush=True)
    sys.stdin.read()
