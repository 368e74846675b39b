"""Lint, text from pixels, stacks and tracebacks, and tests across looks."""

from pathlib import Path

import pytest

from glass_gui import ExpectationError, Rect, expect

APPS = Path(__file__).parents[3] / "tests/apps"


def script(name, *arguments):
    return ["/usr/bin/python3", str(APPS / name), *arguments]


def test_lint(launch):
    app = launch(script("faults.py", "gtk3"))
    findings = app.lint(timeout=30).findings
    (faint,) = (finding for finding in findings if finding.rule == "low_contrast")
    assert faint.element.name == "Small print" and "needs 4.5:1" in faint.detail
    assert app.locator(faint.selector).lint().findings == [faint]
    with pytest.raises(ExpectationError, match="no_keyboard"):
        expect(app).to_pass_lint(timeout=0)
    expect(app).not_to_pass_lint()
    expect(app).to_pass_lint(skip=["no_label", "low_contrast"], ignore=[app.locator("button")])


def test_an_app_with_no_tree(launch):
    app = launch(script("game.py"))
    app.locator("ocr=Submit").click(timeout=30)
    expect(app.locator('ocr="Score: 25"')).to_be_visible(timeout=30)
    read = app.ocr(region=(0, 0, 300, 45))
    assert str(read) == "Score: 25" and isinstance(read.lines[0].bounds, Rect)
    assert app.locator("ocr=Give up").ocr().text == "Give up"


def test_trouble(launch):
    app = launch(script("trouble.py"))
    assert "ValueError: no such planet" in app.key("t").traceback
    expect(app).to_have_log("no such planet")
    app.key("h")
    stack = app.stack()
    assert ("hang" if stack.debugger == "py-spy" else "Tcl_DoOneEvent") in str(stack)


def test_a_test_runs_across_looks_with_a_baseline_for_each(pytester):
    pytester.makepyfile(
        test_it=f"""
        import pytest
        from glass_gui import expect

        @pytest.mark.glass_looks(theme=["light", "dark"])
        def test_it(launch, glass_looks):
            app = launch({script("looks.py", "gtk3")!r}, backend="x11")
            shot = app.screenshot()
            assert shot.width == 600
            assert (max(shot.pixel(300, 380)) < 90) == (glass_looks["theme"] == "dark")
            expect(app).to_match_screenshot("empty")
        """
    )
    result = pytester.runpytest_subprocess("-v", "--glass-scale=2", "--glass-update-snapshots")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*test_it?light-2x?*", "*test_it?dark-2x?*"])
    names = sorted(file.name for file in (pytester.path / "snapshots/test_it").iterdir())
    assert names == ["empty.x11.2x.png", "empty.x11.dark.2x.png"]
