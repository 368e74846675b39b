"""Threads, signals, forks and the interpreter's end."""

import os
import signal
import subprocess
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import glass_gui

# Longer than anything here is waited for, so that a wait which cannot be ended fails its test.
FOREVER = 600
TIMEOUT = 60


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for file in lists for child in file.read_text().split()]
    return children + [each for child in children for each in descendants(child)]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def script(form):
    """Runs code in an interpreter that has launched `app`, once its processes are known."""
    started = []

    def start(code):
        prelude = f"import glass_gui\napp = glass_gui.launch({form!r})\nprint('up')\ninput()\n"
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-u", "-W", "ignore", "-c", prelude + code]
        process = subprocess.Popen(command, text=True, **pipes)
        started.append(process)
        assert process.stdout.readline() == "up\n", process.stderr.read()
        process.helpers = descendants(process.pid)
        assert len(process.helpers) > 2
        process.stdin.write("\n")
        process.stdin.flush()
        return process

    yield start
    for process in started:
        process.kill()
        process.communicate()


def assert_ends_cleanly(process, output):
    assert process.communicate(timeout=TIMEOUT) == (output, "")
    assert process.returncode == 0
    eventually(lambda: not any(map(is_running, process.helpers)))


def test_a_wait_blocks_neither_other_threads_nor_other_calls(app):
    with ThreadPoolExecutor() as pool:
        waits = [pool.submit(app.wait_for_log, "up F7", cursor=0, timeout=TIMEOUT) for _ in "ab"]
        eventually(lambda: all(wait.running() for wait in waits))
        app.key("F7")
        assert all(wait.result() for wait in waits)


def test_a_session_outlives_the_thread_that_launched_it(launch, form):
    with ThreadPoolExecutor() as pool:
        app = pool.submit(launch, form).result()
    app.key("F7")
    assert app.wait_for_log("up F7")


def interrupted(call, interrupt):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            thread.start()
            call()
    finally:
        thread.join()
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_cancels_the_call_and_releases_what_it_held(app):
    def interrupt():
        app.wait_for_log("button-press", cursor=0, timeout=TIMEOUT)
        os.kill(os.getpid(), signal.SIGINT)

    interrupted(lambda: app.drag((20, 20), (300, 20), duration=60), interrupt)
    released = app.wait_for_log("button-release", cursor=0, timeout=20)
    assert released and released.line.text != "pointer button-release 292,12"


def test_ctrl_c_during_a_launch_leaves_nothing():
    marker = uuid.uuid4().hex
    app = glass_gui.launch(["sh", "-c", f"echo {marker}; sleep {FOREVER}"], start=False)
    before, helpers = set(descendants(os.getpid())), set()

    def interrupt():
        eventually(lambda: marker in app.logs())
        helpers.update(set(descendants(os.getpid())) - before)
        os.kill(os.getpid(), signal.SIGINT)

    interrupted(app.start, interrupt)
    assert helpers
    eventually(lambda: not any(map(is_running, helpers)))


def test_dropping_the_last_reference_ends_the_app(script):
    process = script("button = app.locator('button')\ndel app, button\nprint('gone')\ninput()")
    assert process.stdout.readline() == "gone\n"
    eventually(lambda: not any(map(is_running, process.helpers)))
    assert process.poll() is None


def test_the_interpreter_ends_while_a_thread_waits(script):
    process = script(f"""
import threading
threading.Thread(target=lambda: app.wait_for_log("never", timeout={FOREVER}), daemon=True).start()
app.wait_stable()
""")
    assert_ends_cleanly(process, "")


def test_a_fork_is_refused_and_leaves_its_parent_s_app_alone(script):
    process = script("""
import os, sys
if os.fork() == 0:
    for call in (app.screenshot, lambda: glass_gui.launch(["true"])):
        try:
            call()
        except glass_gui.UnsupportedError as error:
            print("spawn" in error.message)
    with app:
        del app, call
        sys.exit()
print(os.wait()[1])
app.key("F7")
print(bool(app.wait_for_log("up F7")))

hold, release = os.pipe()
if os.fork() == 0:
    os.close(release)
    os.read(hold, 1)
    os._exit(0)
print(app.stop())
""")
    assert_ends_cleanly(process, "True\nTrue\n0\nTrue\nclose\n")
