"""Repaints its window and then shows a magenta notice, once the file "show" exists.

The notice bypasses the window manager, so it is drawn even while that is suspended.
"""

import os
import tkinter as tk
from pathlib import Path

print("runtime folder", os.environ["XDG_RUNTIME_DIR"], flush=True)
root = tk.Tk()
root.geometry("300x200")
notice = tk.Toplevel(root, background="#ff00ff")
notice.withdraw()
notice.overrideredirect(True)
notice.geometry("80x60+20+20")


def draw() -> None:
    """Returns once the X server has passed the picture on, which it does between two requests."""
    root.update()
    for _ in range(2):
        root.winfo_pointerxy()


def show_when_asked() -> None:
    if not Path("show").exists():
        root.after(20, show_when_asked)
        return
    root.configure(background="#ffffff")
    draw()
    notice.deiconify()
    draw()
    print("shown", flush=True)


root.after_idle(show_when_asked)
root.mainloop()
