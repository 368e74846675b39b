"""A careless login form: it logs the password. It also has a ticking counter and a loud field."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

user, password, code = Gtk.Entry(), Gtk.Entry(visibility=False), Gtk.Entry()
code.connect("changed", lambda _: GLib.idle_add(shout))
status, counter = Gtk.Label(label="Signed out"), Gtk.Label(label="Tick 0")


def shout():
    if code.get_text() != code.get_text().upper():
        code.set_text(code.get_text().upper())
        code.set_position(-1)


def sign_in(_):
    print(f"trying {user.get_text()} with {password.get_text()}", flush=True)
    status.set_text("Welcome" if password.get_text() == 'hunter"2' else "Wrong password")


def tick():
    counter.set_text(f"Tick {int(counter.get_text().split()[1]) + 1}")
    return True


password.connect("activate", sign_in)
grid = Gtk.Grid(row_spacing=4, column_spacing=8, margin=8)
for row, (name, field) in enumerate([("User", user), ("Password", password), ("Code", code)]):
    grid.attach(Gtk.Label(label=name, mnemonic_widget=field), 0, row, 1, 1)
    grid.attach(field, 1, row, 1, 1)
grid.attach(status, 0, 3, 2, 1)
grid.attach(counter, 0, 4, 2, 1)
GLib.timeout_add(200, tick)
window = Gtk.Window(title="Login", child=grid)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
