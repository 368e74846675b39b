"""Nothing on the dashboard loses a recording."""

import pytest
from playwright.sync_api import expect
from serving import settings
from viewing import Dashboard


@pytest.fixture
def recording(dashboard, page):
    """A recording with one step, a click on Agree."""
    dashboard.show(settings())
    dashboard.button("Record").click()
    expect(dashboard.button("Finish")).to_be_visible()
    page.mouse.click(*dashboard.spot_of("checkbox"))
    expect(page.locator("#test")).to_contain_text("Agree")
    return dashboard


def test_in_control_keys_go_to_the_app_whatever_was_clicked(recording, page):
    page.mouse.click(*recording.spot_of('textbox "Name"'))
    page.get_by_role("tab", name="Actions").click()
    page.keyboard.type("Parker")
    page.get_by_role("tab", name="Actions").click()
    page.keyboard.press("Backspace")
    expect(recording.row("Parke")).to_be_visible()
    expect(recording.button("Finish")).to_be_visible()
    expect(page.locator("#feed .subject")).to_have_text(
        ['checkbox "Agree"', 'textbox "Name"', '"Parker"', "Backspace"], ignore_case=True
    )


def test_a_second_tab_and_a_reload_go_on_with_the_recording(recording, api, page):
    other = Dashboard(page.context.new_page(), api).open()
    expect(other.button("Finish")).to_be_visible()
    page.reload()
    recording.button("Finish").click()
    expect(page.locator("#recorded")).to_contain_text("Recorded: 1 step")
    expect(other.button("Record")).to_be_visible()


def test_a_finished_test_takes_no_more_and_outlasts_the_server(recording, api, page):
    recording.button("Finish").click()
    expect(page.locator("#recorded")).to_contain_text("Recorded")
    recording.row("Locked").click()
    recording.button("Expect disabled").click()
    expect(page.locator("#toast")).to_contain_text("nothing was added")
    api.process.terminate()
    expect(page.locator("#link")).to_have_text("Disconnected")
    page.get_by_label("Language").select_option("rust")
    expect(page.locator("#test")).to_contain_text("#[test]")
    expect(page.locator("#test")).to_contain_text("Agree")


def test_recording_again_offers_a_restart_and_can_be_undone(recording, page):
    recording.button("Finish").click()
    recording.button("Record").click()
    recording.button("Restart first").click()
    expect(page.locator("#recorded")).to_contain_text("Recording: 0 steps")
    assert "checked" not in recording.call("find", target="checkbox")["states"]
    recording.call("click_element", target='button "Greet"')
    for word in ["Agree", "Greet"]:
        recording.button("Bring back the previous test").click()
        expect(page.locator("#test")).to_contain_text(word)
        expect(page.locator("#recorded")).to_contain_text("Recorded: 1 step")
