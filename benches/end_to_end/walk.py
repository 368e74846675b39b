"""A stopwatch for walks of an app's whole tree. Usage: walk.py pyatspi|xa11y"""

import sys
import time
from typing import Any

FEWEST_NODES = 100


def with_pyatspi(node: Any) -> int:
    node.name, node.getRole(), node.getState()  # noqa: B018
    if "Component" in node.get_interfaces():
        node.get_extents(0)
    return 1 + sum(with_pyatspi(child) for child in node if child is not None)


def with_xa11y(node: Any) -> int:
    """An element comes with its name, role, states and bounds."""
    return 1 + sum(map(with_xa11y, node.children()))


def main(library: str) -> None:
    if library == "pyatspi":
        import pyatspi

        walk, app = with_pyatspi, pyatspi.Registry.getDesktop(0)
    else:
        import xa11y

        walk, [app] = with_xa11y, xa11y.App.list()
    print("ready", flush=True)
    for _ in sys.stdin:
        began = time.monotonic()
        if (nodes := walk(app)) < FEWEST_NODES:
            sys.exit(f"{library} found only {nodes} nodes")
        print((time.monotonic() - began) * 1000, flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
