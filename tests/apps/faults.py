"""A form with one fault for each rule of the lint, or with `--clean` its twin with none.

The first argument is the toolkit: gtk3 or qt.
"""

import sys

toolkit, clean = sys.argv[1], "--clean" in sys.argv
SIZE = 420, 300
PLACES = {
    "unnamed": (20, 20, 40, 36),
    "label": (20, 70, 60, 36),
    "field": (90, 70, 180, 36),
    "Mouse only": (20, 120, 130, 36),
    "Under": (20, 170, 100, 36),
    "Over": (130 if clean else 80, 170, 100, 36),
    "x": (200, 20, *((36, 36) if clean else (16, 16))),
    "Small print": (20, 230, 120, 24),
    "box": (270, 120, 130, 40),
    "Clipped": (10 if clean else 80, 2, 100, 36),
}
GREY = "#505050" if clean else "#b0b0b0"


def qt():
    from PyQt6 import QtCore, QtWidgets

    app = QtWidgets.QApplication([])
    window = QtWidgets.QWidget()
    window.setFixedSize(*SIZE)
    kinds = {"label": QtWidgets.QLabel, "Small print": QtWidgets.QLabel}
    parts = {"box": QtWidgets.QWidget(window), "field": QtWidgets.QLineEdit(window)}
    for name, place in PLACES.items():
        text = {"unnamed": "", "label": "Email"}.get(name, name)
        if name not in parts:
            parent = parts["box"] if name == "Clipped" else window
            parts[name] = kinds.get(name, QtWidgets.QPushButton)(text, parent)
        parts[name].setGeometry(*place)
    parts["Small print"].setStyleSheet(f"color: {GREY}")
    if clean:
        parts["unnamed"].setAccessibleName("Refresh")
        parts["label"].setBuddy(parts["field"])
    else:
        parts["Mouse only"].setFocusPolicy(QtCore.Qt.FocusPolicy.NoFocus)
    window.show()
    app.exec()


def gtk3():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    window, fixed = Gtk.Window(), Gtk.Layout()
    window.set_default_size(*SIZE)
    window.add(fixed)
    style = Gtk.CssProvider()
    style.load_from_data(b"button { min-width: 0; min-height: 0; padding: 0; font-size: 9pt }")
    Gtk.StyleContext.add_provider_for_screen(window.get_screen(), style, 800)
    parts = {
        "unnamed": Gtk.Button(),
        "label": Gtk.Label(label="Email"),
        "field": Gtk.Entry(),
        "Small print": Gtk.Label(label=f'<span color="{GREY}">Small print</span>', use_markup=True),
    }
    places = {**PLACES, "Clipped": (280 if clean else 370, 122, 100, 36)}
    del places["box"]
    for name, (x, y, width, height) in places.items():
        parts.setdefault(name, Gtk.Button(label=name)).set_size_request(width, height)
        fixed.put(parts[name], x, y)
    parts["Mouse only"].set_can_focus(clean)
    if clean:
        parts["unnamed"].get_accessible().set_name("Refresh")
        parts["label"].set_mnemonic_widget(parts["field"])
    window.connect("destroy", Gtk.main_quit)
    window.show_all()
    Gtk.main()


{"qt": qt, "gtk3": gtk3}[toolkit]()
