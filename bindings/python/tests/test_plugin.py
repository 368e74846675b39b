"""The plugin, in pytest runs of their own."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from glass_gui import Image

FAILING = """
from glass_gui import expect

def test_plain(launch):
    launch(FORM).locator('button "Greet"').click()
    assert 1 == 2
"""


@pytest.fixture
def suite(pytester, form):
    return lambda code: pytester.makepyfile(test_form=f"FORM = {form!r}\n{code}")


def evidence(root, test):
    (folder,) = (root / "glass-results").glob(f"*{test}*")
    return folder


def assert_shows_the_greeting(folder):
    assert Image.open(folder / "screenshot.png").pixel(20, 20) == (255, 128, 0)
    assert "Hello," in (folder / "outline.txt").read_text()
    assert "clicked Greet" in (folder / "logs.txt").read_text()
    assert "clicked Greet" in (folder / "trace.jsonl").read_text()


def test_other_suites_load_and_write_nothing(pytester):
    pytester.makepyfile("""
        import sys
        def test_it(pytestconfig):
            assert "pytest_glass_gui" in sys.modules and "glass_gui" not in sys.modules
    """)
    pytester.runpytest_subprocess("--glass-backend=x11", "--glass-backend=b").assert_outcomes(1)
    assert not (pytester.path / "glass-results").exists()


def test_a_fault_fails_the_test_unless_it_is_expected(pytester):
    faulty = str(Path(__file__).parents[3] / "tests/apps/faulty.py")
    pytester.makepyfile(f"""
import pytest
import glass_gui
from glass_gui import expect

def clicked(launch, *code):
    app = launch(["/usr/bin/python3", {faulty!r}, *code])
    app.locator("button").click()
    return app

def test_crash(launch):
    clicked(launch, "segfault()")

def test_exception(launch):
    clicked(launch, "1 / 0")

def test_code_before_a_restart(launch):
    clicked(launch, "os._exit(3)").restart()

def test_in_a_block():
    with clicked(glass_gui.launch, "", "os.abort()"):
        pass

def test_wait(launch):
    clicked(launch).wait_for_log("saved", timeout=0)

def test_closing(launch):
    clicked(launch, "", "os._exit(4)")

def test_expected_crash(launch):
    expect(clicked(launch, "os.abort()")).to_have_exited(signal="SIGABRT")

def test_expected_exception(launch):
    expect(clicked(launch, "1 / 0")).to_have_log("ZeroDivisionError")

@pytest.mark.xfail(strict=True)
def test_known_crash(launch):
    clicked(launch, "segfault()", "segfault()")
""")
    result = pytester.runpytest_subprocess()
    # A failure while closing comes after the test's own body has passed.
    result.assert_outcomes(passed=3, failed=5, errors=1, xfailed=1)
    told = ["SIGSEGV", "ZeroDivisionError", "exit code 3", "SIGABRT", "no such line", "exit code 4"]
    assert all(words in result.stdout.str() for words in told)
    assert (evidence(pytester.path, "test_exception") / "screenshot.png").exists()
    assert not list(evidence(pytester.path, "test_crash").glob("*/*"))


def test_every_kind_of_failure_keeps_evidence(pytester, suite):
    suite(f"""{FAILING}
import pytest

def test_expectation(launch):
    app = launch(FORM)
    app.locator('button "Greet"').click()
    expect(app).to_have_log("saved", timeout=0.1)

def test_block(launch):
    with launch(FORM) as app:
        app.locator('button "Greet"').click()
        pytest.fail("no")

def test_launch(launch):
    launch(["sh", "-c", "echo no config; exit 2"])

def test_passing(launch):
    with pytest.raises(AssertionError):
        expect(launch(FORM)).to_have_log("saved", timeout=0)
""")
    result = pytester.runpytest_subprocess("--junitxml=junit.xml")
    result.assert_outcomes(passed=1, failed=4)
    for test in ("test_plain", "test_expectation", "test_block"):
        folder = evidence(pytester.path, test)
        assert_shows_the_greeting(folder)
        assert not list(folder.glob("*/*"))
        assert str(folder / "screenshot.png") in result.outlines
        assert folder.name in (pytester.path / "junit.xml").read_text()
    assert "no config" in (evidence(pytester.path, "test_launch") / "logs.txt").read_text()
    assert not list(pytester.path.glob("glass-results/*test_passing*"))
    result.stdout.fnmatch_lines(["E*at test_form.py:*", "*glass outline.txt*", '*button "Greet"*'])
    assert not re.search(r"glass_gui/\w+\.py|\.rs:", result.stdout.str())


def test_backends_parametrise_and_baselines_lie_beside_the_test(pytester, suite):
    suite("""
from glass_gui import expect

def test_look(launch, glass_backend):
    app = launch(FORM)
    assert app.backend == glass_backend
    expect(app.locator('button "Finish"')).to_match_screenshot("finish")
""")
    backends = ["--glass-backend=x11", "--glass-backend=wayland"]
    result = pytester.runpytest_subprocess("-v", "--glass-update-snapshots", *backends)
    result.stdout.fnmatch_lines(["*test_look?x11? PASSED*", "*test_look?wayland? PASSED*"])
    stored = {file.name for file in (pytester.path / "snapshots/test_form").iterdir()}
    assert stored == {"finish.x11.png", "finish.wayland.png"}
    pytester.runpytest_subprocess(*backends).assert_outcomes(passed=2)


def test_headed_uses_the_user_s_display_or_says_that_there_is_none(pytester, suite, monkeypatch):
    suite("""
import subprocess

def test_seen(launch):
    launch(FORM)
    assert '"Form"' in subprocess.check_output(["xwininfo", "-root", "-tree"], text=True)
""")
    monkeypatch.delenv("GLASS_BACKEND", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    refused = pytester.runpytest_subprocess("--glass-headed")
    assert refused.ret == pytest.ExitCode.USAGE_ERROR
    refused.stderr.fnmatch_lines(["*DISPLAY is not set*"])

    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as xvfb:
        try:
            monkeypatch.setenv("DISPLAY", f":{xvfb.stdout.readline().strip()}")
            pytester.runpytest_subprocess("--glass-headed").assert_outcomes(passed=1)
        finally:
            xvfb.terminate()


def test_evidence_arrives_from_a_socket_worker(pytester, suite, tmp_path_factory):
    test_file = suite(FAILING)
    remote = tmp_path_factory.mktemp("remote")
    serve = """
from execnet.gateway_base import get_execmodel
from execnet.script import socketserver
socketserver.execmodel = get_execmodel("main_thread_only")
listener = socketserver.bind_and_listen("127.0.0.1:0", socketserver.execmodel)
print(listener.getsockname()[1], flush=True)
socketserver.startserver(listener, loop=False)
"""
    (remote / test_file.name).write_text(test_file.read_text())
    command = [sys.executable, "-c", serve]
    with subprocess.Popen(command, cwd=remote, stdout=subprocess.PIPE, text=True) as worker:
        try:
            address = f"socket=127.0.0.1:{worker.stdout.readline().strip()}//chdir={remote}"
            result = pytester.runpytest_subprocess("-d", "--tx", address, timeout=120)
        finally:
            worker.kill()
    result.assert_outcomes(failed=1)
    theirs, ours = evidence(remote, "test_plain"), evidence(pytester.path, "test_plain")
    assert_shows_the_greeting(ours)
    assert (ours / "screenshot.png").read_bytes() == (theirs / "screenshot.png").read_bytes()
    assert str(ours / "screenshot.png") in result.outlines
