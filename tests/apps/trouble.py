"""A Tk window in which a key makes trouble: t throws, h hangs, and p runs the argument."""

import os
import sys
import time
import tkinter as tk


def descend(depth):
    # Two call sites, since Python folds a frame that repeats.
    if depth == 0:
        raise ValueError("no such planet\nand a second line")
    if depth % 2:
        return descend(depth - 1)
    return descend(depth - 1)


def hang():
    print("hanging")
    time.sleep(600)


root = tk.Tk()
root.bind("t", lambda _: descend(20))
root.bind("h", lambda _: hang())
root.bind("p", lambda _: os._exit(os.spawnv(os.P_WAIT, sys.argv[1], sys.argv[1:])))
root.bind("q", lambda _: print("still here"))
root.mainloop()
