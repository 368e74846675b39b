"""GTK 3 controls that print what happens to them. The argument picks the page."""

import sys
import time

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

FRUIT = ["Apple", "Apricot", "Banana", "Cherry"]


def say(*words):
    print(*words, flush=True)


def stack(*children, horizontal=False):
    way = Gtk.Orientation.HORIZONTAL if horizontal else Gtk.Orientation.VERTICAL
    box = Gtk.Box(orientation=way, spacing=4)
    for child in children:
        box.add(child)
    return box


def button(label, then=lambda: None, **properties):
    widget = Gtk.Button(label=label, **properties)
    widget.connect("clicked", lambda _: (say(f"pressed {label};"), then()))
    return widget


def scrolled(child, **properties):
    scroller = Gtk.ScrolledWindow(**properties)
    scroller.add(child)
    return scroller


def entry(name, **properties):
    widget = Gtk.Entry(**properties)
    widget.connect("changed", lambda _: say(f"{name}={widget.get_text()!r};"))
    widget.connect("activate", lambda _: say(f"submitted {name};"))
    return widget


def number(name, widget):
    widget.connect("value-changed", lambda _: say(f"{name}={widget.get_value():g};"))
    return widget


def toggle(name, widget):
    widget.connect("notify::active", lambda *_: say(f"{name}={widget.get_active()};"))
    return widget


def combo(name, options, **properties):
    widget = Gtk.ComboBoxText(**properties)
    for option in options:
        widget.append_text(option)
    widget.set_active(0)
    widget.connect("changed", lambda _: say(f"{name}={widget.get_active_text()};"))
    return widget


def labelled(rows):
    grid = Gtk.Grid(row_spacing=4, column_spacing=8)
    for row, (label, widget) in enumerate(rows.items()):
        grid.attach(Gtk.Label(label=label), 0, row, 1, 1)
        grid.attach(widget, 1, row, 1, 1)
    return grid


def form():
    notes = Gtk.TextView()
    buffer = notes.get_buffer()
    suggesting = entry("snack")
    words = Gtk.ListStore(str)
    for word in FRUIT:
        words.append([word])
    completion = Gtk.EntryCompletion(model=words, inline_completion=True)
    completion.set_text_column(0)
    suggesting.set_completion(completion)
    small = Gtk.RadioButton(label="Small")
    stuck = Gtk.CheckButton(label="Stuck")
    stuck.connect("toggled", lambda _: stuck.set_active(False))
    fields = {
        "Title": entry("title", text="draft"),
        "Snack": suggesting,
        "Code": entry("code", max_length=4),
        "Secret": entry("secret", visibility=False),
        "Serial": entry("serial", text="fixed", editable=False),
        "Locked": entry("locked", sensitive=False),
        "Amount": number("amount", Gtk.SpinButton.new_with_range(1, 50, 1)),
        "Volume": number("volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)),
        "Fruit": combo("fruit", FRUIT),
        "Year": combo("year", [str(year) for year in range(1900, 2000)]),
        "Power": toggle("power", Gtk.Switch(halign=Gtk.Align.START)),
        "Notes": scrolled(notes, min_content_height=60),
    }
    return stack(
        labelled(fields),
        stack(
            toggle("wrap", Gtk.CheckButton(label="Wrap")),
            toggle("bold", Gtk.ToggleButton(label="Bold")),
            small,
            toggle("large", Gtk.RadioButton(label="Large", group=small)),
            stuck,
            horizontal=True,
        ),
        button("Report", lambda: say(f"notes={buffer.props.text!r};")),
    )


def table(name, store):
    view = Gtk.TreeView(model=store)
    view.get_accessible().set_name(name)
    view.append_column(Gtk.TreeViewColumn(name, Gtk.CellRendererText(), text=0))

    def selected(selection):
        _, row = selection.get_selected()
        say(f"selected {row and store[row][0]};")

    view.get_selection().connect("changed", selected)
    view.connect("row-expanded", lambda _, row, path: say(f"expanded {store[row][0]};"))
    view.connect("row-collapsed", lambda _, row, path: say(f"collapsed {store[row][0]};"))
    return scrolled(view, min_content_height=260, min_content_width=180)


def notebook():
    tabs = Gtk.Notebook()
    for name in ("General", "Advanced"):
        tabs.append_page(button(f"Reset {name}"), Gtk.Label(label=name))
    tabs.connect("switch-page", lambda _, page, index: say(f"tab={index};"))
    return tabs


def lists():
    records = Gtk.ListStore(str)
    for index in range(600):
        records.append([f"Record {index}"])
    places = Gtk.TreeStore(str)
    places.append(places.append(None, ["Europe"]), ["Oslo"])
    dials = stack()
    for index in range(30):
        dials.add(number("turned", Gtk.SpinButton.new_with_range(-99, 99, 1)))
        dials.add(button(f"Dial {index}"))
    inner = scrolled(stack(*(button(f"Inner {n}") for n in range(30))), min_content_height=120)
    outer = stack(*(button(f"Outer {n}") for n in range(20)), inner, button("Last"))
    wide = stack(*(button(f"Wide {n}") for n in range(40)), horizontal=True)
    details = Gtk.Expander(label="Details")
    details.add(stack(button("Inside"), button("Also inside")))
    details.connect("notify::expanded", lambda *_: say(f"details={details.get_expanded()};"))
    columns = [table("Records", records), table("Places", places)]
    columns += [scrolled(column, min_content_width=180) for column in (dials, outer)]
    return stack(stack(*columns, horizontal=True), scrolled(wide), notebook(), details)


def menu(shell, items):
    for label, below in items.items():
        item = Gtk.MenuItem(label=label, use_underline=True, sensitive=below is not False)
        if below:
            item.set_submenu(menu(Gtk.Menu(), below))
        else:
            item.connect("activate", lambda item: say(f"chose {item.get_label()};"))
        shell.append(item)
    shell.show_all()
    return shell


def other_window(title, modal):
    other = Gtk.Dialog(title=title, modal=modal, transient_for=window if modal else None)
    other.get_content_area().add(stack(button("Apply"), button(f"Close {title}", other.destroy)))
    other.show_all()


def flow():
    status = Gtk.Label(label="Waiting")
    send = button("Send", lambda: status.set_text("Sent"), sensitive=False)
    track = Gtk.Fixed(height_request=40)
    runner = button("Runner", lambda: say(f"runner at {track.child_get_property(runner, 'x')};"))
    track.put(runner, 0, 0)

    def run(_, clock):
        x = track.child_get_property(runner, "x") + 10
        track.move(runner, x, 0)
        return x < 300

    kinds = [Gtk.TargetEntry.new("UTF8_STRING", 0, 0)]
    parcel, bin_ = Gtk.Button(label="Parcel"), Gtk.Button(label="Bin")
    parcel.drag_source_set(Gdk.ModifierType.BUTTON1_MASK, kinds, Gdk.DragAction.COPY)
    parcel.connect("drag-data-get", lambda _, context, data, *rest: data.set_text("parcel", -1))
    bin_.drag_dest_set(Gtk.DestDefaults.ALL, kinds, Gdk.DragAction.COPY)
    bin_.connect("drag-data-received", lambda *event: say(f"dropped {event[4].get_text()};"))
    bin_.connect("enter-notify-event", lambda *_: say("over Bin;"))
    context = menu(Gtk.Menu(), {"Inspect": None})
    pad = Gtk.EventBox(child=Gtk.Label(label="Pad", height_request=30))

    def pressed(_, event):
        held = "ctrl+" if event.state & Gdk.ModifierType.CONTROL_MASK else ""
        say(f"pad {held}{event.button} {event.type.value_nick};")
        if event.button == 3:
            context.popup_at_pointer(event)

    pad.connect("button-press-event", pressed)
    doomed = button("Vanish", lambda: doomed.destroy())
    export = {"As _PDF": None, "As Text": None}
    menus = {"_File": {"_Open…": None, "Print": False, "_Export": export}, "_Help": {"About": None}}
    return stack(
        menu(Gtk.MenuBar(), menus),
        stack(button("Prepare", lambda: GLib.timeout_add(300, send.set_sensitive, True)), send),
        stack(button("Apply"), button("Twin"), button("Twin"), doomed, horizontal=True),
        stack(
            button("Ask", lambda: other_window("Question", True)),
            button("Tools", lambda: other_window("Palette", False)),
            button("Hang", lambda: GLib.idle_add(lambda: (say("hanging;"), time.sleep(600)))),
            button("Run", lambda: track.add_tick_callback(run)),
            button("Quit", Gtk.main_quit),
            horizontal=True,
        ),
        stack(parcel, status, bin_, horizontal=True),
        track,
        pad,
    )


def swatch_clicked(held):
    say(f"swatch ctrl={int(bool(held & Gdk.ModifierType.CONTROL_MASK))};")


def order():
    """The form that is alike in every toolkit."""
    small = Gtk.RadioButton(label="Small", active=True)
    status = Gtk.Label(label="Waiting")
    send = button("Send", lambda: status.set_text("Sent"))
    send.set_sensitive(False)
    prepare = button("Prepare", lambda: GLib.timeout_add(300, send.set_sensitive, True))
    swatch, style = Gtk.Button(label="Swatch"), Gtk.CssProvider()
    style.load_from_data(b"button { background: #f0f; border: none; border-radius: 0 }")
    swatch.get_style_context().add_provider(style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
    swatch.connect("clicked", lambda _: swatch_clicked(Gtk.get_current_event_state()[1]))
    keys = Gtk.AccelGroup()
    keys.connect(*Gtk.accelerator_parse("<Control><Shift>k"), 0, lambda *_: say("chord;"))
    window.add_accel_group(keys)
    fields = {
        "Title": entry("title", text="draft"),
        "Secret": entry("secret", visibility=False),
        "Amount": number("amount", Gtk.SpinButton.new_with_range(1, 50, 1)),
        "Volume": number("volume", Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)),
        "Fruit": combo("fruit", FRUIT),
    }
    wrap = toggle("wrap", Gtk.CheckButton(label="Wrap"))
    large = toggle("large", Gtk.RadioButton(label="Large", group=small))
    menus = {"_File": {"Open": None, "_Export": {"As PDF": None, "As Text": None}}}
    ask = button("Ask", lambda: other_window("Question", True))
    records = Gtk.ListStore(str)
    for index in range(300):
        records.append([f"Record {index}"])
    return stack(
        menu(Gtk.MenuBar(), menus),
        labelled(fields),
        stack(wrap, small, large, horizontal=True),
        stack(prepare, send, ask, swatch, status, horizontal=True),
        notebook(),
        table("Records", records),
    )


window = Gtk.Window(title="Controls", default_width=520, border_width=6)
window.connect("destroy", Gtk.main_quit)
window.add({"form": form, "lists": lists, "flow": flow, "order": order}[sys.argv[1]]())
window.show_all()
Gtk.main()
