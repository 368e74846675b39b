"""A GTK 3 form that prints what happens to it. `--colour CSS` paints its swatch."""

import os
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk

box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4, margin=8)


def add(widget, name=None):
    if name:
        widget.get_accessible().set_name(name)
    box.add(widget)
    return widget


def button(label, action):
    widget = add(Gtk.Button(label=label))
    widget.connect("clicked", lambda _: (print("clicked", label), action()))
    return widget


def on_key(_, event):
    way = "down" if event.type == Gdk.EventType.KEY_PRESS else "up"
    print("key", way, Gdk.keyval_name(event.keyval))


def on_pointer(_, event):
    print("pointer", event.type.value_nick, f"{event.x:.0f},{event.y:.0f}")


def flood():
    print("\n".join(f"line {number}" for number in range(30_000)))


swatch = add(Gtk.EventBox(height_request=40))
swatch.add_events(Gdk.EventMask.SCROLL_MASK)
for signal in ("button-press-event", "button-release-event", "scroll-event"):
    swatch.connect(signal, on_pointer)
style = Gtk.CssProvider()
colour = sys.argv[2] if sys.argv[1:2] == ["--colour"] else "#ff8000"
style.load_from_data(f"* {{ background: {colour}; }}".encode())
swatch.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)

greet = button("Greet", lambda: greeting.set_text(f"Hello, {name.get_text()}"))
name = add(Gtk.Entry(), "Name")
greeting = add(Gtk.Label(label="Nobody yet"))
clock = add(Gtk.Label(label=f"clock {time.time_ns()}"))
agree = add(Gtk.CheckButton(label="Agree"))
agree.connect("toggled", lambda _: print("agree", agree.get_active()))
fruit = add(Gtk.ComboBoxText(), "Fruit")
for option in ("Apple", "Pear"):
    fruit.append_text(option)
fruit.connect("changed", lambda _: print("fruit", fruit.get_active_text()))
button("Finish", lambda: None).set_sensitive(False)
button("Flood", flood)
button("Crash", os.abort)
button("Quit", lambda: GLib.idle_add(sys.exit, 3))

Gtk.Settings.get_default().props.gtk_cursor_blink = False
window = Gtk.Window(title="Form", child=box, default_width=320)
window.connect("key-press-event", on_key)
window.connect("key-release-event", on_key)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
