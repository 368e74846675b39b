"""Run under `pytest -n`, each app gets its own input and no other's."""

import pytest

from glass_gui import expect


@pytest.mark.channels("local")
@pytest.mark.parametrize("number", range(8))
def test_input_reaches_its_own_app(app, number):
    app.get_by_role("textbox", name="Name").click()
    app.type_text(f"Åsa {number}")
    app.locator('button "Greet"').click()
    expect(app.get_by_text("Hello")).to_have_text(f"Hello, Åsa {number}")
    assert str(app.logs(contains="clicked")) == "clicked Greet"
