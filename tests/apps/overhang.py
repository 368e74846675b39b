"""A 200x60 GTK 3 window whose menu and popover are larger than it is.

Ctrl+G makes it grow, and Ctrl+N opens another window.
"""

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402


def choice(kind, signal, name):
    widget = kind(label=name)
    widget.connect(signal, lambda _: print(f"chose {name}"))
    return widget


menu, column = Gtk.Menu(), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for number in range(6):
    menu.add(choice(Gtk.MenuItem, "activate", f"Item {number}"))
    column.add(choice(Gtk.Button, "clicked", f"Option {number}"))
menu.show_all()
column.show_all()
popover = Gtk.Popover(child=column)

pad = Gtk.EventBox()
pad.connect("button-press-event", lambda _, event: print(f"press at {event.x:g},{event.y:g}"))
row = Gtk.Box(homogeneous=True, valign=Gtk.Align.START, height_request=60)
row.add(pad)
row.add(Gtk.MenuButton(label="A", popup=menu))
row.add(Gtk.MenuButton(label="B", popover=popover))


def on_key(_, event):
    if event.keyval == Gdk.KEY_g:
        window.resize(300, 90)
    elif event.keyval == Gdk.KEY_n:
        Gtk.Window(title="Other", default_width=50, default_height=50).show()


window = Gtk.Window(title="Overhang", default_width=200, default_height=60, child=row)
window.connect("key-press-event", on_key)
window.connect("destroy", Gtk.main_quit)
window.show_all()
print(f"display {type(window.get_display()).__name__}")
Gtk.main()
