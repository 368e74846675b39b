"""One of each common control, in GTK 3. It logs what happens to them. The argument is its title."""

import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk


def log(*words):
    print(*words, flush=True)


def add(widget, name=None, grows=False):
    if name:
        widget.get_accessible().set_name(name)
    column.pack_start(widget, grows, grows, 0)
    return widget


def button(label, action):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: action())
    buttons.add(widget)
    return widget


def flash():
    label = add(Gtk.Label(label="Working"))
    GLib.timeout_add(300, label.show)
    button("Finish", label.destroy).show()


def open_other():
    other = Gtk.Window(title="Other", default_width=200, default_height=80)
    inner = Gtk.Button(label="Inner")
    inner.connect("clicked", lambda _: log("inner"))
    other.add(inner)
    other.show_all()


def ask():
    dialog = Gtk.Dialog(title="Question", transient_for=window, modal=True)
    dialog.add_button("Yes", Gtk.ResponseType.YES)
    dialog.connect("response", lambda *_: (log("answered"), dialog.destroy()))
    dialog.show_all()


window = Gtk.Window(title=sys.argv[1], default_width=460, default_height=480)
window.connect("destroy", Gtk.main_quit)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6, margin=10)
window.add(column)

name = add(Gtk.Entry(), "Name")
add(Gtk.Entry(visibility=False), "Password")
add(Gtk.CheckButton(label="Agree")).connect("toggled", lambda it: log("agree", it.get_active()))
colour = add(Gtk.ComboBoxText(), "Colour")
for choice in ("Red", "Green"):
    colour.append_text(choice)
colour.set_active(0)
colour.connect("changed", lambda it: log("colour", it.get_active_text()))
copies = add(Gtk.SpinButton.new_with_range(0, 50, 1), "Copies")
copies.connect("value-changed", lambda it: log("copies", it.get_value_as_int()))
more = add(Gtk.Expander(label="More", child=Gtk.Label(label="Details")))
more.connect("notify::expanded", lambda it, _: log("more", it.get_expanded()))

rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for number in range(30):
    rows.add(Gtk.Button(label=f"Row {number}"))
scroller = add(Gtk.ScrolledWindow(child=rows), grows=True)
scroller.get_vadjustment().connect("value-changed", lambda _: log("scrolled"))

buttons = add(Gtk.Box(spacing=6))
button("Greet", lambda: log("hello", name.get_text()))
button("Work", flash)
button("Open", open_other)
button("Ask", ask)
button("Locked", lambda: log("locked")).set_sensitive(False)

window.show_all()
Gtk.main()
