"""A GTK 3 app whose buttons change it late, or make it misbehave. `blank` shows nothing."""

import itertools
import os
import signal
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

window = Gtk.Window(title="Errands")
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4, margin=8)
status = Gtk.Label(label="Not   started")
clock = Gtk.Label(label="Tick 0")
agree = Gtk.CheckButton(label="Agree")
finish = Gtk.Button(label="Finish", sensitive=False)
name = Gtk.Entry()
name.get_accessible().set_name("Name")
secret = Gtk.Entry(visibility=False, text="hunter2")
secret.get_accessible().set_name("Secret")
chores = [Gtk.Label(label=f"Chore {number}") for number in (1, 2, 3)]
ticks = itertools.count(1)


def work():
    status.set_text("All done")
    agree.set_active(True)
    finish.set_sensitive(True)
    name.set_text("Ada  L")
    chores.pop().destroy()
    print("work is done", file=sys.stderr)


def tick():
    clock.set_text(f"Tick {next(ticks)}")
    return True


def freeze():
    print("freezing")
    os.kill(os.getpid(), signal.SIGSTOP)


def flood():
    sys.stdout.write(("x" * 9999 + "\n") * 1800)
    print("flooded")


def grow():
    rows = Gtk.ListStore(str)
    for number in range(20_000):
        rows.append([f"Row {number}"])
    table = Gtk.TreeView(model=rows, fixed_height_mode=True)
    heading = Gtk.TreeViewColumn("Rows", Gtk.CellRendererText(), text=0)
    heading.set_sizing(Gtk.TreeViewColumnSizing.FIXED)
    table.append_column(heading)
    essay = Gtk.TextView()
    essay.get_accessible().set_name("Essay")
    essay.get_buffer().set_text("many words\n" * 5000 + "the end")
    for child in (table, essay):
        column.add(Gtk.ScrolledWindow(child=child, min_content_height=80))
    column.show_all()


buttons = Gtk.Box()
for label, action in {
    "Work": lambda: GLib.timeout_add(300, work),
    "Run clock": lambda: GLib.timeout_add(20, tick),
    "Freeze": lambda: GLib.timeout_add(50, freeze),
    "Flood": flood,
    "Grow": grow,
    "Crash": lambda: (print("about to crash"), os.abort()),
    "Quit": lambda: os._exit(3),
}.items():
    button = Gtk.Button(label=label)
    button.connect("clicked", lambda _, action=action: action())
    buttons.add(button)

for widget in (buttons, status, clock, agree, name, secret, finish, *chores):
    column.add(widget)
if sys.argv[1:] != ["blank"]:
    window.add(column)
window.connect("destroy", Gtk.main_quit)
window.show_all()
print("ready")
Gtk.main()
