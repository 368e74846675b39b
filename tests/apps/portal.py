"""A GTK 3 app that asks the desktop for files, and to open a link. It needs GTK_USE_PORTAL=1."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import Gio, Gtk  # noqa: E402


def choose(action, several=False):
    dialog = Gtk.FileChooserNative(
        title="Take one", transient_for=window, action=action, select_multiple=several
    )
    if action == Gtk.FileChooserAction.SAVE:
        dialog.set_current_folder("/usr")
        dialog.set_current_name("report.pdf")
    is_accepted = dialog.run() == Gtk.ResponseType.ACCEPT
    print(f"got {'|'.join(dialog.get_filenames()) if is_accepted else 'nothing'};", flush=True)


box = Gtk.Box()
for name, act in {
    "Open": lambda: choose(Gtk.FileChooserAction.OPEN, several=True),
    "Save": lambda: choose(Gtk.FileChooserAction.SAVE),
    "Help": lambda: Gio.AppInfo.launch_default_for_uri("http://localhost/help"),
}.items():
    button = Gtk.Button(label=name)
    button.connect("clicked", lambda _, act=act: act())
    box.add(button)
window = Gtk.Window(child=box)
window.show_all()
Gtk.main()
