"""GTK 4 controls that print what happens to them. The argument picks the page."""

import sys

import gi

gi.require_version("Gdk", "4.0")
gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402

FRUIT = ["Apple", "Apricot", "Banana", "Cherry"]
ORDER_MENUS = {"_File": {"Open": None, "_Export": {"As PDF": None, "As Text": None}}}


def say(*words):
    print(*words, flush=True)


def stack(*children, horizontal=False):
    way = Gtk.Orientation.HORIZONTAL if horizontal else Gtk.Orientation.VERTICAL
    box = Gtk.Box(orientation=way, spacing=4)
    for child in children:
        box.append(child)
    return box


def button(label, then=lambda: None):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: (say(f"pressed {label};"), then()))
    return widget


def entry(name, widget):
    widget.connect("changed", lambda _: say(f"{name}={widget.get_text()!r};"))
    widget.connect("activate", lambda _: say(f"submitted {name};"))
    return widget


def number(name, widget):
    widget.connect("value-changed", lambda _: say(f"{name}={widget.get_value():g};"))
    return widget


def toggle(name, widget):
    widget.connect("notify::active", lambda *_: say(f"{name}={widget.get_active()};"))
    return widget


def combo(name, options):
    widget = Gtk.DropDown.new_from_strings(options)
    widget.connect("notify::selected", lambda *_: say(f"{name}={options[widget.get_selected()]};"))
    return widget


def labelled(fields):
    grid = Gtk.Grid(row_spacing=4, column_spacing=8)
    for row, (label, widget) in enumerate(fields.items()):
        grid.attach(Gtk.Label(label=label), 0, row, 1, 1)
        grid.attach(widget, 1, row, 1, 1)
    return grid


def form():
    notes = Gtk.TextView()
    small = Gtk.CheckButton(label="Small", active=True)
    stuck = Gtk.CheckButton(label="Stuck")
    stuck.connect("toggled", lambda _: stuck.set_active(False))
    fields = {
        "Title": entry("title", Gtk.Entry(text="draft")),
        "Code": entry("code", Gtk.Entry(max_length=4)),
        "Secret": entry("secret", Gtk.PasswordEntry()),
        "Serial": entry("serial", Gtk.Entry(text="fixed", editable=False)),
        "Locked": entry("locked", Gtk.Entry(sensitive=False)),
        "Amount": number("amount", Gtk.SpinButton.new_with_range(1, 50, 1)),
        "Volume": number("volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)),
        "Fruit": combo("fruit", FRUIT),
        "Year": combo("year", [str(year) for year in range(1900, 2000)]),
        "Power": toggle("power", Gtk.Switch(halign=Gtk.Align.START)),
        "Notes": Gtk.ScrolledWindow(child=notes, min_content_height=60),
    }
    return stack(
        labelled(fields),
        stack(
            toggle("wrap", Gtk.CheckButton(label="Wrap")),
            toggle("bold", Gtk.ToggleButton(label="Bold")),
            small,
            toggle("large", Gtk.CheckButton(label="Large", group=small)),
            stuck,
            horizontal=True,
        ),
        button("Report", lambda: say(f"notes={notes.get_buffer().props.text!r};")),
    )


def records():
    names = Gtk.StringList.new([f"Record {index}" for index in range(600)])
    model = Gtk.SingleSelection(model=names, autoselect=False)
    model.connect("selection-changed", lambda *_: say(f"selected Record {model.get_selected()};"))
    factory = Gtk.SignalListItemFactory()
    factory.connect("setup", lambda _, row: row.set_child(Gtk.Label(xalign=0)))
    factory.connect("bind", lambda _, row: row.get_child().set_text(row.get_item().get_string()))
    view = Gtk.ListView(model=model, factory=factory)
    return Gtk.ScrolledWindow(child=view, min_content_height=260, min_content_width=180)


def notebook():
    tabs = Gtk.Notebook()
    for name in ("General", "Advanced"):
        tabs.append_page(button(f"Reset {name}"), Gtk.Label(label=name))
    tabs.connect("switch-page", lambda _, page, index: say(f"tab={index};"))
    return tabs


def lists():
    dials = stack()
    for index in range(30):
        dials.append(number("turned", Gtk.SpinButton.new_with_range(-99, 99, 1)))
        dials.append(button(f"Dial {index}"))
    inner = stack(*(button(f"Inner {n}") for n in range(30)))
    inner = Gtk.ScrolledWindow(child=inner, min_content_height=120)
    outer = stack(*(button(f"Outer {n}") for n in range(20)), inner, button("Last"))
    wide = stack(*(button(f"Wide {n}") for n in range(40)), horizontal=True)
    details = Gtk.Expander(label="Details", child=stack(button("Inside"), button("Also inside")))
    details.connect("notify::expanded", lambda *_: say(f"details={details.get_expanded()};"))
    columns = [Gtk.ScrolledWindow(child=child, min_content_width=180) for child in (dials, outer)]
    top = stack(records(), *columns, horizontal=True)
    return stack(top, Gtk.ScrolledWindow(child=wide), notebook(), details)


def menu(items):
    model = Gio.Menu()
    for label, below in items.items():
        if below:
            model.append_submenu(label, menu(below))
            continue
        name = "".join(filter(str.isalpha, label))
        action = Gio.SimpleAction(name=name, enabled=below is not False)
        action.connect("activate", lambda *_, label=label: say(f"chose {label};"))
        actions.add_action(action)
        model.append(label, f"page.{name}")
    return model


def flow():
    export = {"As _PDF": None, "As Text": None}
    menus = {"_File": {"_Open…": None, "Print": False, "_Export": export}, "_Help": {"About": None}}
    more = Gtk.MenuButton(label="Options", menu_model=menu({"Share": {"By Mail": None}}))
    return stack(Gtk.PopoverMenuBar(menu_model=menu(menus)), more, button("Apply"))


def swatch_clicked(held):
    say(f"swatch ctrl={int(bool(held & Gdk.ModifierType.CONTROL_MASK))};")


def ask():
    dialog = Gtk.Window(title="Question", modal=True, transient_for=window)
    dialog.set_child(button("Close Question", dialog.destroy))
    dialog.present()


def order_toggles():
    small = Gtk.CheckButton(label="Small", active=True)
    wrap = toggle("wrap", Gtk.CheckButton(label="Wrap"))
    large = toggle("large", Gtk.CheckButton(label="Large", group=small))
    return stack(wrap, small, large, horizontal=True)


def order_buttons(window, ask):
    status = Gtk.Label(label="Waiting")
    send = button("Send", lambda: status.set_text("Sent"))
    send.set_sensitive(False)
    prepare = button("Prepare", lambda: GLib.timeout_add(300, send.set_sensitive, True))
    swatch, style = Gtk.Button(label="Swatch"), Gtk.CssProvider()
    style.load_from_path("order.css")
    swatch.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
    clicks = Gtk.GestureClick(propagation_phase=Gtk.PropagationPhase.CAPTURE)
    clicks.connect("pressed", lambda *_: swatch_clicked(clicks.get_current_event_state()))
    swatch.add_controller(clicks)
    keys = Gtk.ShortcutController(propagation_phase=Gtk.PropagationPhase.CAPTURE)
    chord = Gtk.ShortcutTrigger.parse_string("<Control><Shift>k")
    keys.add_shortcut(Gtk.Shortcut.new(chord, Gtk.CallbackAction.new(lambda *_: say("chord;"))))
    window.add_controller(keys)
    return stack(prepare, send, button("Ask", ask), swatch, status, horizontal=True)


def order():
    """The form that is alike in every toolkit."""
    fields = {
        "Title": entry("title", Gtk.Entry(text="draft")),
        "Secret": entry("secret", Gtk.Entry(visibility=False)),
        "Amount": number("amount", Gtk.SpinButton.new_with_range(1, 50, 1)),
        "Volume": number("volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)),
        "Fruit": combo("fruit", FRUIT),
    }
    return stack(
        Gtk.PopoverMenuBar(menu_model=menu(ORDER_MENUS)),
        labelled(fields),
        order_toggles(),
        order_buttons(window, ask),
        notebook(),
        records(),
    )


def show(window):
    loop = GLib.MainLoop()
    window.insert_action_group("page", actions)
    window.connect("close-request", lambda _: loop.quit())
    window.present()
    loop.run()


actions = Gio.SimpleActionGroup()
if __name__ == "__main__":
    window = Gtk.Window(title="Controls", default_width=520, titlebar=Gtk.HeaderBar())
    window.set_child({"form": form, "lists": lists, "flow": flow, "order": order}[sys.argv[1]]())
    show(window)
