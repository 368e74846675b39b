"""A field that keeps 8 characters, and reports them at Return. The argument is GTK's version."""

import sys

import gi

gi.require_version("Gtk", sys.argv[1])
from gi.repository import GLib, Gtk  # noqa: E402

field = Gtk.Entry(max_length=8, visible=True)
field.connect("activate", lambda _: print(f"submitted {field.get_text()}", flush=True))
window = Gtk.Window(title="Paste", child=field)
window.present()
GLib.MainLoop().run()
