"""A white 400x300 Tk canvas that prints its input, and does things on function keys.

F1 toggles a red square at 10,10      F2 toggles a spinner at 300,10
F3 toggles the square a little later  F4 opens a popup that overhangs
F5 opens a second window              F6 aborts
F7 exits                              F8 floods the log
F9 opens a popup to the left          F11 tints the square's corner by one shade
F13 minimises
"""

import argparse
import itertools
import os
import signal
import sys
import tkinter as tk

parser = argparse.ArgumentParser()
parser.add_argument("--title", default="Board")
parser.add_argument("--size", default="400x300")
parser.add_argument("--first", choices=["splash", "bare", "window"], help="what to show before")
parser.add_argument("--ignore-close", action="store_true")
parser.add_argument("--ignore-term", action="store_true")
options = parser.parse_args()

root = tk.Tk(className="Board")
root.title(options.title)
root.geometry(options.size)
canvas = tk.Canvas(root, background="white", highlightthickness=0)
canvas.pack(fill="both", expand=True)


def held(event):
    masks = {"ctrl": 4, "shift": 1, "alt": 8, "super": 64, "left": 256}
    return "".join(f" {name}" for name, mask in masks.items() if event.state & mask)


def report(widget, sequence, name):
    widget.bind(sequence, lambda e: print(f"{name} {e.num} at {e.x},{e.y}{held(e)}"), add=True)


def square(x, y, side, colour, tag):
    canvas.create_rectangle(x, y, x + side, y + side, fill=colour, width=0, tags=tag)


def toggle_square():
    if canvas.find_withtag("square"):
        canvas.delete("square")
    else:
        square(10, 10, 20, "#ff0000", "square")


def toggle_spinner():
    colours = itertools.cycle(["#00ff00", "#0000ff", "#000000"])

    def spin():
        if canvas.find_withtag("spinner"):
            canvas.itemconfigure("spinner", fill=next(colours))
            root.after(20, spin)

    if canvas.find_withtag("spinner"):
        canvas.delete("spinner")
    else:
        square(300, 10, 20, "#000000", "spinner")
        spin()


def open_popup(x):
    popup = tk.Toplevel(root, background="#0000ff")
    popup.overrideredirect(True)
    popup.geometry(f"100x50+{root.winfo_rootx() + x}+{root.winfo_rooty() + 100}")
    report(popup, "<ButtonRelease>", "popup")
    popup.bind("<ButtonRelease>", lambda _: popup.destroy(), add=True)


def open_window():
    window = tk.Toplevel(root, background="#00ff00")
    window.title("Second")
    window.geometry(f"200x150+{root.winfo_rootx() + 100}+{root.winfo_rooty() + 100}")
    window.bind("<KeyPress>", lambda e: print(f"second key {e.keysym}"))
    report(window, "<ButtonPress>", "second press")


def abort():
    print("about to abort", file=sys.stderr)
    os.abort()


def flood():
    for number in range(20_000):
        print(f"flood {number} {'.' * 1000}")
    print("x" * 40_000)
    print("\x1b[1;31mflood over\x1b[0m")


COMMANDS = {
    "F1": toggle_square,
    "F2": toggle_spinner,
    "F3": lambda: root.after(300, toggle_square),
    "F4": lambda: open_popup(380),
    "F5": open_window,
    "F6": abort,
    "F7": root.destroy,
    "F8": flood,
    "F9": lambda: open_popup(-60),
    "F11": lambda: square(10, 10, 5, "#fe0000", "square"),
    "F13": root.iconify,
}


def on_key(event):
    if event.keysym in COMMANDS:
        COMMANDS[event.keysym]()
    elif not event.keysym.endswith(("_L", "_R", "_Shift")):
        print(f"key {event.keysym}{held(event)}")


def show_first():
    first = tk.Toplevel(root)
    first.title("Loading")
    first.geometry("120x80")
    tk.Label(first, text="Loading").pack()
    if options.first == "splash":
        first.attributes("-type", "splash")
    first.overrideredirect(options.first == "bare")
    root.withdraw()
    root.after(700, first.destroy)
    root.after(900, root.deiconify)


root.bind("<KeyPress>", on_key)
report(canvas, "<ButtonPress>", "press")
report(canvas, "<ButtonRelease>", "release")
canvas.bind("<B1-Motion>", lambda e: print(f"drag at {e.x},{e.y}"))
if options.ignore_close:
    root.protocol("WM_DELETE_WINDOW", lambda: print("not closing"))
if options.ignore_term:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if options.first:
    show_first()
print(f"runtime folder {os.environ['XDG_RUNTIME_DIR']}")
root.mainloop()
