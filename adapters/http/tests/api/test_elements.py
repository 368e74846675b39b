import struct
from urllib.parse import quote

import pytest
from serving import TIMEOUT

LONG = TIMEOUT * 1000


@pytest.fixture
def window(api):
    return api.start("app")


@pytest.fixture
def find(api, window):
    def find(label, kind=""):
        path = f"/windows/{window['pid']}/wait?q={quote(label)}&type={kind}&timeout={LONG}"
        [element] = [it for it in api.get(path).data if it["label"] == label]
        return element

    return find


@pytest.fixture
def act(api, find):
    return lambda label, action, **body: api.post(f"/interact/{find(label)['id']}/{action}", **body)


def flat(element):
    return [element, *(it for child in element["children"] for it in flat(child))]


def size(reply):
    assert reply.headers["Content-Type"] == "image/png"
    return dict(zip(["width", "height"], struct.unpack(">II", reply.body[16:24]), strict=True))


def test_reading_a_window(api, window, find):
    at = f"/windows/{window['pid']}"
    greet = find("Greet", "Button")
    assert (greet["type"], greet["enabled"], greet["value"]) == ("button", True, None)
    assert "click" in greet["actions"] and "set-text" not in greet["actions"]
    assert "set-text" in find("Name")["actions"] and "toggle" in find("Agree")["actions"]
    assert not find("Locked")["enabled"] and "click" not in find("Locked")["actions"]
    assert find("Row 29")["rect"] is None

    tree = api.get(f"{at}/tree").data
    assert (tree["type"], tree["label"]) == ("window", "Settings")
    everything = api.get(f"/hwnd/{window['id']}/find").data
    assert [it["id"] for it in flat(tree)] == [it["id"] for it in everything]
    assert [it["id"] for it in api.get(f"{at}/tree?q=greet").data["children"]] == [greet["id"]]
    assert {it["type"] for it in everything} - {
        it["type"] for it in api.get(f"{at}/find?interactive=true").data
    } >= {"window"}
    few = api.get(f"{at}/find?q=row&limit=2")
    assert [it["label"] for it in few.data] == ["Row 0", "Row 1"] and "28 more" in few.json["cut"]
    assert api.get(f"{at}/find?q=nothing").data == []
    for query in ["find?type=buton", "find?limt=1", "find?limit=0", "find?until=gone", "wait"]:
        assert api.get(f"{at}/{query}").failure == (400, "invalid_input"), query

    assert size(api.get(f"{at}/screenshot")).items() <= window["rect"].items()
    assert size(api.get(f"/interact/{greet['id']}/screenshot")).items() <= greet["rect"].items()
    as_json = api.get(f"{at}/screenshot", {"Accept": "application/json"}).data
    assert as_json["width"] == window["rect"]["width"]


def test_every_action_reaches_the_app(api, window, find, act):
    for label, action, body, line in [
        ("Name", "set-text", {"text": "Åsa"}, None),
        ("Name", "send-keys", {"keys": "{END}{BACKSPACE}e"}, None),
        ("Name", "send-keys", {"keys": " Berg"}, None),
        ("Greet", "click", {}, "hello Åse Berg"),
        ("Agree", "toggle", {}, "agree True"),
        ("Colour", "select", {"text": "Green"}, "colour Green"),
        ("Copies", "set-range", {"value": 7}, "copies 7"),
        ("More", "expand", {}, "more True"),
        ("More", "collapse", {}, "more False"),
        ("Row 1", "scroll", {"direction": "down"}, "scrolled"),
        ("Row 29", "scroll-into-view", {}, None),
        ("Password", "focus", {}, None),
    ]:
        assert action in find(label)["actions"], (label, action)
        assert act(label, action, **body).data["action"] == action
        assert line is None or api.logged("app", line)
    assert find("Row 29")["rect"] and "focused" in find("Password")["states"]

    picture = f"/interact/{find('Locked')['id']}/screenshot"
    plain = api.get(picture).body
    assert act("Locked", "highlight", duration_ms=LONG).data
    assert api.get(picture).body != plain

    assert act("Locked", "click", timeout_ms=0).failure == (504, "timeout")
    assert act("Greet", "clik").failure == (404, "invalid_input")
    for action, body in [
        ("set-text", {}),
        ("click", {"text": "x"}),
        ("send-keys", {"keys": "ctrl+nokey"}),
        ("scroll", {"direction": "in"}),
        ("highlight", {"duration_ms": 0}),
    ]:
        assert act("Name", action, **body).failure == (400, "invalid_input"), action


def test_waiting_and_other_windows(api, window, find, act):
    at = f"/windows/{window['pid']}"
    assert api.get(f"{at}/wait?q=Working&timeout=50").failure == (504, "timeout")
    assert act("Work", "click").data
    working = find("Working")
    assert api.get(f"{at}/wait?q=Working&until=gone&timeout=50").failure == (504, "timeout")
    late = api.get(f"{at}/wait?q=Working&until=disappears&timeout_ms=50")
    assert late.failure == (504, "timeout") and "50ms" in late.json["error"]
    unheeded = api.post("/interact/batch", actions=[], timeout_ms=50)
    assert "timeout_ms has no meaning" in unheeded.json["error"]
    assert act("Finish", "click").data
    assert api.get(f"{at}/wait?q=Working&until=gone&timeout={LONG}").data == []
    assert api.post(f"/interact/{working['id']}/click").failure == (410, "stale")

    assert act("Open", "click").data and find("Inner")
    [other] = [it for it in api.get("/windows").data if it["title"] == "Other"]
    assert api.get(f"{at}/tree").data["label"] == "Other"
    assert api.get(f"/hwnd/{window['id']}/tree").data["label"] == "Settings"
    assert api.get(f"/hwnd/{window['id']}/find?q=Inner").data == []
    assert api.post(f"/hwnd/{window['id']}/focus").data
    assert api.get(f"{at}/tree").data["label"] == "Settings"
    assert size(api.get(f"/hwnd/{other['id']}/screenshot")).items() <= other["rect"].items()
    assert api.post(f"/hwnd/{other['id']}/close").data == {"closed": True}
    assert [it["id"] for it in api.get("/windows").data] == [window["id"]]


def test_ids_never_lead_to_another_app(api, window, find):
    old = find("Agree")["id"]
    twin = api.start("twin", "Twin")
    assert twin["id"] != window["id"] and twin["pid"] != window["pid"]
    [agree] = api.get(f"/hwnd/{twin['id']}/wait?q=Agree&timeout={LONG}").data
    assert api.post(f"/interact/{agree['id']}/toggle").data and api.logged("twin", "agree True")
    assert "checked" not in find("Agree")["states"]
    api.start("app")
    assert api.post(f"/interact/{old}/toggle").failure == (410, "stale")


def test_a_batch_is_checked_whole_and_stops_as_asked(api, find):
    def step(label, action, **body):
        return {"id": find(label)["id"], "action": action, **body}

    name, greet = step("Name", "set-text", text="Ada"), step("Greet", "click")
    locked = step("Locked", "click", timeout_ms=0)

    refused = api.post("/interact/batch", actions=[name, step("Name", "send-keys", keys="{NOKEY}")])
    assert refused.failure == (400, "invalid_input") and refused.json["error"].startswith("step 1")
    assert not find("Name")["value"]

    stopped = api.post("/interact/batch", actions=[name, locked, greet])
    assert stopped.failure == (504, "timeout")
    assert {"step": 1, "executed": 2, "delivered": "partial"}.items() <= stopped.json[
        "data"
    ].items()
    assert api.post("/sessions/app/logs", contains="hello").data["lines"] == []

    went_on = api.post("/interact/batch", actions=[locked, greet], stop_on_error=False, delay_ms=5)
    assert [it["success"] for it in went_on.json["data"]["results"]] == [False, True]
    assert not went_on.json["success"] and api.logged("app", "hello Ada")
    assert api.post("/interact/batch", actions=[name, greet]).data["executed"] == 2


def test_a_traceback_is_in_the_reply_and_a_bare_slider_is_not_named_by_its_number(api):
    app = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window, slider = Gtk.Window(), Gtk.Scale.new_with_range(0, 0, 10, 1)
slider.connect("value-changed", lambda _: 1 / 0)
window.add(slider)
window.show_all()
Gtk.main()
"""
    assert api.post("/sessions", session="bare", run=["/usr/bin/python3", "-c", app]).data
    [window] = api.get("/windows").data
    [slider] = api.get(f"/windows/{window['pid']}/wait?type=slider&timeout={LONG}").data
    moved = api.post(f"/interact/{slider['id']}/set-range", value=1).data
    assert "ZeroDivisionError" in moved["traceback"]
    number = slider["id"].rpartition("-")[2]
    assert api.get(f"/sessions/bare/element?id={number}").data["selector"] == "slider"
