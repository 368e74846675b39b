"""Images and screenshots."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._errors import native
from ._values import Area, DiffMode, Point, Size, StrPath
from ._wire import decode, encode, rect

if TYPE_CHECKING:
    import PIL.Image

    from ._results import Diff

__tracebackhide__ = True


class Image:
    """RGB pixels that never change. Images are equal if their pixels are. A notebook shows one."""

    def __init__(self, frame: _native.Frame) -> None:
        self._frame = frame

    @staticmethod
    def open(path: StrPath) -> Image:
        """Reads a PNG, WebP or JPEG file."""
        return Image(native(_native.Frame.open, path))

    @staticmethod
    def decode(data: bytes) -> Image:
        """Reads the content of a PNG, WebP or JPEG file."""
        return Image(native(_native.Frame.decode, data))

    @property
    def size(self) -> Size:
        """Its width and height."""
        return Size(*self._frame.size())

    @property
    def width(self) -> int:
        """How many pixels it has across."""
        return self.size.width

    @property
    def height(self) -> int:
        """How many pixels it has down."""
        return self.size.height

    def pixel(self, x: int, y: int) -> tuple[int, int, int]:
        """The red, green and blue at a position. Outside the image it raises `IndexError`."""
        colour = self._frame.pixel(x, y)
        if colour is None:
            raise IndexError(f"{x},{y} is outside a {self.width}x{self.height} image")
        return colour

    def crop(self, area: Area) -> Image:
        """The part that lies in `(x, y, width, height)`."""
        return Image(native(self._frame.crop, *area))

    def shrink_to(self, max_side: int) -> Image:
        """A copy whose longer side is at most `max_side` pixels."""
        return Image(native(self._frame.shrink_to, max_side))

    def save(self, path: StrPath) -> None:
        """Writes a `.png`, `.webp` or `.jpg` file, atomically."""
        native(self._frame.save, path)

    def encode(self, format: Literal["png", "webp", "jpeg"] = "png") -> bytes:
        """The content of an image file."""
        return native(self._frame.encode, format)

    def to_rgb(self) -> bytes:
        """Three bytes for each pixel, row by row."""
        return self._frame.to_rgb()

    def to_pillow(self) -> PIL.Image.Image:
        """A copy as a Pillow image. It needs `glass-gui[pillow]`."""
        try:
            import PIL.Image
        except ImportError as cause:
            raise ImportError("to_pillow needs Pillow: pip install pillow") from cause
        return PIL.Image.frombytes("RGB", self.size, self.to_rgb())

    def diff(
        self,
        expected: Image,
        *,
        mode: DiffMode | None = None,
        threshold: float | None = None,
        tolerance: int | None = None,
        region: Area | None = None,
        ignore: Iterable[Area] = (),
        include_image: bool = False,
    ) -> Diff:
        """Compares it with another image. The options are those of `Session.diff`."""
        from ._results import Diff  # That module needs this one.

        options = encode(diff_options(mode, threshold, tolerance, region, ignore))
        counts, frame = native(self._frame.diff, expected._frame, options, include_image)
        return replace(decode(Diff, json.loads(counts)), image=frame and Image(frame))

    def _repr_png_(self) -> bytes:
        return self.encode()

    def __eq__(self, other: object) -> bool:
        return self._frame == other._frame if isinstance(other, Image) else NotImplemented

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.width}x{self.height}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_frame": self.encode()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _frame=Image.decode(state["_frame"])._frame)


class Screenshot(Image):
    """A picture of a window, lossless and at full size.

    Attributes:
        origin: Where its top-left pixel is in the window: not 0,0 for a region or an element,
            or if a popup overhangs to the left or above.
        clipped: Whether a part was left out because it is off the display.
        covered: Whether another window lies over this one, and so shows in the picture.
    """

    origin: Point
    clipped: bool
    covered: bool

    @classmethod
    def _from_wire(cls, value: dict[str, Any], frame: _native.Frame) -> Screenshot:
        shot = cls(frame)
        shot.origin = Point(**value["origin"])
        shot.clipped, shot.covered = value["clipped"], value["covered"]
        return shot


def diff_options(
    mode: DiffMode | None,
    threshold: float | None,
    tolerance: int | None,
    region: Area | None,
    ignore: Iterable[Area],
) -> dict[str, Any]:
    return {
        "mode": mode,
        "threshold": threshold,
        "tolerance": tolerance,
        "region": rect(region),
        "ignore": [rect(area) for area in ignore],
    }
