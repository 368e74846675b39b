"""A Tk canvas with buttons, a score and a gem. Tk has no accessibility tree."""

import sys
import tkinter as tk

ground, ink = ("#202830", "#e8e8e8") if "--dark" in sys.argv else ("#f4f0e8", "#202020")
root = tk.Tk()
root.title("Game")
canvas = tk.Canvas(root, width=480, height=260, background=ground, highlightthickness=0)
canvas.pack()
name = tk.Entry(root)
name.insert(0, "Player")
name.bind("<Return>", lambda _: print("name", name.get()))
name.pack()
FONT = ("DejaVu Sans", 11)
score = 0
shown = canvas.create_text(20, 24, text="Score: 0", anchor="w", fill=ink, font=FONT)


def button(x, y, text, action):
    tag = f"at{x}x{y}"
    canvas.create_rectangle(x, y, x + 120, y + 32, fill="#3060b0", outline=ink, tags=tag)
    canvas.create_text(x + 60, y + 16, text=text, fill="white", font=FONT, tags=tag)
    canvas.tag_bind(tag, "<Button-1>", lambda _: action(tag))


def submit(_):
    global score
    score += 25
    canvas.itemconfigure(shown, text=f"Score: {score}")
    print("submitted")


def finish(tag):
    canvas.delete(tag)
    over = {"text": "Game over", "fill": "#d04040", "font": ("DejaVu Sans", 28, "bold")}
    root.after(300, lambda: canvas.create_text(240, 170, **over))


def spin(step=0):
    canvas.coords(ball, 20 + step % 400, 235, 32 + step % 400, 247)
    root.after(30, spin, step + 5)


button(20, 50, "Submit", submit)
button(160, 50, "Submit all", lambda _: print("all"))
button(300, 50, "Give up", finish)
button(20, 100, "Buy", lambda _: print("bought left"))
button(160, 100, "Buy", lambda _: print("bought right"))
canvas.create_polygon(400, 100, 416, 116, 400, 132, 384, 116, fill="#20a060", tags="gem")
canvas.tag_bind("gem", "<Button-1>", lambda _: (canvas.delete("gem"), print("took the gem")))
ball = canvas.create_oval(0, 0, 0, 0, fill="orange")
spin()
root.mainloop()
