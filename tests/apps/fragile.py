"""A form with one bug: Apply fails while Fast is checked. The file `bug` says how, or that it does
not. The form is behind a password if there is a file `password`. Erase ruins what it can."""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Atk, GLib, Gtk


class TouchyAccessible(Gtk.EntryAccessible):
    def do_ref_relation_set(self) -> Atk.RelationSet:
        print("(fragile): Gtk-CRITICAL **: 10:00:00.000: asked for its label", file=sys.stderr)
        return Atk.RelationSet()


class Touchy(Gtk.Entry):
    """A field that fails only when it is read."""


Touchy.set_accessible_type(TouchyAccessible)


def apply(_: object) -> None:
    match Path("bug").read_text() if fast.get_active() else "":
        case "crash":
            os.abort()
        case "late":
            GLib.timeout_add(800, os.abort)
        case "exception":
            raise ValueError("too fast")
        case "hang":
            time.sleep(3600)
        case "invariant":
            status.set_text("Broken")
        case "reading":
            form.add(Touchy(visible=True))


def erase(_: object) -> None:
    for file in ["precious", *os.environ.get("PRECIOUS", "").split()]:
        with suppress(OSError):
            Path(file).write_text("erased")


def unlock(entry: Gtk.Entry) -> None:
    if entry.get_text() == Path("password").read_text():
        window.remove(entry)
        window.add(form)
        window.show_all()


form, fast, status = Gtk.VBox(), Gtk.CheckButton(label="Fast"), Gtk.Label(label="Ready")
for widget in (fast, Gtk.CheckButton(label="Quiet"), status):
    form.add(widget)
for name, command in {"Apply": apply, "Erase": erase, "Explode": lambda _: os.abort()}.items():
    button = Gtk.Button(label=name)
    button.connect("clicked", command)
    form.add(button)
password = Gtk.Entry(visibility=False)
password.connect("activate", unlock)
window = Gtk.Window(title="Fragile", child=password if Path("password").exists() else form)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
