import contextlib
import json
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright

pytest.register_assert_rewrite("serving", "viewing")
from serving import REST, ROOT, TIMEOUT, environment, serving, settings
from viewing import Dashboard


@pytest.fixture
def serve(tmp_path):
    """Starts servers, and stops them when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda command, *flags, **options: stack.enter_context(
            serving(command, tmp_path, *flags, **options)
        )


@pytest.fixture
def api(serve):
    return serve(REST)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium") or "chromium")


@pytest.fixture
def page(browser):
    """A test fails if the page throws, or does something that its policy forbids."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(TIMEOUT * 1000)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda it: "Security Policy" in it.text and faults.append(it.text))
        yield page
    assert not faults


@pytest.fixture
def dashboard(api, page):
    return Dashboard(page, api)


@pytest.fixture
def desktop():
    script = ["/usr/bin/python3", ROOT / "tests/apps/desktop.py"]
    with subprocess.Popen(script, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        env = json.loads(process.stdout.readline())
        del env["HOME"]
        yield env


@pytest.fixture
def app(desktop, tmp_path):
    env = environment(tmp_path, **desktop)
    with subprocess.Popen(settings("Mine"), env=env, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()
