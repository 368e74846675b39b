"""What people who know Playwright reach for."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from glass_gui import ExpectationError, Image, expect

APPS = Path(__file__).parents[3] / "tests/apps"


@pytest.fixture
def shop(launch):
    app = launch(["/usr/bin/python3", APPS / "shop.py"])
    app.set_default_timeout(60)
    return app


def test_finding_reading_and_expecting(shop):
    lines, remove = shop.get_by_role("listitem"), shop.get_by_role("button", "Remove")
    expect(shop.get_by_test_id("pay-now")).to_be_disabled()
    expect(shop.get_by_placeholder("search")).to_be_editable()
    expect(lines.filter(has_text="milk").or_(remove)).to_have_count(2)
    expect(lines.filter(has_not=remove)).to_have_text(["Bread"])
    expect(lines).to_contain_text([re.compile("^Mi"), "read"])
    expect(remove.locator("..")).to_contain_text("Milk")
    assert shop.get_by_role("checkbox", checked=False).all_text_contents() == ["Rush"]
    assert shop.get_by_role("table").rows()[1] == ["Tea", "3"]
    assert shop.get_by_role("slider").element().range.max == 90
    shop.get_by_role("table").select_option(["Tea", "Oil"])
    expect(shop.get_by_role("cell", "Oil")).to_be_selected()
    expect(shop).to_have_title(re.compile("^Sh"))
    assert shop.pid > 0

    for reach, ours in [
        (lambda: remove.inner_text(), "text()"),
        (lambda: shop.goto("a"), "web.navigate"),
        (lambda: lines.filter(has=remove), "locator.has"),
        (lambda: expect(shop).to_have_screenshot("a"), "to_match_screenshot"),
    ]:
        with pytest.raises((AttributeError, TypeError), match=re.escape(ours)):
            reach()


def test_messages_soft_expectations_polls_and_handlers(shop):
    expect.set_options(timeout=0.002)
    try:
        with pytest.raises(ExpectationError, match=r"no offer yet: .* after 2ms"):
            expect(shop.locator("dialog"), "no offer yet").to_be_visible()
        expect.soft(shop).to_have_title("Store")
        with pytest.raises(ExpectationError, match="it is 1"):
            expect.poll(lambda: 1).to_be(2)
    finally:
        expect.set_options(timeout=None)
    with pytest.raises(ExpectationError, match=r"test_playwright.py:\d+: .*Store"):
        shop.verify()

    seen = []
    shop.add_locator_handler(
        shop.get_by_role("dialog"), lambda it: seen.append(it.get_by_role("button").click())
    )
    shop.get_by_role("button", "Check out").click()
    shop.get_by_role("button", "Pay").click()
    expect.poll(lambda: [line.text for line in shop.logs()], timeout=60).to_contain("paid")
    assert len(seen) == 1


def test_routes_and_options_in_a_page(launch):
    app = launch("about:blank")
    web, address = app.web, "http://127.0.0.1:9/items"
    web.route("**/items", lambda it: it.fulfill(json=["Åsa"], headers={"X-Kind": "stub"}))
    web.route("**/page").fulfill(path=APPS / "web/shop.html")
    web.navigate("http://localhost/page")
    assert web.evaluate("fetch('/items').then(it => it.json())") == ["Åsa"]
    web.route(re.compile("ITEMS", re.IGNORECASE)).abort()
    assert web.evaluate(f"fetch('{address}').catch(() => 'failed')") == "failed"
    assert [it.status for it in web.requests() if it.url.endswith("items")] == [200, None]
    expect(app).to_have_url("http://localhost/page")
    app.get_by_label("Size").select_option(value="l")
    expect(app.get_by_label("Size")).to_have_value("Large")


def test_a_video_shows_what_happened(launch, tmp_path):
    app = launch(["/usr/bin/python3", APPS / "board.py"])
    app.start_video()
    app.key("F1", observe="settle")
    app.stop_video(tmp_path / "it.webm")
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", tmp_path / "it.webm"]
    (stream,) = json.loads(subprocess.check_output(probe))["streams"]
    assert (stream["width"], stream["height"]) == (400, 300)
    last = ["ffmpeg", "-v", "error", "-i", "it.webm", "-update", "1", "last.png"]
    subprocess.run(last, cwd=tmp_path, check=True)
    red, green, blue = Image.open(tmp_path / "last.png").pixel(15, 15)
    assert red > 200 and green < 60 and blue < 60
