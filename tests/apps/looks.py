"""A 300x200 window with a focused field, and a stock button that the toolkit translates.

The argument is the toolkit: gtk3, gtk4, qt5, qt6 or tk. It prints how it writes a number.
"""

import importlib
import locale
import sys

toolkit = sys.argv[1]


def gtk():
    import gi

    gi.require_version("Gtk", f"{toolkit[-1]}.0")
    from gi.repository import GLib, Gtk

    Gtk.init() if toolkit == "gtk4" else None
    window = Gtk.Window(default_width=300, default_height=200, decorated=False)
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    button = Gtk.Button.new_with_mnemonic(GLib.dgettext(f"{toolkit}0", "_Cancel"))
    button.connect("clicked", lambda _: print("clicked"))
    for part in (Gtk.Entry(), button):
        box.append(part) if toolkit == "gtk4" else box.add(part)
    window.set_child(box) if toolkit == "gtk4" else (window.add(box), box.show_all())
    print("number", locale.str(1.5))
    window.present()
    GLib.MainLoop().run()


def qt():
    core, widgets = (
        importlib.import_module(f"PyQt{toolkit[-1]}.{part}") for part in ("QtCore", "QtWidgets")
    )
    app = widgets.QApplication([])
    window = widgets.QWidget()
    window.resize(300, 200)
    layout, button = widgets.QVBoxLayout(window), widgets.QPushButton("Cancel")
    button.clicked.connect(lambda: print("clicked"))
    layout.addWidget(widgets.QLineEdit())
    layout.addWidget(button)
    layout.addStretch()
    print("number", core.QLocale().toString(1.5))
    window.show()
    app.exec()


def tk():
    import tkinter

    root = tkinter.Tk()
    field = tkinter.Entry(root)
    field.pack()
    field.focus_set()
    root.mainloop()


{"gt": gtk, "qt": qt, "tk": tk}[toolkit[:2]]()
