"""GTK's counterpart of `indirect_qt.py`. The argument is the version, 3 or 4."""

import functools
import sys

import gi

gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, GLib, Gtk  # noqa: E402

IS_OLD = sys.argv[1] == "3"


def say(what):
    print(f"{what};", flush=True)
    return True


def add(menu, name):
    menu.append(name, f"app.choose::{name}")


@functools.cache
def load_later():
    """Only once: on Wayland, GTK 4 shows a menu anew when its size changes."""
    GLib.timeout_add(1200, lambda: (recent.remove_all(), add(recent, "notes.txt")) and False)


def build(app):
    choose = Gio.SimpleAction.new("choose", GLib.VariantType("s"))
    choose.connect("activate", lambda _, name: say(f"chose {name.unpack()}"))
    shown = Gio.SimpleAction.new_stateful("shown", None, GLib.Variant("b", False))
    shown.connect("notify::state", lambda *_: shown.get_state() and load_later())
    app.add_action(choose)
    app.add_action(shown)
    bar, file, fonts = Gio.Menu(), Gio.Menu(), Gio.Menu()
    recent.append("Loading", "app.none")
    item = Gio.MenuItem.new_submenu("Recent", recent)
    item.set_attribute_value("submenu-action", GLib.Variant("s", "app.shown"))
    file.append_item(item)
    for index in range(90):
        add(fonts, f"Font {index}")
    bar.append_submenu("File", file)
    bar.append_submenu("Fonts", fonts)
    app.set_menubar(bar)

    links = (
        'See the <a href="terms">terms</a>, our <a href="rules">house rules</a> '
        'and <a href="prices">prices</a>'
    )
    label = Gtk.Label(label=links, use_markup=True)
    label.connect("activate-link", lambda _, link: say(f"opened {link}"))
    misnamed = Gtk.Button(label="Proceed")
    misnamed.connect("clicked", lambda _: say("ran Proceed"))
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=12)
    for widget in (label, misnamed):
        box.add(widget) if IS_OLD else box.append(widget)
    window = Gtk.ApplicationWindow(application=app, child=box, show_menubar=True, default_width=420)
    if IS_OLD:
        misnamed.get_accessible().set_name("Go on to the payment")
        window.show_all()
    else:
        misnamed.update_property([Gtk.AccessibleProperty.LABEL], ["Go on to the payment"])
        window.present()


recent = Gio.Menu()
application = Gtk.Application()
application.connect("activate", build)
application.run([])
