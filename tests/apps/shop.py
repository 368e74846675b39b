"""A GTK 3 shop with a list, a table and an offer that can turn up over them."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=4, margin=8)


def add(widget, name):
    widget.get_accessible().set_name(name)
    column.add(widget)
    return widget


def button(label, action):
    widget = add(Gtk.Button(label=label), label)
    widget.connect("clicked", lambda _: action())
    return widget


def add_line(name, *actions):
    row = Gtk.Box(spacing=8)
    for widget in (Gtk.Label(label=name), *(Gtk.Button(label=it) for it in actions)):
        row.add(widget)
    basket.add(row)
    basket.show_all()


def offer():
    dialog = Gtk.Dialog(title="Offer", transient_for=window, modal=True)
    dialog.add_button("Later", Gtk.ResponseType.NO)
    dialog.connect("response", lambda *_: (dialog.destroy(), pay.set_sensitive(True)))
    dialog.show_all()


add(Gtk.Entry(placeholder_text="Search the shop"), "Query")
basket = add(Gtk.ListBox(), "Basket")
add_line("Milk", "Remove")
add_line("Bread")
prices = Gtk.ListStore(str, str)
for row in (["Tea", "3"], ["Jam", "4"], ["Oil", "5"]):
    prices.append(row)
table = add(Gtk.TreeView(model=prices), "Prices")
table.get_selection().set_mode(Gtk.SelectionMode.MULTIPLE)
for index, title in enumerate(("Item", "Price")):
    table.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
add(Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 10, 90, 5), "Tip")
add(Gtk.CheckButton(label="Wrap", active=True), "Wrap")
add(Gtk.CheckButton(label="Rush"), "Rush")
add(Gtk.Expander(label="Terms", child=Gtk.Label(label="None")), "Terms")
button("Add", lambda: add_line("Eggs"))
button("Check out", lambda: GLib.timeout_add(300, offer))
pay = button("Pay", lambda: print("paid", flush=True))
pay.set_sensitive(False)
pay.get_accessible().set_accessible_id("pay-now")

window = Gtk.Window(title="Shop", child=column, default_width=320)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
