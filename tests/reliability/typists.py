"""Types mixed scripts into each toolkit, and compares with what the app says its field holds."""

import difflib
import os
import random
import re
import string
import subprocess
import sys

from host import APPS, BINARIES, PATIENT, PYTHON, ROOT

AT_A_TIME = 100
FIELD = 'textbox [label="Title"]'
EGUI_BUILD = BINARIES.parent / "tmp/egui"

TK_FORM = """
import tkinter
root = tkinter.Tk()
text = tkinter.StringVar()
text.trace_add("write", lambda *_: print(f"title='{text.get()}';"))
field = tkinter.Entry(textvariable=text)
field.bind("<Control-a>", lambda _: field.select_range(0, "end") or "break")
field.pack()
field.focus()
root.mainloop()
"""
CHROMIUM = [
    *["chromium", "--no-first-run", "--disable-background-networking", "--disable-gpu"],
    *["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"],
    *["--no-sandbox"] * (os.geteuid() == 0),
    *["--enable-logging=stderr", "--window-size=600,640", f"--app=file://{APPS}/order.html"],
]
TOOLKITS = {
    "gtk3": [*PYTHON, "controls_gtk3.py", "order"],
    "gtk4": [*PYTHON, "controls_gtk4.py", "order"],
    "qt5": [*PYTHON, "order_qt.py", "PyQt5"],
    "qt6": [*PYTHON, "order_qt.py", "PyQt6"],
    "tk": [*PYTHON, "-c", TK_FORM],
    "chromium": CHROMIUM,
    "egui": [str(EGUI_BUILD / "debug/egui-form")],
    "swing": ["java", "Order.java"],
    "page": [(APPS / "order.html").as_uri()],
}


def span(first, last):
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


# The apps print their text in quotes, so it has no quote and no backslash.
SCRIPTS = [
    string.ascii_letters,
    string.digits + " !#$%&()*+,-./:;<=>?@[]^_`{|}~€£§",
    span("À", "ž"),
    span("α", "ω"),
    span("А", "я"),
    span("א", "ת"),
    span("ا", "غ"),
    span("क", "ह"),
    span("ก", "ฮ"),
    span("ぁ", "ん"),
    span("一", "俿"),
    span("가", "깋"),
]
EMOJI = span("😀", "🙏")


def build_egui_form():
    manifest = ROOT / "tests/apps/egui/Cargo.toml"
    build = ["cargo", "build", "--locked", "--manifest-path", manifest, "--target-dir", EGUI_BUILD]
    subprocess.run(build, env=os.environ | {"CARGO_BUILD_BUILD_DIR": str(EGUI_BUILD)}, check=True)


def mistakes(sent, held):
    changes = difflib.SequenceMatcher(None, sent, held, autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in changes if kind != "equal")


def type_into(session, toolkit, backend, characters):
    """Gives how many characters were wrong, missing or extra, and the seconds of typing."""
    # Swing drops typed emoji.
    scripts, dice = SCRIPTS + [EMOJI] * (toolkit != "swing"), random.Random(0)
    text = "".join(dice.choice(dice.choice(scripts)) for _ in range(characters))
    session.call("start", run=TOOLKITS[toolkit], backend=backend, cwd=str(APPS))
    # In Tk and Swing the field has the focus from the start.
    if toolkit == "swing":
        session.call("wait_for_element", target=FIELD, condition="focused")
    elif toolkit != "tk":
        session.call("act", op="focus", target=FIELD)
    wrong = seconds = 0
    for start in range(0, characters, AT_A_TIME):
        sent = text[start : start + AT_A_TIME]
        session.call("key", chord="ctrl+a", **{"return": "none"})
        seconds += session.call("type", text=sent, **{"return": "none"}).seconds
        session.begin("wait_for_log", contains=f"title='{sent}';", **PATIENT).reply()
        last = session.call("logs", contains="title='", max_lines=1).text
        held = "".join(re.findall(r"title='(.*)';", last))
        if held != sent:
            print(f"{toolkit} on {backend}\n  sent {sent!r}\n  holds {held!r}", file=sys.stderr)
            wrong += mistakes(sent, held)
    session.call("stop")
    return wrong, seconds
