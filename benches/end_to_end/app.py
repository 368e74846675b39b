"""A form that logs when things happen, above a list of three nodes a row.

Usage: app.py [ROWS [ROWS_IN_A_BOX]]
"""

import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

TYPED_LENGTH = 200
MEGABYTES_LOGGED = 200


def stamp(event: str) -> None:
    print(f"{event} at {time.monotonic()};", flush=True)


def on_text(entry: Gtk.Entry) -> None:
    if entry.get_text_length() == TYPED_LENGTH:
        stamp(entry.get_text())


def flood() -> None:
    megabyte = (b"x" * 99 + b"\n") * 10_000
    for _ in range(MEGABYTES_LOGGED):
        sys.stdout.buffer.write(megabyte)
    stamp("flooded")


def main(rows: int = 0, rows_in_a_box: int = 100) -> None:
    column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    fields = [Gtk.Entry() for _ in range(3)]
    for field, name in zip(fields, ["Name", "Street", "City"], strict=True):
        field.get_accessible().set_name(name)
        field.connect("changed", on_text)
        column.add(field)
    status, later = Gtk.Label(label="Not saved"), Gtk.Button(label="Later", sensitive=False)

    def enable() -> None:
        later.set_sensitive(True)
        stamp("enabled")

    def delay() -> None:
        later.set_sensitive(False)
        GLib.timeout_add(200, enable)

    def save() -> None:
        status.set_text("Saved " + ", ".join(field.get_text() for field in fields))

    for label, action in [("Save", save), ("Delay", delay), ("Flood", flood)]:
        button = Gtk.Button(label=label)
        button.connect("clicked", lambda _, action=action: action())
        column.add(button)

    items = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for index in range(rows):
        if index % rows_in_a_box == 0:
            group = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
            items.add(group)
        row = Gtk.Box()
        row.add(Gtk.Label(label=f"Item {index}"))
        row.add(Gtk.Button(label=f"Open {index}"))
        group.add(row)
    pane = Gtk.ScrolledWindow(vexpand=True, child=items)
    for widget in [later, Gtk.CheckButton(label="Urgent"), status, pane]:
        column.add(widget)
    window = Gtk.Window(title="Bench", default_width=900, default_height=700, child=column)
    window.connect("destroy", Gtk.main_quit)
    window.show_all()
    Gtk.main()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
