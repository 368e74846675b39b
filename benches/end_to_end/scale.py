"""How cost grows with the work, and what doing nothing costs."""

import time
from collections.abc import Iterator

from .actions import ZENITY, form
from .client import Server
from .pixels import filled_display, screenshot_ms
from .system import FACTORY, SYSTEM_PYTHON, cpu_ms, descendant, fixture, medians, status_mb
from .table import Row

PATIENCE_MS = 300_000
# The most memory that has been resident, shared pages included.
PEAK = "VmHWM"


def read_list(backend: str, rows: int, rows_in_a_box: int) -> dict[str, float]:
    with Server(backend) as server:
        server.call("start", run=fixture(str(rows), str(rows_in_a_box)), timeout_ms=PATIENCE_MS)
        app = descendant(server.pid, SYSTEM_PYTHON)
        began, ours, theirs = time.monotonic(), cpu_ms(server.pid), cpu_ms(app)
        server.call("wait_for_element", target=f'button "Open {rows - 1}"', timeout_ms=PATIENCE_MS)
        costs = {
            "first reading": (time.monotonic() - began) * 1000,
            "of which glass's CPU": cpu_ms(server.pid) - ours,
            "and the app's CPU": cpu_ms(app) - theirs,
        }
        if rows_in_a_box < rows:
            costs["next outline"], costs["click and report"] = medians(
                5,
                lambda: server.call("a11y_snapshot").ms,
                lambda: server.call("click_element", target='checkbox "Urgent"').ms,
            )
        return costs


def growth(name: str, small: dict[str, float], large: dict[str, float]) -> Iterator[Row]:
    for step, ms in large.items():
        goal = None if "app's" in step else 10
        yield Row(f"{name}: {step}", ms, ("3,000 nodes", small[step]), within=goal)


def nodes(backend: str) -> Iterator[Row]:
    costs = (read_list(backend, rows, 100) for rows in (1_000, 10_000))
    yield from growth("30,000 nodes", *costs)


def siblings(backend: str) -> Iterator[Row]:
    costs = (read_list(backend, rows, rows) for rows in (1_000, 10_000))
    yield from growth("30,000 nodes in one box", *costs)


def display(backend: str) -> Iterator[Row]:
    def costs(width: int, height: int) -> list[float]:
        with filled_display(backend, width, height) as server:
            server.call("baseline_save", name="before")

            def diff() -> float:
                time.sleep(0.037)
                return server.call("diff", name="before").ms

            return medians(15, lambda: screenshot_ms(server, max_size=width), diff)

    steps = zip(["screenshot", "diff"], costs(3840, 2160), costs(1920, 1080), strict=True)
    for step, large, small in steps:
        yield Row(f"4K display: {step}", large, ("1920x1080", small), within=4)


def sessions(backend: str) -> Iterator[Row]:
    def costs(count: int) -> list[float]:
        names = [{"session": f"s{index}"} for index in range(count)]
        with Server(backend) as server:
            started = server.call_all("start", [{**name, "run": ZENITY} for name in names])[-1].ms
            server.call_all("a11y_snapshot", names)
            tab = [{**name, "chord": "Tab"} for name in names]
            [acted] = medians(3, lambda: server.call_all("key", tab)[-1].ms)
            return [started, acted, status_mb(server.pid, PEAK)]

    steps = [("launch", "ms"), ("key and report", "ms"), ("server memory", "MB")]
    for (step, unit), many, one in zip(steps, costs(16), costs(1), strict=True):
        yield Row(f"16 sessions at once: {step}", many, ("one", one), within=16, unit=unit)


def memory(step: str, server: Server) -> Row:
    code = ("of which program files", status_mb(server.pid, "RssFile"))
    return Row(step, status_mb(server.pid, PEAK), code, under=40, unit="MB")


def logs(backend: str) -> Iterator[Row]:
    with form(backend) as server:
        began = time.monotonic()
        server.call("click_element", "none", target='button "Flood"')
        taken = (server.logged("flooded", timeout_ms=PATIENCE_MS).arrived - began) * 1000
        [searched] = medians(5, lambda: server.call("logs", contains="no such line", cursor=0).ms)
        yield Row("200 MB of logs: take in", taken)
        yield Row("200 MB of logs: search", searched)
        yield memory("200 MB of logs: server memory", server)


def idle(backend: str) -> Iterator[Row]:
    seconds = 2
    for kind, run in [("still", fixture()), ("animating", [FACTORY])]:
        with Server(backend) as server:
            server.call("start", run=run)
            for tool in ["a11y_snapshot", "screenshot"] * 3:
                server.call(tool)
            server.call("key", chord="Tab")
            time.sleep(0.5)
            before = cpu_ms(server.pid)
            time.sleep(seconds)
            share = (cpu_ms(server.pid) - before) / (seconds * 10)
            yield Row(f"Idle CPU, {kind} app", share, under=1, unit="%")
            yield memory(f"Server memory, {kind} app", server)
