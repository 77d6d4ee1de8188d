"""From a picture's pixels to its blocks."""

from __future__ import annotations

from PIL import Image

from ...document.layout.page import laid_out
from ...document.model import Document
from . import tesseract
from .digits import lone_digits
from .placing import placed_words
from .scripts import believed
from .strips import Strip, numbers_apart, upright_strips

_UNREAD = "[unread]"
_LIKE_SHAPES = frozenset("Oo0○●口□■△▲Il1|一-+十Xx. ")
_MOST_SHAPES = 3


def read(picture: Image.Image, language: str | None) -> Document:
    strips = upright_strips(_on_paper(picture))
    lines = believed([piece for strip in strips for piece in numbers_apart(strip)], language)
    if _are_shapes(lines):
        return Document.of([])
    digits = lone_digits([strip for strip, _ in lines])
    lines += [(digit, digit.guess.text) for digit in digits]
    unread = sum(text is None for _, text in lines)
    lost = [_lost(unread, language)] if unread else []
    if unread == len(lines):
        return Document.of([], lost)
    regions = placed_words([(strip, text or _UNREAD) for strip, text in lines])
    layouts = laid_out([(words, []) for words in regions])
    return Document.of([block for layout in layouts for block in layout.blocks], lost)


def _are_shapes(lines: list[tuple[Strip, str | None]]) -> bool:
    """A ring beside a bar reads as "OI". With no other text around, that is not writing."""
    if not all(text and set(text) <= _LIKE_SHAPES for _, text in lines):
        return False
    text = "".join(text or "" for _, text in lines).replace(" ", "")
    is_number = len(text) > 1 and text.isdecimal()
    return len(text) <= _MOST_SHAPES and not is_number


def _on_paper(picture: Image.Image) -> Image.Image:
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    paper = Image.new("RGBA", picture.size, "lightgrey")  # on which white letters show too
    return Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")


def _lost(count: int, language: str | None) -> str:
    lines = f"{count} line{'s' * (count > 1)} that OCR could not read"
    pack = tesseract.PACKS.get(language or "")
    if pack in tesseract.installed():
        return lines
    if pack:
        return f"{lines} (install Tesseract with its language pack '{pack}')"
    return (
        f"{lines} (for Vietnamese or a script other than Latin, Chinese or Japanese, "
        "install Tesseract with that language and state `language`)"
    )
