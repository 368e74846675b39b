"""A GTK 3 window that prints what is dropped or pasted into it, and has things to copy and drag."""

from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GdkPixbuf, Gio, Gtk  # noqa: E402

clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)


def print_files(verb, uris):
    for uri in uris:
        path = Path(Gio.File.new_for_uri(uri).get_path())
        print(verb, "file", path.name, path.read_text())


def on_drop(_widget, _context, _x, _y, data, _info, _time):
    print_files("dropped", data.get_uris())
    if not data.get_uris():
        print("dropped text", data.get_text())


def paste(_):
    if html := clipboard.wait_for_contents(Gdk.Atom.intern("text/html", False)):
        print("pasted html", html.get_data().decode())
    if picture := clipboard.wait_for_image():
        print("pasted picture", picture.get_width(), picture.get_height())
    print_files("pasted", clipboard.wait_for_uris() or [])


def copy(_):
    picture = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 7, 5)
    picture.fill(0xFF0000FF)
    clipboard.set_image(picture)
    print("copied")


target = Gtk.Button(label="Inbox", expand=True)
target.drag_dest_set(Gtk.DestDefaults.ALL, [], Gdk.DragAction.COPY)
target.drag_dest_add_uri_targets()
target.drag_dest_add_text_targets()
target.connect("drag-data-received", on_drop)

token = Gtk.Button(label="Token")
token.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, [], Gdk.DragAction.COPY)
token.drag_source_add_text_targets()
token.connect("drag-data-get", lambda _widget, _context, data, *_: data.set_text("a token", -1))

box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(token)
box.add(target)
for label, action in [("Paste", paste), ("Copy", copy)]:
    button = Gtk.Button(label=label)
    button.connect("clicked", action)
    box.add(button)

window = Gtk.Window(title="Inbox", default_width=300, default_height=300)
window.add(box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
