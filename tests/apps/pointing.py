"""GTK 3: prints where the pointer goes, and has things that react to being crossed."""

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402


def menu(shell, items):
    for label, below in items.items():
        item = Gtk.MenuItem(label=label)
        item.connect("select", lambda item: print("crossed", item.get_label()))
        if below:
            item.set_submenu(menu(Gtk.Menu(), below))
        else:
            item.connect("activate", lambda item: print("chose", item.get_label()))
        shell.append(item)
    return shell


def button(label, x, y):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: print("pressed", label))
    floor.put(widget, x, y)
    return widget


def holds(area, event):
    return 0 <= event.x - area.x < area.width and 0 <= event.y - area.y < area.height


def on_motion(_, event):
    _, left, top = window.get_window().get_origin()
    print(f"over {event.x_root - left:.0f},{event.y_root - top:.0f}")
    if not any(holds(widget.get_allocation(), event) for widget in (more, flyout)):
        flyout.hide()


floor = Gtk.Fixed()
button("Far", 500, 300)
flyout = button("Flyout", 300, 200)
flyout.set_no_show_all(True)
more = button("More", 20, 200)
more.connect("enter", lambda _: flyout.show())
ground = Gtk.EventBox(child=floor, width_request=600, height_request=400)
ground.add_events(Gdk.EventMask.POINTER_MOTION_MASK)
ground.connect("motion-notify-event", on_motion)
ground.connect("button-press-event", lambda *_: print("press on the ground"))

file = {"New": {"Page": None}, "Recent": {"Notes": None}, "Export": {"PNG": None, "PDF": None}}
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
box.add(menu(Gtk.MenuBar(), {"File": file, "Help": {"About": None}}))
box.add(ground)
window = Gtk.Window(title="Pointing", child=box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
