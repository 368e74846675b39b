"""The report of a run and the trace pages that it leads to, in a browser."""

import json
import subprocess

import pytest
from playwright.sync_api import expect
from serving import GLASS, ROOT, TIMEOUT, environment, settings
from viewing import script


@pytest.fixture
def fail(page, tmp_path):
    """Runs a flow that fails, and follows the report to its trace."""

    def run(app, *steps):
        flow = {"version": 1, "name": "My test", "launch": {"run": app, "cwd": str(ROOT)}}
        (tmp_path / "it.json").write_text(json.dumps({**flow, "steps": steps}))
        options = {"cwd": tmp_path, "env": environment(tmp_path), "timeout": TIMEOUT}
        assert subprocess.run([GLASS, "run", "it.json"], **options).returncode == 1
        page.goto((tmp_path / "glass-results/index.html").as_uri())
        expect(page.get_by_role("img")).to_have_count(int("board" not in app[-1]))
        page.get_by_role("link", name="Trace").click()

    return run


def test_a_step_that_failed_before_any_input_has_a_picture_before(fail, page):
    fail(settings(), {"click": {"target": 'button "Locked"', "timeout_ms": 50}})
    page.get_by_role("button", name="Before").click()
    expect(page.get_by_alt_text("The window before step 2")).to_be_visible()


def test_a_crash_is_shown_and_opened_first(fail, page):
    fail(script("board.py"), {"key": "F1"}, {"key": "F6"})
    expect(page.locator("#verdict")).to_have_text("The app ended with SIGABRT at step 3")
    expect(page.locator("#verdict")).to_have_class("bad")
    expect(page.get_by_text("Then the app ended with SIGABRT")).to_be_visible()


def test_a_failure_shows_its_value_test_and_line(fail, page):
    name = 'textbox "Name"'
    fail(
        settings(),
        {"fill": [name, "Ada Lovelace"]},
        {"expect": {"target": name, "value": "Grace", "timeout_ms": 0}},
    )
    for words in ["Ada Lovelace", "Grace", "My test", "it.json:1"]:
        expect(page.get_by_role("tabpanel")).to_contain_text(words)
