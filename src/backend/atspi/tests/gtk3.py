"""A GTK 3 window that names, in its title, the last thing that happened to it."""

import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

window = Gtk.Window(title="ready", default_width=500, default_height=500)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
window.add(column)


def button(label, act=lambda: None):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: (act(), window.set_title(label)))
    return widget


def scrolled(child):
    pane = Gtk.ScrolledWindow(vexpand=True)
    pane.add(child)
    return pane


def insert():
    extra = button("Extra")
    column.pack_start(extra, False, False, 0)
    column.reorder_child(extra, 0)
    extra.show()


recent = Gtk.MenuItem(label="Recent", submenu=Gtk.Menu())
oldest = Gtk.MenuItem(label="Oldest")
oldest.connect("activate", lambda _: window.set_title("Oldest"))
recent.get_submenu().add(oldest)
file = Gtk.MenuItem(label="_File", use_underline=True, submenu=Gtk.Menu())
file.get_submenu().add(recent)
bar = Gtk.MenuBar()
bar.add(file)

entry = Gtk.Entry(text="é" * 2500)
label = Gtk.Label(label="_Note", use_underline=True, mnemonic_widget=entry)
secret = Gtk.Entry(text="hunter2", visibility=False)
doomed = button("Remove", lambda: doomed.destroy())
pages = Gtk.Notebook()
pages.append_page(button("Front"))
pages.append_page(button("Back"))

rows = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for index in range(40):
    rows.add(button(f"Row {index}"))
model = Gtk.ListStore(str, bool)
for index in range(10_000):
    model.append([f"Line {index}", False])
table = Gtk.TreeView(model=model)
table.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
table.append_column(Gtk.TreeViewColumn("Done", Gtk.CellRendererToggle(), active=1))
table.connect("row-activated", lambda _, path, __: window.set_title(model[path][0]))
table.set_activate_on_single_click(True)

side = Gtk.ComboBoxText()
for text in ("Left", "Middle", "Right"):
    side.append_text(text)
side.set_active(0)
side.connect("changed", lambda _: window.set_title(side.get_active_text()))
archive = Gtk.MenuItem(label="Archive", visible=True)
archive.connect("activate", lambda _: window.set_title("Archive"))
more = Gtk.MenuButton(label="More", popup=Gtk.Menu())
more.get_popup().add(archive)

actions = Gtk.Grid()
actions.add(side)
actions.add(more)
actions.add(button("Bottom", lambda: rows.get_parent().get_vadjustment().set_value(1e9)))
actions.add(button("Insert", insert))
actions.add(doomed)
actions.add(button("Jump", lambda: table.scroll_to_cell(Gtk.TreePath(7000), None, True, 0.5, 0)))
actions.add(button("Freeze", lambda: GLib.timeout_add(300, time.sleep, 600)))
for widget in (bar, label, entry, secret, actions, pages, scrolled(rows), scrolled(table)):
    column.add(widget)
window.show_all()
Gtk.main()
