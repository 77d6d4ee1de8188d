"""Up to four images as one, two to a row, in reading order."""

from __future__ import annotations

from PIL import Image

from ...data.blob import Blob
from ...data.media_types import names
from . import encoders
from .values import ImageLimits

CELL_LIMITS = ImageLimits(frozenset({names.PNG}), max_side=2000)
_GUTTER, _GUTTER_COLOUR = 16, "#606060"


def of(cells: list[Image.Image]) -> Blob:
    second_column = max(cell.width for cell in cells[::2]) + _GUTTER
    second_row = max(cell.height for cell in cells[:2]) + _GUTTER
    width = second_column + max((cell.width for cell in cells[1::2]), default=-_GUTTER)
    height = second_row + max((cell.height for cell in cells[2:]), default=-_GUTTER)
    mode = "L" if all(cell.mode in ("1", "L") for cell in cells) else "RGB"
    whole = Image.new(mode, (width, height), _GUTTER_COLOUR)
    for at, cell in enumerate(cells):
        whole.paste(cell, (at % 2 * second_column, at // 2 * second_row))
    return encoders.compact(whole, "montage")
