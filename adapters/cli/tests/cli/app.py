"""A form that reports on itself. Each argument is a socket to try to connect to."""

import os
import socket
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gtk  # noqa: E402

for path in sys.argv[1:]:
    with socket.socket(socket.AF_UNIX) as probe:
        print("socket", "reached" if probe.connect_ex(path) == 0 else "out of reach")
print("cwd", os.getcwd())
print("mark", os.environ.get("MARK"))

entry = Gtk.Entry()
entry.get_accessible().set_name("Name")
entry.connect("activate", lambda _: print("entered", entry.get_text()))
agree = Gtk.CheckButton(label="Agree")
agree.connect("toggled", lambda _: print("agree", agree.get_active()))
leave = Gtk.Button(label="Quit")
leave.connect("clicked", Gtk.main_quit)

box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for widget in (entry, agree, leave):
    box.add(widget)
window = Gtk.Window(title="Form", default_width=300, default_height=200)
window.add(box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
