"""Each expectation passes when it should, and fails when it should not pass."""

import pickle
import re

import pytest

import glass_gui
from glass_gui import expect


def test_each_expectation_and_its_opposite(app):
    name, agree = app.get_by_role("textbox"), app.get_by_role("checkbox")
    agree.check()
    name.fill("Ada")
    app.locator('button "Greet"').click()
    name.focus()
    hello, finish = app.get_by_text("Hello"), app.locator('button "Finish"')
    facts = [
        (hello, "to_be_visible", ()),
        (app.get_by_text("Nobody"), "to_be_hidden", ()),
        (name, "to_be_enabled", ()),
        (finish, "to_be_disabled", ()),
        (agree, "to_be_checked", ()),
        (name, "to_be_focused", ()),
        (hello, "to_have_text", ("Hello, Ada",)),
        (hello, "to_have_text", (re.compile("ADA$", re.IGNORECASE),)),
        (hello, "to_contain_text", ("lo, A",)),
        (name, "to_have_value", ("Ada",)),
        (agree, "to_have_count", (1,)),
        (app, "to_have_log", ("clicked Greet",)),
        (app, "to_have_log", (re.compile(r"clicked \w+"),)),
        (app, "to_match_outline", ('checkbox "Agree" [checked]',)),
    ]
    for subject, claim, arguments in facts:
        getattr(expect(subject), claim)(*arguments)
        with pytest.raises(AssertionError, match=" not to "):
            getattr(expect(subject), f"not_{claim}")(*arguments, timeout=0)
    expect(hello).not_to_have_text("Hello")
    expect(hello).to_have_text("hello, ada", ignore_case=True)
    expect(app).not_to_have_log("clicked Greet", stream="stderr")
    expect(app).not_to_have_exited()
    with pytest.raises(AssertionError):
        expect(app).to_have_exited(timeout=0)


def test_a_failure_tells_the_line_what_was_seen_and_the_log(app):
    app.locator('button "Greet"').click()
    with pytest.raises(AssertionError) as failed:
        expect(app.get_by_text("Hello")).to_have_text("Goodbye", timeout=1)
    error = pickle.loads(pickle.dumps(failed.value))
    for part in (f"test_expect.py:{failed.tb.tb_lineno}\n", "Goodbye", '"Hello,', "clicked Greet"):
        assert part in str(error)
    assert ".rs" not in str(error)
    assert (error.reason.evidence / "screenshot.png").is_file()


def test_misuse_is_no_failed_assertion():
    app, other = (glass_gui.launch(["true"], start=False) for _ in range(2))
    with pytest.raises(TypeError):
        expect("text")
    with pytest.raises(glass_gui.InvalidInputError):
        expect(app).to_match_screenshot("../out")
    with pytest.raises(glass_gui.InvalidInputError, match="another session"):
        expect(app).to_match_screenshot("masked", mask=[other.locator("button")])


def test_baselines_are_written_then_compared(launch, form, tmp_path):
    def check(app, **options):
        expect(app).to_match_screenshot("form", mask=[app.get_by_text("clock")], **options)

    app = launch(form, baselines=tmp_path)
    check(app)
    expect(app.get_by_role("checkbox")).to_match_outline_file("agree")
    with pytest.raises(AssertionError, match=r"(?s)no baseline.*no baseline"):
        app.verify()
    assert (tmp_path / f"form.{app.backend}.png").is_file()
    app.restart()
    check(app)
    expect(app.get_by_role("checkbox")).to_match_outline_file("agree")

    blue = launch([*form, "--colour", "blue"], baselines=tmp_path)
    with pytest.raises(AssertionError) as failed:
        check(blue, timeout=1)
    saved = {file.name for file in failed.value.reason.evidence.iterdir()}
    assert saved >= {"expected.png", "actual.png", "diff.png"}
    check(blue, ignore=[(0, 0, 400, 50)])
