"""Traces, and tests that are exported."""

import json
from pathlib import Path

import pytest

import glass_gui

CALCULATOR = (Path(__file__).parents[3] / "examples/tip_calculator.py").read_text()


def test_a_trace_is_read_and_saved(app, tmp_path, glass_remote):
    app.start_trace(None if glass_remote else tmp_path / "run.jsonl")
    app.locator('button "Greet"').click()
    trace = app.stop_trace(tmp_path / "run.html")
    assert trace.steps == 1
    assert "stdout: clicked Greet" in str(trace)
    assert "outline after:" in app.trace(step=1).text
    assert (tmp_path / "run.html").read_text().startswith("<!doctype html>")
    with pytest.raises(glass_gui.NotFoundError):
        app.trace(step=2)


@pytest.mark.channels("local")
def test_an_export_passes_on_the_app_and_fails_on_its_bug_with_a_trace(pytester, launch):
    program = pytester.path / "calculator.py"
    program.write_text(CALCULATOR.replace("bill / people + tip", "(bill + tip) / people"))
    app = launch(["/usr/bin/python3", program.name], cwd=pytester.path)
    app.key("F1")
    app.start_recording()
    app.get_by_label("Bill").click()
    app.type_text("80")
    app.locator(app.get_by_label("Tip %").element()).fill("10")
    app.locator(app.get_by_label("People").element()).fill("2")
    x, y, width, height = app.get_by_role("button").element().bounds
    app.click(x + width // 2, y + height // 2)
    test = app.export_test(path=pytester.path / "tests/test_tip.py")
    app.close()
    assert (test.steps, test.expectations, test.variables) == (4, 2, []), test.source
    assert "app.locator('button \"Calculate\"').click()" in test.source
    assert str(pytester.path) not in test.source

    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    assert not list(pytester.path.glob("glass-results/*"))

    program.write_text(CALCULATOR)
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*Each pays 48.00*", "*/trace.html"])
    (trace,) = pytester.path.glob("glass-results/*/trace.jsonl")
    records = [json.loads(line) for line in trace.read_text().splitlines()]
    results = [record["step"]["result"]["ok"] for record in records if "step" in record]
    assert results == [True] * 5 + [False]
