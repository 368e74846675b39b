"""Drives the tip calculator and saves a picture of it: python split_a_bill.py [OUT.png]"""

import sys
from pathlib import Path

import glass_gui
from glass_gui import expect

CALCULATOR = Path(__file__).resolve().parents[1] / "tip_calculator.py"

with glass_gui.launch(["/usr/bin/python3", CALCULATOR]) as app:
    app.get_by_label("Bill").fill("90")
    app.get_by_label("People").fill("3")
    app.get_by_role("button", name="Calculate").click()
    expect(app.get_by_text("Each pays")).to_have_text("Each pays 30.00")
    print(app.a11y_snapshot(bounds=False))
    app.screenshot(sys.argv[1] if len(sys.argv) > 1 else "bill.png")
