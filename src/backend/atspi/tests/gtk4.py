"""A GTK 4 window that names, in its title, the last thing that happened to it."""

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk  # noqa: E402

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
window = Gtk.Window(title="ready", default_width=400, default_height=400, child=column)
window.set_titlebar(Gtk.HeaderBar())

side = Gtk.DropDown.new_from_strings(["Left", "Middle", "Right"])
side.connect("notify::selected", lambda *_: window.set_title(side.get_selected_item().get_string()))

pages = Gtk.Stack()
turn = Gtk.Button(label="_Turn", use_underline=True)
turn.connect("clicked", lambda _: pages.set_visible_child_name("second"))
pages.add_named(turn, "first")
pages.add_named(Gtk.Button(label="Second"), "second")

factory = Gtk.SignalListItemFactory()
factory.connect("setup", lambda _, row: row.set_child(Gtk.Label()))
factory.connect("bind", lambda _, row: row.get_child().set_text(row.get_item().get_string()))
lines = Gtk.StringList.new([f"Line {index}" for index in range(5000)])
rows = Gtk.ListView(model=Gtk.NoSelection(model=lines), factory=factory)
pane = Gtk.ScrolledWindow(child=rows, vexpand=True)
jump = Gtk.Button(label="Jump")
jump.connect("clicked", lambda _: pane.get_vadjustment().set_value(1e9))

for widget in (side, Gtk.Entry(text="hunter2", visibility=False), pages, jump, pane):
    column.append(widget)
window.present()
GLib.MainLoop().run()
