"""The dashboard's page, judged by what the app reports and by the page's own pixels."""

import json
import subprocess

from playwright.sync_api import expect
from serving import GLASS, REST, ROOT, TIMEOUT, TOKEN, environment, eventually, settings
from viewing import Dashboard, script

HOSTILE = "<img src=x onerror=alert(1)></div><script>alert(2)</script>&amp;"


def test_signing_in_and_each_state_of_a_session(dashboard, api, page, tmp_path):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.on("websocket", lambda socket: urls.append(socket.url))
    page.goto(f"http://127.0.0.1:{api.port}/")
    for token, shown in [("wrong ☃", "does not take that token"), (TOKEN, "No sessions yet")]:
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text(shown)).to_be_visible()

    dashboard.button("Start an app").click()
    page.get_by_label("Session name").fill("app")
    page.get_by_label("Command").fill("sh -c 'echo no luck; exit 3'")
    dashboard.button("Start").click()
    expect(page.locator("#launch-failure")).to_contain_text("no luck")
    page.get_by_label("Command").fill("/usr/bin/python3 -B board.py")
    page.get_by_label("Folder").fill(str(ROOT / "tests/apps"))
    dashboard.button("Start").click()
    expect(page.locator("#launcher")).to_be_hidden()
    expect(page.locator("#tree-note")).to_contain_text("tree")

    dashboard.call("key", chord="F6")
    expect(page.get_by_text("The app exited with SIGABRT")).to_be_visible()
    dashboard.button("Start it again").click()
    expect(dashboard.button("Board")).to_be_visible()
    dashboard.call("key", chord="F1")
    eventually(lambda: dashboard.picture().getpixel((15, 15)) == (255, 0, 0))
    dashboard.button("Stop the session").click()
    expect(page.get_by_text("The session is stopped")).to_be_visible()
    page.reload()
    page.get_by_role("tab", name="Logs").click()
    expect(page.locator("#logs")).to_contain_text("runtime folder")
    assert any(url.endswith("/live") for url in urls)
    assert not [url for url in urls if "made" in url or "bWFkZ" in url]

    api.process.terminate()
    expect(page.get_by_role("alert")).to_contain_text("The server is gone")
    api.process.wait(TIMEOUT)
    again = [*REST, "--addr", f"127.0.0.1:{api.port}"]
    offered = []
    page.on("request", lambda request: offered.append(request.headers.get("authorization")))
    with subprocess.Popen(again, env=environment(tmp_path, GLASS_TOKEN=TOKEN)) as server:
        try:
            # Whatever has the port now gets nothing that it, or any other server, would take.
            expect(page.get_by_role("alert")).to_contain_text("Another server has this address")
            assert offered and not [it for it in offered if it and TOKEN in it]
            assert TOKEN not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
            expect(page.get_by_label("Token")).to_be_hidden()
            page.goto("about:blank")
            dashboard.open()
        finally:
            server.terminate()


def test_the_picture_follows_the_app_and_takes_mouse_and_keys(dashboard, page):
    dashboard.show(script("board.py"))
    dashboard.call("window", op="move", x=100, y=100)
    for key in ["F1", "F11", "F1", "F9"]:
        dashboard.call("key", chord=key, **{"return": "settle"})
        eventually(dashboard.is_current)
    is_shown = "([x, y]) => document.elementFromPoint(x, y).id === 'picture'"
    shown = [page.evaluate(is_shown, dashboard.spot(*it)) for it in [(10, 10), (10, 110), (99, 10)]]
    assert shown == [False, True, True]
    page.mouse.click(*dashboard.spot(200, 50))
    page.keyboard.press("c")
    # The popup overhangs to the left, so the picture begins at -60.
    page.mouse.click(*dashboard.spot(10, 110))
    assert dashboard.logged("popup 1 at 10,10")
    eventually(lambda: dashboard.picture().size == (400, 300))
    assert not [line for line in dashboard.log() if line.startswith(("press", "key"))]

    page.mouse.click(*dashboard.spot(30, 40), button="right")
    page.mouse.move(*dashboard.spot(50, 60))
    page.mouse.down()
    page.mouse.move(*dashboard.spot(150, 160), steps=3)
    page.mouse.up()
    page.mouse.wheel(0, 100)
    page.mouse.dblclick(*dashboard.spot(70, 80))
    for key in ["r", "Control+s", "Shift+Tab", "ArrowLeft", "Escape", "Control++"]:
        page.keyboard.press(key)
    page.keyboard.insert_text("å")
    page.keyboard.press("F8")
    page.keyboard.press("x")
    assert dashboard.logged("key aring")
    events = [line for line in dashboard.log() if line.startswith(("press", "key", "release 1"))]
    # A browser gives the place of a wheel event in whole pixels of the page.
    events[3] = events[3].replace("149,", "150,").replace(",159", ",160")
    assert [line.removesuffix(" shift") for line in events] == [
        "press 3 at 30,40",
        "press 1 at 50,60",
        "release 1 at 150,160 left",
        "press 5 at 150,160",
        *["press 1 at 70,80", "release 1 at 70,80 left"] * 2,
        *["key r", "key s ctrl", "key ISO_Left_Tab", "key Left", "key Escape", "key plus ctrl"],
        "key aring",
    ]
    expect(page.locator("#feed")).to_contain_text("at 70, 80 count=2")

    dashboard.call("key", chord="F5")
    eventually(lambda: dashboard.picture().size == (200, 150))
    dashboard.button("Board").click()
    eventually(lambda: dashboard.picture().size == (400, 300))


def test_inspecting_gives_selectors_and_leaves_no_record(serve, page, tmp_path):
    audit, trace = tmp_path / "audit.jsonl", tmp_path / "trace.jsonl"
    dashboard = Dashboard(page, serve(REST, "--audit-log", audit))
    dashboard.show(settings(), trace=str(trace))
    expect(dashboard.row("Greet")).to_be_visible()
    page.mouse.move(*dashboard.spot_of('button "Greet"'))
    expect(page.locator("#pointed")).to_have_text('button "Greet"')
    spot = dashboard.spot_of("checkbox")
    page.mouse.click(*spot)
    expect(page.locator("#selector")).to_have_text('checkbox "Agree"')
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("Agree")
    box = page.locator("#selected-box").bounding_box()
    assert abs(box["y"] + box["height"] / 2 - spot[1]) < 2
    page.keyboard.press("j")
    assert json.loads(page.locator("#json").inner_text())["native"] == "check box"
    page.keyboard.press("j")

    for query, note in [("row 2", "12 matches"), ("button [", "selector"), ('~"lock"', "1 match")]:
        page.get_by_label("Search the elements").fill(query)
        expect(page.locator("#tree-note")).to_contain_text(note)
    page.keyboard.press("Enter")
    expect(page.locator("#selector")).to_have_text('button "Locked"')
    page.get_by_label("Search the elements").fill("")
    expect(dashboard.row("Greet")).to_be_visible()
    page.get_by_role("tree").press("ArrowUp")
    expect(page.locator("#selector")).to_have_text('button "Ask"')
    page.keyboard.press("3")
    expect(page.locator("#recorded")).to_contain_text("0 steps")
    assert [json.loads(line)["action"] for line in audit.read_text().splitlines()] == ["launch"]
    assert dashboard.call("inspect", op="trace")["steps"] == 1

    dashboard.row("Agree").click()
    dashboard.button("Toggle").click()
    assert dashboard.logged("agree True")
    expect(dashboard.row("Agree")).to_contain_text("checked")
    dashboard.row("Colour").click()
    expect(dashboard.button("Choose")).to_be_visible()
    for choice in ["Mauve", "Green"]:
        page.locator("#entry-text").fill(choice)
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text("Mauve")
    assert dashboard.logged("colour Green")


def test_a_recording_replays(dashboard, api, page, tmp_path):
    dashboard.show(settings())
    dashboard.call("set_value", target="spinbutton", text="7")
    dashboard.button("Record").click()
    dashboard.button("Record from here").click()
    expect(dashboard.button("Finish")).to_be_visible()
    page.mouse.click(*dashboard.spot_of('textbox "Name"'))
    page.keyboard.type("Adx")
    page.keyboard.press("Backspace")
    page.keyboard.type("a Ł")
    page.mouse.click(*dashboard.spot_of('textbox "Password"'))
    page.keyboard.type("hunter22")
    page.mouse.click(*dashboard.spot_of("checkbox"))
    page.mouse.click(*dashboard.spot_of('button "Greet"'))
    assert dashboard.logged("hello Ada Ł")
    dashboard.row("Locked").click()
    dashboard.button("Expect disabled").click()
    dashboard.button("Finish").click()
    expect(page.locator("#recorded")).to_contain_text("Recorded: 4 steps")
    dashboard.call("click_element", target='button "Work"')

    files = {}
    for language, line in [
        ("rust", '.fill("Ada Ł")'),
        ("typescript", 'fill("Ada Ł");'),
        ("pytest", """expect(app.locator('button "Locked"')).to_be_disabled()"""),
        ("curl", '"text": "Ada Ł"'),
        ("flow", "Ada Ł"),
    ]:
        page.get_by_label("Language").select_option(language)
        expect(page.locator("#test")).to_contain_text(line)
        with page.expect_download() as download:
            dashboard.button("Download the test").click()
        files[language] = tmp_path / download.value.suggested_filename
        download.value.save_as(files[language])
        source = files[language].read_text()
        assert "hello Ada Ł" in source
        assert not [
            word for word in ["hunter", "spinbutton", "Work", "BackSpace"] if word in source
        ]
    assert "hunter" not in page.content()

    url = f"http://127.0.0.1:{api.port}"
    env = environment(tmp_path, GLASS_URL=url, GLASS_TOKEN=TOKEN, PASSWORD="other")
    flow = [GLASS, "run", files["flow"], "--var", "PASSWORD=other"]
    for replay in [["sh", files["curl"]], flow]:
        subprocess.run(replay, env=env, cwd=tmp_path, timeout=TIMEOUT, check=True)
    assert api.logged("recorded", "hello Ada Ł")


def test_the_preview_of_a_recording_takes_no_result_for_a_clock(dashboard, page):
    dashboard.show(settings())
    dashboard.button("Record").click()
    expect(dashboard.button("Finish")).to_be_visible()
    page.mouse.click(*dashboard.spot_of("spinbutton"))
    for copies in range(1, 4):
        # The next key comes while an export watches whether the number moves by itself.
        with page.expect_request("**/inspect"):
            page.keyboard.press("ArrowUp")
        eventually(lambda copies=copies: f"copies {copies}" in dashboard.log())
    dashboard.button("Finish").click()
    expect(page.locator("#recorded")).to_contain_text("Recorded")
    for copies in range(1, 4):
        expect(page.locator("#test")).to_contain_text(f'to_have_value("{copies}")')


def test_text_from_the_app_stays_text(dashboard, page):
    dashboard.show(settings(HOSTILE))
    dashboard.call("set_value", target='textbox "Name"', text=HOSTILE)
    dashboard.call("click_element", target='button "Greet"', **{"return": "changes"})
    dashboard.api.post("/sessions/app/click_element", target=f"'{HOSTILE}x'", timeout_ms=0)
    expect(dashboard.row(HOSTILE)).to_have_count(2)
    dashboard.row(HOSTILE).first.click()
    page.keyboard.press("2")
    for part in ["sessions", "pointed", "selector", "properties", "json", "logs"]:
        expect(page.locator(f"#{part}")).to_contain_text(HOSTILE)
    page.keyboard.press("3")
    for part in [".action.failed pre", "#test"]:
        expect(page.locator(part)).to_contain_text(HOSTILE)
    assert (page.locator("img").count(), page.locator("script").count()) == (1, 1)

    # Should the page ever try to make markup of a string, its policy forbids that.
    attempt = (
        "() => { try { document.body.innerHTML = '<i>' } catch (error) { return error.name } }"
    )
    assert page.evaluate(attempt) == "TypeError"


def test_shortcuts_themes_and_a_narrow_window(dashboard, api, page):
    api.start("first", "One")
    dashboard.show(["file://" + str(ROOT / "tests/apps/order.html")])
    dashboard.call("set_value", target='textbox "Title"', text="Seen in a browser")
    expect(dashboard.row("Seen in a browser")).to_be_visible()
    eventually(dashboard.is_current)
    page.keyboard.press("c")
    page.keyboard.press("F8")
    page.keyboard.press("[")
    expect(page).to_have_title("first · glass")
    expect(dashboard.row("Greet")).to_be_visible()

    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Copy the selector")
    page.keyboard.press("Escape")
    light, dark = "rgb(255, 255, 255)", "rgb(20, 25, 35)"
    expect(page.locator("body")).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("body")).to_have_css("background-color", dark)
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", light)

    height = page.locator(".drawer").bounding_box()["height"]
    page.get_by_label("Height of the tabs").press("ArrowUp")
    assert page.locator(".drawer").bounding_box()["height"] > height
    assert page.evaluate("document.documentElement.scrollHeight") == 800

    page.set_viewport_size({"width": 320, "height": 700})
    expect(dashboard.row("Fruit").first).to_be_attached()
    page.mouse.click(*dashboard.spot_of("slider"))
    expect(page.locator("#selector")).to_have_text('slider "Volume"')
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    stop = dashboard.button("Stop the session").bounding_box()
    assert stop["x"] + stop["width"] <= 320


def test_a_window_of_the_desktop_can_be_attached_to(serve, page, desktop, app):
    api = serve(REST, "--desktop", env=desktop)
    eventually(lambda: api.get("/windows").data)
    dashboard = Dashboard(page, api, "app-1").open()
    page.keyboard.press("n")
    dashboard.button("Mine").click()
    expect(dashboard.row("Greet")).to_be_visible()
    eventually(dashboard.is_current)
    dashboard.button("Stop the session").click()
    expect(page.get_by_text("The session is stopped")).to_be_visible()
    assert app.poll() is None
