"""Prints how often `ocr=` finds the texts that real apps' accessibility trees say they show.

The arguments choose apps; the default is those that the text finder was not tuned on. With `-v`
each miss goes to standard error.
"""

import json
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from .client import Server

HELD_OUT: dict[str, tuple[dict[str, Any], str | None]] = {
    "gtk3-demo": ({"run": ["gtk3-demo"]}, None),
    "gtk4-demo": ({"run": ["gtk4-demo"]}, None),
    "mousepad": ({"run": ["mousepad", "--preferences"]}, None),
    "gtk3-icon-browser": ({"run": ["gtk3-icon-browser"]}, None),
    "sqlitebrowser": ({"run": ["sqlitebrowser"]}, "Edit > Preferences"),
    "keepassxc": ({"run": ["keepassxc"]}, "Tools > Settings"),
    "hexchat": ({"run": ["hexchat"]}, None),
    "meld": ({"run": ["meld"]}, None),
    "featherpad": ({"run": ["featherpad"]}, "Options > Preferences"),
    "chromium": ({"run": ["chrome://settings/appearance"], "backend": "browser"}, None),
}
TUNED_ON: dict[str, tuple[dict[str, Any], str | None]] = {
    "gtk3-widget-factory": ({"run": ["gtk3-widget-factory"]}, None),
    "qt-form": ({"run": ["/usr/bin/python3", "tests/apps/order_qt.py", "PyQt6"]}, None),
    "web-form": ({"run": ["tests/apps/web/form.html"], "backend": "browser"}, None),
}

DRAWN = "text heading link button checkbox radio tab menuitem columnheader cell listitem treeitem"
LINE = re.compile(r'#\d+ (\w+) ("(?:[^"\\]|\\.)*") \((-?\d+),(-?\d+) (\d+)x(\d+)\)')


class Text(NamedTuple):
    role: str
    name: str
    x: int
    y: int
    width: int
    height: int

    def holds(self, other: "Text") -> bool:
        x, y = other.x + other.width // 2 - self.x, other.y + other.height // 2 - self.y
        return 0 <= x < self.width and 0 <= y < self.height

    def is_shown_whole(self) -> bool:
        """By its shape alone: a name on an icon, or one that is wrapped or cut, has no room."""
        is_icon = self.role == "button" and self.width < 1.5 * self.height
        fits = self.width >= 5 * len(self.name) and self.height >= 12 and "\n" not in self.name
        is_label = len(self.name) <= 40 and any(map(str.isalnum, self.name))
        return self.role in DRAWN.split() and is_label and fits and not is_icon


def texts(outline: str) -> Iterator[Text]:
    for role, name, *bounds in LINE.findall(outline):
        yield Text(role, json.loads(re.sub(r"\\u\{\w+\}", "", name)), *map(int, bounds))


def is_found(server: Server, query: str, place: Text) -> bool:
    # As a person would type it: GTK writes times with a ratio sign.
    query = query.replace("\N{RATIO}", ":")
    target = f"ocr={json.dumps(query, ensure_ascii=False)}"
    (reply,) = server.attempt("a11y_snapshot", [{"target": target, "timeout_ms": 0}])
    if not reply.envelope["ok"] and reply.envelope["error"]["code"] != "not_found":
        raise RuntimeError(reply.text)
    return reply.envelope["ok"] and any(map(place.holds, texts(reply.text)))


def misspelt(name: str) -> str:
    """With another letter in place of the one in the middle."""
    places = [at for at, letter in enumerate(name) if letter.isalnum()]
    at = places[len(places) // 2]
    return name[:at] + ("n" if name[at].lower() == "u" else "u") + name[at + 1 :]


def measure(server: Server, app: str, theme: str, verbose: bool) -> tuple[int, int, int]:
    """How many texts there are, how many are found, and how many also when misspelt."""
    arguments, menu = {**HELD_OUT, **TUNED_ON}[app]
    server.call("start", theme=theme, **arguments)
    if menu:
        server.call("act", op="menu", value=menu, timeout_ms=30_000)
    server.call("wait_stable", include_image=False, quiet_ms=1000)
    outline = server.call("a11y_snapshot", timeout_ms=30_000).text
    wanted = [text for text in texts(outline) if text.is_shown_whole()]
    server.call("inspect", op="ocr")
    missed = [text for text in wanted if not is_found(server, text.name, text)]
    wrong = [text for text in wanted if is_found(server, misspelt(text.name), text)]
    if verbose:
        print(app, theme, "missed:", *missed, "wrong:", *wrong, sep="\n  ", file=sys.stderr)
    server.call("stop")
    return len(wanted), len(wanted) - len(missed), len(wrong)


def row(name: str, light: tuple[int, ...], dark: tuple[int, ...]) -> str:
    rates = [f"{found} of {count} ({found / count:.0%})" for count, found, _ in (light, dark)]
    return f"| {name} | {rates[0]} | {rates[1]} | {light[2] + dark[2]} |"


def main(words: list[str]) -> None:
    apps = [word for word in words if word != "-v"] or list(HELD_OUT)
    if unknown := set(apps) - {*HELD_OUT, *TUNED_ON}:
        sys.exit(f"There is no app {unknown}. Choose from: " + " ".join([*HELD_OUT, *TUNED_ON]))
    print("| App | Light | Dark | Misspelt, yet found |\n|---|---|---|---|")
    lights, darks = [], []
    with Server("x11") as server:
        for app in apps:
            lights.append(measure(server, app, "light", "-v" in words))
            darks.append(measure(server, app, "dark", "-v" in words))
            print(row(app, lights[-1], darks[-1]), flush=True)
    print(row("All", *(tuple(map(sum, zip(*each, strict=True))) for each in (lights, darks))))


main(sys.argv[1:])
