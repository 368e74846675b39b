"""A button that opens a part with no tree. The argument picks its kind."""

import subprocess
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Atk, Gtk  # noqa: E402

TK_WINDOW = """
from tkinter import *
Tk().geometry("+600+400")
Label(text="Overdue").pack()
mainloop()
"""


class Unplugged(Gtk.DrawingArea):
    """A view whose content never arrives."""

    socket = Atk.Socket()

    def do_get_accessible(self):
        return self.socket


def open_part(_):
    if sys.argv[1] == "undescribed":
        subprocess.Popen([sys.executable, "-c", TK_WINDOW])
    elif sys.argv[1] == "socket":
        box.add(Unplugged(visible=True, height_request=40))
    else:
        other = Gtk.Window(child=Gtk.Box(), decorated=False)
        other.set_default_size(40, 20)
        other.show_all()
    print("opened;", flush=True)


box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, width_request=400)
for label, action in {"Open": open_part, "Count": lambda _: print("counted;", flush=True)}.items():
    box.add(button := Gtk.Button(label=label))
    button.connect("clicked", action)
window = Gtk.Window(child=box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
