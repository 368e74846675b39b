"""The dashboard's launcher, its list of sessions, its search, and a flow that is paused."""

import json
import re
import subprocess

from playwright.sync_api import expect
from serving import GLASS, ROOT, TIMEOUT, environment, eventually, settings
from viewing import script


def launch(dashboard, command, name="app", folder=""):
    for label, text in [("Command", command), ("Folder", folder), ("Session name", name)]:
        dashboard.page.get_by_label(label).fill(text)
    dashboard.button("Start").click()


def test_the_launcher_starts_only_what_is_asked_for(dashboard, api, page, tmp_path):
    api.start("default")
    before = api.get("/sessions").data
    dashboard.open().button("Start an app").click()
    launch(dashboard, "true", name="  ")
    expect(page.locator("#launch-failure")).to_contain_text("a name")
    launch(dashboard, "true", folder="/no/such")
    expect(page.locator("#launch-failure")).to_contain_text("/no/such")
    expect(page.locator("#launch-failure")).not_to_contain_text("cwd")

    (tmp_path / "work").mkdir()
    launch(dashboard, "WORD=hi sh -c 'echo $WORD > started; sleep 600'", folder="~/work")
    eventually(lambda: (tmp_path / "work/started").exists())
    dashboard.button("Cancel").click()
    eventually(lambda: api.get("/sessions").data == before)
    assert (tmp_path / "work/started").read_text() == "hi\n"


def test_an_ended_session_keeps_its_mark_until_it_is_removed(dashboard, api, page):
    api.post("/sessions", session="typo", run=["/no/such/app"])
    dashboard.show(script("board.py"))
    dashboard.call("key", chord="F6")
    expect(page.get_by_text("The app exited with SIGABRT")).to_be_visible()
    dashboard.button("Stop the session").click()
    expect(page.locator(".session.crashed small")).to_contain_text(
        ["did not start", "stopped · SIGABRT"]
    )
    expect(page.locator("#feed")).to_contain_text("F6")

    api.start("app")
    expect(page.locator("#feed b")).to_have_text(["launch"])
    page.locator(".session", has_text="typo").click()
    dashboard.button("Remove").click()
    expect(page.locator(".session b")).to_have_text(["app"])
    assert [it["name"] for it in api.get("/sessions").data] == ["app"]


def test_a_search_finds_what_the_api_does(dashboard, page):
    dashboard.show(settings("a = b"))
    search, note = page.get_by_label("Search the elements"), page.locator("#tree-note")
    for query, found in [
        ("button 'Greet'", "Greet"),
        ("button /Lock/", "Locked"),
        ("=", "a = b"),
        ('ocr="Agree"', "Agree"),
    ]:
        search.fill(query)
        expect(page.locator(".node:not(.faint)")).to_contain_text([found])
        expect(note).to_have_text("1 match")
    search.press("Enter")
    expect(page.locator("#selected-box")).to_be_visible()
    search.fill("button [chekced]")
    expect(note).to_contain_text("^")
    expect(note).to_have_css("font-family", re.compile("monospace"))


def test_a_flow_is_paused_stepped_and_resumed(page, tmp_path):
    steps = ["pause", {"check": "checkbox"}, {"expect": {"target": "dialog", "timeout_ms": 0}}]
    flow = {"version": 1, "launch": {"run": settings(), "cwd": str(ROOT)}, "steps": steps}
    (tmp_path / "it.json").write_text(json.dumps(flow))
    command = [GLASS, "run", "it.json", "--pause-on-failure"]
    options = {"cwd": tmp_path, "env": environment(tmp_path), "text": True}
    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as run:
        try:
            page.goto(next(filter(None, (re.search(r"http\S+", it) for it in run.stderr)))[0])
            agree, reason = (
                page.get_by_role("treeitem").filter(has_text="Agree"),
                page.locator("#paused"),
            )
            expect(agree).to_be_visible()
            page.get_by_role("button", name="Step").click()
            expect(reason).to_contain_text("before check checkbox")
            expect(agree).not_to_contain_text("checked")
            page.get_by_role("button", name="Resume").click()
            expect(reason).to_contain_text("timed out")
            expect(agree).to_contain_text("checked")
            page.get_by_role("button", name="Resume").click()
            assert run.wait(TIMEOUT) == 1
        finally:
            run.kill()
