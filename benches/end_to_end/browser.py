"""The browser backend beside Playwright, on the same Chromium and the same page."""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from .client import Server
from .system import medians
from .table import Row

ITEMS = "".join(
    f'<tr><td>Item {n}<td><a href="#{n}">Details {n}</a><td><button>Open {n}</button>'
    for n in range(50)
)
PAGE = f"""<!doctype html><title>Bench</title><h1>Orders</h1>
<label>Name <input></label> <label><input type="checkbox"> Urgent</label>
<button onclick="count.textContent = `Saved ${{++saves}} times`">Save</button>
<p id="count">Not saved</p><table>{ITEMS}</table><script>saves = 0</script>""".encode()


class Site(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(PAGE)))
        self.end_headers()
        self.wfile.write(PAGE)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def drivers() -> Iterator[tuple[Server, Playwright, str]]:
    """Both are running before anything is timed. The last is the page's address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        with Server("browser") as server, sync_playwright() as playwright:
            yield server, playwright, f"http://127.0.0.1:{site.server_port}/"
        site.shutdown()


def open_page(playwright: Playwright, url: str) -> tuple[Browser, Page]:
    chromium = os.environ.get("GLASS_CHROME") or shutil.which("chromium")
    browser = playwright.chromium.launch(executable_path=chromium)
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(url)
    return browser, page


def timed(step: Callable[[], object]) -> float:
    began = time.monotonic()
    step()
    return (time.monotonic() - began) * 1000


def require(text: str, part: str) -> None:
    if part not in text:
        raise RuntimeError(f"{part!r} is not in: {text[:500]}")


def launch() -> Iterator[Row]:
    with drivers() as (server, playwright, url):

        def ours() -> float:
            ms = server.call("start", run=[url], size="1280x800").ms
            server.call("stop")
            return ms

        def theirs() -> float:
            began = time.monotonic()
            browser, _ = open_page(playwright, url)
            ms = (time.monotonic() - began) * 1000
            browser.close()
            return ms

        glass, baseline = medians(9, ours, theirs)
    yield Row("Launch Chromium and load a page", glass, ("Playwright", baseline), faster=1)


@contextmanager
def pages() -> Iterator[tuple[Server, Page]]:
    with drivers() as (server, playwright, url):
        server.call("start", run=[url], size="1280x800")
        yield server, open_page(playwright, url)[1]


def outline() -> Iterator[Row]:
    """Each side changes the page before each outline, so that neither can reuse its last."""
    change = "count.textContent = `Changed ${++saves}`"
    with pages() as (server, page):

        def ours() -> float:
            server.call("web", "none", op="evaluate", value=change)
            reply = server.call("a11y_snapshot", level="all", max_nodes=0)
            require(reply.text, "Changed")
            require(reply.text, "Open 49")
            return reply.ms

        def theirs() -> float:
            page.evaluate(change)
            return timed(lambda: require(page.locator("body").aria_snapshot(), "Open 49"))

        glass, baseline = medians(21, ours, theirs)
    yield Row("Outline a changed page of 50 rows", glass, ("Playwright", baseline), faster=1)


def click() -> Iterator[Row]:
    """Playwright's click reports nothing, so glass's is asked for no report either."""
    rounds = 21
    with pages() as (server, page):
        glass, baseline = medians(
            rounds,
            lambda: server.call("click_element", "none", target='button "Save"').ms,
            lambda: timed(page.get_by_role("button", name="Save").click),
        )
        for text in (server.call("web", op="text").text, page.inner_text("body")):
            require(text, f"Saved {rounds} times")
    yield Row("Click a button by role and name", glass, ("Playwright", baseline), faster=1)


def rows(_: str) -> Iterator[Row]:
    for measure in (launch, outline, click):
        yield from measure()
