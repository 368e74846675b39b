"""A form that misleads clicks and keys, in GTK 3. `hazards.rs` describes the argument."""

import json
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402


def say(name, what):
    print(f"{name}: {what}", flush=True)


def place(widget, parent, x, y, width, height):
    widget.set_size_request(width, height)
    (parent.move if widget.get_parent() else parent.put)(widget, x, y)
    return widget


def react(spec, what):
    say(spec["name"], what)
    time.sleep(spec["slow_ms"] / 1000)
    if spec["toast"] and spec["kind"] in ("button", "check"):
        toast.hide()
        place(toast, form, *spec["toast"]).show()
        GLib.timeout_add(200, toast.hide)


def edited(spec, text):
    react(spec, json.dumps(text))
    if spec["steals"] and len(text) == 3:
        sink.grab_focus()


def entered(widget, _, spec):
    delete.hide()
    if spec["reveals"]:
        x, y = widget.translate_coordinates(form, spec["box"][2] // 2 - 35, 0)
        place(delete, form, x, y, 70, 36).show()


def pressed(_, event):
    if event.type == Gdk.EventType._2BUTTON_PRESS:
        say("pointer", "double click")


def sends(_, event):
    if event.keyval == Gdk.KEY_Return:
        say("chat", "sent")
    return event.keyval == Gdk.KEY_Return


def make(spec):
    name = spec["name"]
    if spec["kind"] == "button":
        widget = Gtk.Button(label=name)
        widget.connect("clicked", lambda _: react(spec, "clicked"))
    elif spec["kind"] == "check":
        widget = Gtk.CheckButton(label=name)
        widget.connect("toggled", lambda it: react(spec, json.dumps(it.get_active())))
    elif spec["kind"] == "field":
        widget = Gtk.Entry()
        widget.connect("changed", lambda it: edited(spec, it.get_text()))
    else:
        widget = Gtk.TextView()
        widget.get_buffer().connect("changed", lambda it: react(spec, json.dumps(it.props.text)))
        widget.connect("key-press-event", sends)
    widget.get_accessible().set_name(name)
    widget.connect("enter-notify-event", entered, spec)
    widget.connect("button-press-event", pressed)
    place(widget, content if spec["is_clipped"] else form, *spec["box"])


def marks(_, event):
    if event.keyval == Gdk.KEY_F9:
        print("mark", flush=True)


window, form, content = Gtk.Window(title="Hazards"), Gtk.Fixed(), Gtk.Fixed()
window.set_default_size(460, 400)
window.add(form)
window.connect("key-press-event", marks)
window.connect("destroy", Gtk.main_quit)
content.set_size_request(420, 300)
place(Gtk.ScrolledWindow(child=content), form, 0, 220, 460, 120)
sink = place(Gtk.Entry(), form, 10, 350, 200, 36)
sink.connect("changed", lambda it: say("sink", it.get_text()))
for it in json.loads(sys.argv[1]):
    make(it)
delete = place(Gtk.Button(label="Delete"), form, 0, 0, 70, 36)
delete.connect("clicked", lambda _: say("delete", "clicked"))
toast = place(Gtk.EventBox(child=Gtk.Label(label="Saved")), form, 0, 0, 70, 36)
toast.connect("button-press-event", lambda *_: say("toast", "pressed"))
window.show_all()
delete.hide()
toast.hide()
Gtk.main()
