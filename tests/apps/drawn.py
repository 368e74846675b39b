"""Text that no tree holds: in a form of Tk, or with `gtk` on a canvas beside real widgets."""

import sys


def tk():
    import tkinter

    root = tkinter.Tk()
    fields = {}
    for row, name in enumerate(["Street", "Town"]):
        tkinter.Label(root, text=name).grid(row=row, column=0, padx=12, pady=8)
        fields[name] = tkinter.Entry(root)
        fields[name].insert(0, "Wood")
        fields[name].grid(row=row, column=1, padx=12)
    status = tkinter.Label(root, text="Waiting")
    status.grid(row=3, column=1, pady=8)

    def send():
        print({name: field.get() for name, field in fields.items()}, flush=True)
        status.config(text="Delivered" if status["text"] == "Waiting" else "Waiting")

    tkinter.Label(root, text="Finish").grid(row=2, column=0)
    tkinter.Button(root, text="Send", command=send, width=12).grid(row=2, column=1)
    root.mainloop()


def gtk():
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import Gtk

    def draw(area, context):
        text = area.create_pango_layout("Overdue invoice")
        Gtk.render_layout(area.get_style_context(), context, 20, 20, text)

    area = Gtk.DrawingArea(height_request=80, width_request=240)
    area.connect("draw", draw)
    hide = Gtk.Button(label="Hide")
    hide.connect("clicked", lambda _: area.hide())
    box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
    for widget in (Gtk.Frame(label="Tools", child=hide), Gtk.Label(label="Inert"), area):
        box.add(widget)
    Gtk.Window(title="Drawn", child=box).show_all()
    Gtk.main()


gtk() if "gtk" in sys.argv else tk()
