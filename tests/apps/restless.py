"""A Tk game loop that is never idle, and reads its input once a frame.

Usage: restless.py MS [--paused]    A paused game draws nothing new.
"""

import itertools
import sys
import time
import tkinter as tk

root = tk.Tk()
root.bind("<Key>", lambda event: print("key", event.keysym))
root.protocol("WM_DELETE_WINDOW", sys.exit)
label = tk.Label(root, width=20)
label.pack()
for frame in itertools.count():
    root.update()
    done = time.monotonic() + int(sys.argv[1]) / 1000
    while time.monotonic() < done:
        pass
    if "--paused" not in sys.argv:
        label.configure(text=f"Frame {frame}")
    root.update_idletasks()
