"""GTK 3 widgets that describe themselves badly, and a window that keeps Ctrl+A for itself."""

import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GdkPixbuf, Gio, GLib, Gtk  # noqa: E402


def say(words):
    print(words, flush=True)


def icons():
    store = Gtk.ListStore(GdkPixbuf.Pixbuf, str)
    picture = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 24, 24)
    picture.fill(0x3366CCFF)
    for name in ["Archive", "Window", "Advanced"]:
        store.append([picture, name])
    view = Gtk.IconView(model=store, pixbuf_column=0, text_column=1, columns=1)
    view.connect(
        "selection-changed",
        lambda _: [say(f"chose {store[it][1]};") for it in view.get_selected_items()],
    )
    return Gtk.ScrolledWindow(child=view, width_request=150, height_request=260)


def pages():
    """A notebook with its tabs turned off."""
    size = Gtk.Entry(text="12", valign=Gtk.Align.CENTER)
    size.connect("changed", lambda _: say(f"size={size.get_text()};"))
    page = Gtk.Box()
    page.add(Gtk.Label(label="Size"))
    page.add(size)
    # Return presses this, and the key's release does not end that press.
    apply = Gtk.Button(label="Apply", valign=Gtk.Align.CENTER)
    apply.connect("clicked", lambda _: say("applied;"))
    size.connect("activate", lambda _: apply.activate())
    apply.connect("key-release-event", lambda *_: True)
    page.add(apply)
    notebook = Gtk.Notebook(show_tabs=False)
    notebook.append_page(page)
    notebook.append_page(Gtk.Label(label="Elsewhere"))
    return notebook


def backwards():
    """A grid, which lists its last row first, in a pane that also scrolls sideways."""
    grid = Gtk.Grid()
    for row in range(20):
        button = Gtk.Button(label=f"Step {row}")
        button.connect("clicked", lambda _, row=row: say(f"step {row};"))
        grid.attach(button, 0, row, 1, 1)
    page = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, width_request=260)
    page.add(Gtk.Button(label="Begin"))
    page.add(grid)
    return Gtk.ScrolledWindow(child=page, width_request=200, overlay_scrolling=False)


def bullseye():
    picture = GdkPixbuf.Pixbuf.new(GdkPixbuf.Colorspace.RGB, False, 8, 16, 16)
    picture.fill(0x3366CCFF)
    picture.new_subpixbuf(6, 6, 4, 4).fill(0xFFFFFFFF)
    return picture


def view_menu():
    """A popover whose check and radio items never say that they are checked."""
    actions, menu = Gio.SimpleActionGroup(), Gio.Menu()
    for name, kind, state in [
        ("wrap", None, GLib.Variant("b", True)),
        ("ruler", None, GLib.Variant("b", False)),
        ("locked", None, GLib.Variant("b", True)),
        ("bold", None, GLib.Variant("b", False)),
        ("dash", GLib.VariantType("s"), GLib.Variant("s", "dots")),
        ("order", GLib.VariantType("s"), GLib.Variant("s", "name")),
    ]:
        action = Gio.SimpleAction.new_stateful(name, kind, state)
        action.set_enabled(name != "locked")
        action.connect("notify::state", lambda it, _: say(f"{it.get_name()}={it.get_state()};"))
        actions.add_action(action)
    for target in ["wrap", "ruler", "locked", "order::name", "order::date"]:
        menu.append(target.split(":")[-1].title(), f"view.{target}")
    # These are only icons, in buttons that stay pressed in.
    icons = Gio.Menu()
    for target in ["bold", "dash::line", "dash::dots"]:
        item = Gio.MenuItem.new(target.split(":")[-1].title(), f"view.{target}")
        item.set_attribute_value("verb-icon", GLib.Variant("s", "window-close-symbolic"))
        icons.append_item(item)
    section = Gio.MenuItem.new_section(None, icons)
    section.set_attribute_value("display-hint", GLib.Variant("s", "horizontal-buttons"))
    menu.append_item(section)
    button = Gtk.MenuButton(label="View", menu_model=menu, valign=Gtk.Align.START)
    button.insert_action_group("view", actions)
    actions.lookup_action("order").connect(
        "notify::state",
        lambda it, _: it.get_state().unpack() == "name" and button.set_active(False),
    )
    # The icon of a plain radio button is no mark.
    align = Gtk.Box(halign=Gtk.Align.START)
    for name in ["Left", "Right"]:
        icon = Gtk.Image.new_from_pixbuf(bullseye())
        radio = Gtk.RadioButton(image=icon, draw_indicator=False)
        radio.join_group(next(iter(align), None))
        radio.get_accessible().set_name(name)
        align.add(radio)
    align.show_all()
    button.get_popover().get_child().get_visible_child().add(align)
    return button


def folders():
    """A tree whose rows one click activates, and that keeps typed text for a search."""
    store = Gtk.TreeStore(str, str)
    for name in ["Music", "Photos"]:
        store.append(store.append(None, ["folder", name]), ["folder", f"Old {name}"])
    column = Gtk.TreeViewColumn("Folder", Gtk.CellRendererPixbuf(), icon_name=0)
    label = Gtk.CellRendererText()
    column.pack_start(label, True)
    column.add_attribute(label, "text", 1)
    view = Gtk.TreeView(model=store, activate_on_single_click=True, width_request=150)
    view.append_column(column)
    view.connect("row-activated", lambda _, path, __: say(f"opened {store[path][1]};"))
    view.connect("key-press-event", lambda _, event: event.string in ("+", "-"))
    return view


if "rtl" in sys.argv:
    Gtk.Widget.set_default_direction(Gtk.TextDirection.RTL)
box = Gtk.Box()
box.add(icons())
box.add(folders())
box.add(view_menu())
box.add(backwards())
box.add(pages())
window = Gtk.Window(title="Odd", child=box)
keys = Gtk.AccelGroup()
keys.connect(Gdk.KEY_a, Gdk.ModifierType.CONTROL_MASK, 0, lambda *_: say("select all;") or True)
window.add_accel_group(keys)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
