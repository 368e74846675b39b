"""Sessions and locators, judged by what the app prints."""

import io
import json
import pickle
import re
from pathlib import Path

import PIL.Image
import pytest

import glass_gui
from glass_gui import Exit, Image, expect

ORANGE = (255, 128, 0)


def test_a_form_is_filled_in(app):
    name = app.get_by_role("textbox", name="Name")
    filled = name.fill('Åsa "Ö" 🙂')
    assert (filled.element.role, name.text()) == ("textbox", 'Åsa "Ö" 🙂')
    changes = app.locator('button "Greet"').click(observe="changes").changes
    assert any("Hello, Åsa" in line for line in changes.elements)
    assert [line.text for line in changes.logs] == ["clicked Greet"]

    agree = app.get_by_role("checkbox")
    assert agree.check().method == "pointer"
    assert agree.check().method is None
    agree.uncheck()
    agree.toggle()
    assert str(app.logs(contains="agree")).split("\n") == [
        "agree True",
        "agree False",
        "agree True",
    ]
    app.get_by_role("combobox").select_option("Pear")
    assert app.wait_for_log("fruit Pear")

    name.fill("")
    name.type_text("abc")
    name.key("BackSpace")
    assert name.text() == "ab"


def test_elements_are_objects(app):
    buttons = app.get_by_role("button", re.compile("^(greet|FINISH)$", re.IGNORECASE))
    greet, finish = buttons.elements()
    assert (greet.name, finish.name, buttons.count()) == ("Greet", "Finish", 2)
    assert greet.is_enabled and not finish.is_enabled and "disabled" in finish.states
    assert greet.is_visible and greet.is_focused and not greet.is_editable
    assert buttons.last.element().id == finish.id == buttons.all()[1].element().id
    assert app.locator(str(greet)).text() == "Greet"
    assert app.get_by_role("button", "gree", exact=False).count() == 1
    assert app.get_by_role("button", "gree").count() == 0
    assert app.get_by_text("nobody").count() == 1
    assert app.get_by_text("nobody", exact=True).count() == 0
    window = app.get_by_role("window").has(app.get_by_role("checkbox"))
    assert window.get_by_role("button").first.text() == "Greet"
    assert app.get_by_label("No such label").count() == 0

    app.click(*greet.bounds.center)
    assert app.wait_for_log(re.compile("CLICKED g", re.IGNORECASE)).line.text == "clicked Greet"
    assert 'button "Greet" (' in app.a11y_snapshot()
    assert str(buttons.first.a11y_snapshot(bounds=False)).startswith(f'#{greet.id} button "Greet"')
    marks = app.a11y_marks()
    assert greet.id in [element.id for element in marks.elements]
    assert marks.screenshot != app.screenshot()
    assert buttons.first.highlight().screenshot.size == marks.screenshot.size


def test_the_pointer_and_keys_are_real(app):
    app.move_to(20, 20)
    app.drag((20, 20), (60, 30), duration=0.05)
    app.scroll(20, 20, dy=1)
    app.batch([{"action": "key", "chord": "F5"}, {"action": "wait_for_log", "contains": "up F5"}])
    assert [line.text for line in app.logs(stream="stdout")] == [
        "pointer button-press 12,12",
        "pointer button-release 52,22",
        "pointer scroll 12,12",
        "key down F5",
        "key up F5",
    ]


def test_a_wait_that_times_out_is_false(app):
    assert not app.wait_for_log("never", optional=True, timeout=0.05)
    assert app.get_by_role("button", "Finish").wait_for("disabled")
    missed = app.get_by_role("button", "Finish").wait_for("enabled", optional=True, timeout=0.5)
    assert 0.4 < missed.elapsed < 400, "in seconds"
    assert not missed and "[disabled]" in missed.last_seen[0]
    assert app.wait_stable()
    assert not app.wait_for_region(region=(10, 10, 5, 5), optional=True, timeout=0.05)


def test_files_and_pictures_reach_a_second_app(launch, form, tmp_path):
    first = launch(form)
    inbox = Path(__file__).parents[3] / "tests/apps/inbox.py"
    app = launch(["/usr/bin/python3", inbox], beside=first, clock="2031-01-01")
    app.set_clock("2032-01-01")
    (note := tmp_path / "note.txt").write_text("a note")
    app.get_by_role("button", "Inbox").drop_files(note)
    expect(app).to_have_log("dropped file note.txt a note")
    app.drop_text("some words")
    expect(app).to_have_log("dropped text some words")

    PIL.Image.new("RGB", (3, 2), ORANGE).save(tmp_path / "orange.png")
    first.clipboard_set_image(tmp_path / "orange.png")
    assert app.clipboard_get_image().size == (3, 2)
    first.clipboard_set_html("<b>å</b>")
    assert app.clipboard_get_html() == "<b>å</b>"
    first.clipboard_set_files([note])
    assert [path.name for path in app.clipboard_get_files()] == ["note.txt"]


def test_results_are_whole(launch, form, glass_remote):
    app = launch(form, size=(2000, 900))
    text = "å123" * (1_000_000 if glass_remote else 2_000_000)  # A server takes 8 MiB.
    assert app.clipboard_get() is None
    app.clipboard_set(text)
    assert app.clipboard_get() == text

    app.locator('button "Flood"').click()
    assert app.wait_for_log("line 29999", timeout=30)
    lines = app.logs(contains="line ").lines
    assert [line.text for line in lines] == [f"line {number}" for number in range(30_000)]

    assert app.resize_window(1900, 700).window[2:] == (1900, 700)
    assert app.wait_stable()
    shot = app.screenshot()
    assert shot.size == app.geometry()[2:] == (1900, 700)
    assert shot.pixel(1880, 20) == ORANGE


def test_screenshots_save_convert_and_show(app, tmp_path):
    shot = app.screenshot(tmp_path / "form.png")
    assert shot.to_pillow().getpixel((20, 20)) == ORANGE
    assert PIL.Image.open(tmp_path / "form.png").convert("RGB").tobytes() == shot.to_rgb()
    assert PIL.Image.open(io.BytesIO(shot._repr_png_())).size == shot.size
    assert Image.open(tmp_path / "form.png") == Image.decode(shot.encode("webp")) == shot
    part = pickle.loads(pickle.dumps(app.screenshot(region=(10, 12, 30, 20))))
    assert (part.origin, part) == ((10, 12), shot.crop((10, 12, 30, 20)))
    with pytest.raises(IndexError):
        shot.pixel(-1, 0)

    app.baseline_save("before")
    app.get_by_role("checkbox").check(observe="settle")
    changed = app.diff("before", ignore=[(0, 0, 10, 10)], include_image=True)
    assert (changed.ignored_pixels, changed.image.size) == (100, shot.size)
    assert "Agree" in [element.name for element in changed.elements]
    assert app.screenshot().diff(shot, mode="exact").changed_pixels > 0
    assert shot.diff(shot).bbox is None


def test_the_life_of_a_session(form, tmp_path, glass_backend):
    options = {"cwd": tmp_path, "name": "life", "audit_log": tmp_path / "audit.jsonl"}
    with glass_gui.launch(form, build="echo built", backend=glass_backend, **options) as app:
        (window,) = app.list_windows()
        assert (window.title, window.active, app.state) == ("Form", True, "running")
        assert app.select_window(window).window == window.bounds
        app.locator('button "Quit"').click()
        expect(app).to_have_exited(3)
        assert (app.state, app.exit) == ("exited", Exit(code=3))
        app.restart()
        assert app.stop() == "close"
    assert app.state == "stopped"
    assert str(app.logs(stream="build")) == "built\nbuilt"
    records = [json.loads(line) for line in options["audit_log"].read_text().splitlines()]
    assert (records[0]["action"], records[0]["session"]) == ("launch", "life")
    with pytest.raises(glass_gui.NoSessionError):
        app.click(1, 1)


def test_errors_say_what_happened_and_where(app):
    with pytest.raises(glass_gui.TimedOutError) as timed_out:
        app.locator('button "Finish"').click(timeout=1)
    error = pickle.loads(pickle.dumps(timed_out.value))
    assert (error.code, error.delivered) == ("timeout", "none")
    assert str(error) == str(timed_out.value)
    assert str(error).startswith('click button "Finish": ')
    assert f"test_session.py:{timed_out.tb.tb_lineno}\n" in str(error)
    assert ".rs" not in str(error) and "disabled" in str(error)

    with pytest.raises(glass_gui.AmbiguousError):
        app.get_by_role("button").click(timeout=1)
    with pytest.raises(glass_gui.NotFoundError) as not_found:
        app.get_by_role("button", "Gret").text(timeout=1)
    assert any('"Greet"' in line for line in not_found.value.app_text)
    revision = app.a11y_snapshot().revision
    app.get_by_role("checkbox").check()
    with pytest.raises(glass_gui.StaleError):
        app.locator('button "Greet"').click(expected_revision=revision)
    with pytest.raises(glass_gui.InvalidInputError) as invalid:
        app.batch([{"action": "key", "chord": "a"}, {"action": "key", "chord": "nokey"}])
    assert invalid.value.step == 1
    assert "clicked" not in app.logs() and "key down a" not in app.logs()

    app.locator('button "Crash"').click()
    expect(app).to_have_exited(signal="SIGABRT")
    with pytest.raises(glass_gui.AppExitedError) as exited:
        app.screenshot()
    assert exited.value.exit == Exit(signal="SIGABRT")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda app: app.locator("button ["), "selector"),
        (lambda app: app.get_by_role("buton"), "button"),
        (lambda app: app.get_by_text(re.compile("(?<=a)b")), "look-"),
        (lambda app: app.locator("button").nth(2**64), "out of range"),
        (lambda app: app.click(1, 1, timeout=-1), "seconds"),
        (lambda app: app.click(1, 1, timeout=float("nan")), "seconds"),
        (lambda app: app.click(float("inf"), 1), "cannot be sent"),
        (lambda app: app.click(1, 1, button="centre"), "middle"),
        (lambda app: app.screenshot(region=(1, 2)), "rectangle"),
        (lambda app: app.type_text("\ud800"), "surrogate"),
        (lambda app: glass_gui.launch([]), "no program"),
        (lambda app: glass_gui.launch(["true"], backend="x12"), "x11"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(glass_gui.InvalidInputError, match=cause):
        call(glass_gui.launch(["true"], start=False))


def test_a_failed_build_keeps_its_output(form):
    with pytest.raises(glass_gui.BuildFailedError) as failed:
        glass_gui.launch(form, build="echo no such crate; exit 4")
    assert failed.value.exit == Exit(code=4)
    assert "no such crate" in str(failed.value)


def test_an_app_has_a_new_home_or_the_one_that_it_is_given(launch, form, tmp_path):
    run = ["sh", "-c", 'echo "home is $HOME"; exec "$@"', "sh", *form]
    for given in (None, tmp_path / "home"):
        app = launch(run, home=given, sandbox="off")
        assert app.home == given if given else app.home.is_dir()
        assert f"home is {app.home}" in [line.text for line in app.logs().lines]


def test_doctor_reports():
    diagnosis = glass_gui.doctor()
    assert diagnosis and "x11" in diagnosis.backends
    assert diagnosis.checks[0].name in str(diagnosis)


def test_loose_words_resolve_to_a_selector(app):
    found = app.resolve("the greet button")
    assert (found.verdict, found.best.evidence) == ("exact", ["name", "role"])
    app.locator(found.best.selector).click()
    expect(app).to_have_log("clicked Greet")
    assert app.resolve("button").best is None
    assert not app.resolve("greet", role="checkbox")
