"""The dashboard as a person meets it, in the distribution's Chromium."""

import base64
import io
from dataclasses import dataclass
from urllib.parse import quote

from PIL import Image
from playwright.sync_api import Page, expect
from serving import ROOT, TIMEOUT, Server

expect.set_options(timeout=TIMEOUT * 1000)


def script(name):
    return ["/usr/bin/python3", "-B", str(ROOT / "tests/apps" / name)]


def decode(encoded):
    return Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB")


@dataclass
class Dashboard:
    page: Page
    api: Server
    session: str = "app"

    def open(self):
        token = base64.urlsafe_b64encode(self.api.token.encode()).decode().rstrip("=")
        self.page.goto(f"http://127.0.0.1:{self.api.port}/#token={token}")
        expect(self.page.locator("#link")).to_have_text("Connected")
        return self

    def show(self, run, **options):
        self.api.post("/sessions", session=self.session, run=run, **options).data  # noqa: B018
        self.open()
        expect(self.page.locator("#picture")).to_be_visible()

    def call(self, operation, **arguments):
        return self.api.post(f"/sessions/{quote(self.session)}/{operation}", **arguments).data

    def logged(self, text):
        return self.api.logged(self.session, text)

    def log(self):
        return [line["text"] for line in self.call("logs", max_lines=1000)["lines"]]

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def row(self, text):
        return self.page.get_by_role("treeitem").filter(has_text=text)

    def picture(self):
        url = self.page.locator("#picture").evaluate("(canvas) => canvas.toDataURL()")
        return decode(url.partition(",")[2])

    def is_current(self):
        """Whether the page has exactly the app's pixels."""
        shown, real = self.picture(), decode(self.call("screenshot")["image"]["base64"])
        return (shown.size, shown.tobytes()) == (real.size, real.tobytes())

    def spot(self, x, y):
        """Where the middle of a pixel of the picture is on the page."""
        canvas = self.page.locator("#picture")
        shown = canvas.bounding_box()
        scale = shown["width"] / int(canvas.get_attribute("width"))
        return shown["x"] + (x + 0.5) * scale, shown["y"] + (y + 0.5) * scale

    def spot_of(self, selector):
        box = self.call("find", target=selector)["bounds"]
        return self.spot(box["x"] + box["width"] // 2, box["y"] + box["height"] // 2)
