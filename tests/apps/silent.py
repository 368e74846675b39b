"""A button that changes with no event and no repaint, once the file in the argument exists."""

import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def change():
    if not Path(sys.argv[1]).exists():
        return GLib.SOURCE_CONTINUE
    # ATK's events come of the notifications, which are never thawed.
    accessible.freeze_notify()
    accessible.set_name("Done")
    accessible.set_accessible_id("done")
    print("changed;", flush=True)
    return GLib.SOURCE_REMOVE


button = Gtk.Button(label="Waiting", can_focus=False)
accessible = button.get_accessible()
window = Gtk.Window(child=button)
window.connect("destroy", Gtk.main_quit)
window.show_all()
GLib.timeout_add(10, change)
Gtk.main()
