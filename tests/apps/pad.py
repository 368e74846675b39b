"""A GTK 3 text editor that prints what happens to it.

Ctrl+D prints the text as JSON and clears it  Ctrl+O opens the file dialog
Ctrl+M maximises                              Ctrl+K copies 5 MB
Ctrl+L prints the length of the clipboard and its two ends
"""

import json

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402

window = Gtk.Window(title="Pad", default_width=500, default_height=300)
view = Gtk.TextView(wrap_mode=Gtk.WrapMode.CHAR)
scroller = Gtk.ScrolledWindow()
scroller.add(view)
window.add(scroller)
clipboard = Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD)


def dump():
    print("text", json.dumps(view.get_buffer().props.text, ensure_ascii=False))
    view.get_buffer().set_text("")


def choose_file():
    dialog = Gtk.FileChooserDialog(title="Choose a file", transient_for=window, modal=True)
    dialog.set_action(Gtk.FileChooserAction.SAVE)
    dialog.add_buttons("_Cancel", Gtk.ResponseType.CANCEL, "_Save", Gtk.ResponseType.OK)
    dialog.set_default_response(Gtk.ResponseType.OK)
    dialog.connect("response", lambda *_: (print("chose", dialog.get_filename()), dialog.destroy()))
    dialog.show()


def measure_clipboard():
    text = clipboard.wait_for_text()
    print("clipboard", len(text), text[:3], text[-3:])


COMMANDS = {
    Gdk.KEY_d: dump,
    Gdk.KEY_o: choose_file,
    Gdk.KEY_m: window.maximize,
    Gdk.KEY_k: lambda: clipboard.set_text("å123" * 1_000_000, -1),
    Gdk.KEY_l: measure_clipboard,
}


def on_key(_, event):
    command = event.state & Gdk.ModifierType.CONTROL_MASK and COMMANDS.get(event.keyval)
    if command:
        command()
    return bool(command)


def on_press(_, event):
    if event.type == Gdk.EventType.DOUBLE_BUTTON_PRESS:
        print(f"double click at {event.x:.0f},{event.y:.0f}")


window.connect("key-press-event", on_key)
view.connect("button-press-event", on_press)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
