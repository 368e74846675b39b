"""The form of the conformance suite in GTK 3. It prints what is done to its controls."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

STYLE = b"""
window { background: white }
#greet { background: #e4e4e4; border: none; border-radius: 0; box-shadow: none }
"""


def say(line):
    print(line, flush=True)


def named(name, widget):
    widget.get_accessible().set_name(name)
    return widget


def button(label, on_click, **properties):
    widget = Gtk.Button(label=label, **properties)
    widget.connect("clicked", lambda _: on_click())
    return widget


def greet():
    say(f"greeted {name.get_text()} with {pin.get_text()}, {copies.get_value():g} copies")


def on_agree(_):
    finish.set_sensitive(agree.get_active())
    say(f"agree {str(agree.get_active()).lower()}")


def on_room(selection):
    store, row = selection.get_selected()
    say(f"selected {row and store[row][0]}")


def ask():
    dialog = Gtk.Dialog(title="Sure?", modal=True, transient_for=window)
    dialog.get_content_area().add(button("Yes", lambda: (say("answered Yes"), dialog.destroy())))
    dialog.get_content_area().add(button("Later", lambda: None))
    dialog.show_all()


name = Gtk.Entry()
name_row = Gtk.Box(spacing=8)
name_row.add(Gtk.Label(label="Name"))
name_row.add(name)
pin = named("PIN", Gtk.Entry(visibility=False))
agree = Gtk.CheckButton(label="Agree")
agree.connect("toggled", on_agree)
copies = named("Copies", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 10, 1))
size = named("Size", Gtk.ComboBoxText())
for option in ("Small", "Large"):
    size.append_text(option)
size.set_active(0)
size.connect("changed", lambda _: say(f"size {size.get_active_text()}"))
finish = button("Finish", lambda: say("clicked Finish"), sensitive=False)
done = Gtk.Label()
later = button("Later", lambda: GLib.timeout_add(400, done.set_text, "Done"))
remove = button("Remove", lambda: remove.destroy())
rooms = Gtk.TreeView(model=Gtk.ListStore(str), headers_visible=False)
rooms.append_column(Gtk.TreeViewColumn("Room", Gtk.CellRendererText(), text=0))
for number in range(1, 6):
    rooms.get_model().append([f"Room {number}"])
rooms.get_selection().connect("changed", on_room)
room_list = Gtk.ScrolledWindow(child=named("Rooms", rooms), min_content_height=60)

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
buttons = [button("Greet", greet, name="greet"), finish, later, button("Ask", ask)]
for child in (name_row, pin, agree, copies, size, *buttons, room_list, done, remove):
    column.add(child)
window = Gtk.Window(title="Order", child=column, default_width=320, border_width=10)
style = Gtk.CssProvider()
style.load_from_data(STYLE)
Gtk.StyleContext.add_provider_for_screen(
    window.get_screen(), style, Gtk.STYLE_PROVIDER_PRIORITY_USER
)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
