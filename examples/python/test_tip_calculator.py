"""Tests of the tip calculator: pytest examples/python"""

from pathlib import Path

import pytest

from glass_gui import Session, expect
from pytest_glass_gui import Launcher

CALCULATOR = Path(__file__).resolve().parents[1] / "tip_calculator.py"


@pytest.fixture
def app(launch: Launcher) -> Session:
    return launch(["/usr/bin/python3", CALCULATOR])


def calculate(app: Session, bill: str, tip: str = "0", people: str = "1") -> None:
    app.get_by_label("Bill").fill(bill)
    app.get_by_label("Tip %").fill(tip)
    app.get_by_label("People").fill(people)
    app.get_by_role("button", name="Calculate").click()


def test_the_tip_is_added(app: Session) -> None:
    calculate(app, "80", tip="10")
    expect(app.get_by_text("Each pays 88.00")).to_be_visible()
    expect(app).to_have_log("bill=80.0")


def test_a_bill_must_be_a_number(app: Session) -> None:
    calculate(app, "lots")
    expect(app).to_match_outline('text "The bill must be a number"')
    expect(app.get_by_text("Each pays")).not_to_be_visible()


@pytest.mark.xfail(reason="the calculator's planted bug", raises=AssertionError, strict=True)
def test_the_tip_is_shared(app: Session) -> None:
    calculate(app, "80", tip="10", people="2")
    expect(app.get_by_text("Each pays")).to_have_text("Each pays 44.00", timeout=1)
