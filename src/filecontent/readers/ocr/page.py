"""From a picture's pixels to its blocks."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PIL import Image, ImageStat

from ...document.layout.page import laid_out
from ...document.layout.wording import Wording, quarter_turn, wording_of
from ...document.losses import Loss
from ...document.model import Block, Document
from ...document.places import WHOLE_PAGE, Box, Place
from ...document.walking import mapped
from . import engine, tesseract
from .digits import lone_digits
from .placing import Levelled, placed_words
from .rules import rules_of
from .scripts import believed, shows_another_script
from .strips import Strip, cells_apart, numbers_apart, upright_strips

_UNREAD = "[unread]"
_LIKE_SHAPES = frozenset("Oo0○●口□■△▲Il1|一-+十Xx. ")
_MOST_SHAPES = 3
_PAPER_SHARE = 0.3
_FAINT = 8  # of 255


def read(
    picture: Image.Image, language: str | None, *, is_illustration: bool, within: Box = WHOLE_PAGE
) -> tuple[Document, Wording]:
    """Most photos that illustrate a text have none of their own, so they get a quick look first.

    `within` is where the picture lies on its page, which the blocks' boxes are shares of.
    """
    picture = _on_paper(picture)
    if _is_flat(picture):
        return Document.of([]), Wording()
    if is_illustration and _is_photo(picture) and not engine.may_have_lines(picture):
        return Document.of([]), Wording()
    cells = (cell for strip in upright_strips(picture) for cell in cells_apart(strip))
    strips = [piece for cell in cells for piece in numbers_apart(cell)]
    lines = believed(strips, language)
    if _are_shapes(lines) or not any(text or strip.looks_written for strip, text in lines):
        return Document.of([]), Wording()
    digits = lone_digits([strip for strip, _ in lines])
    lines += [(digit, digit.guess.text) for digit in digits]
    unread = sum(text is None for _, text in lines)
    lost = [Loss("characters", _lost(unread, language, strips))] if unread else []
    if unread == len(lines):
        return Document.of([], lost), Wording()
    page = Levelled.of([strip for strip, _ in lines])
    regions = placed_words([(strip, text or _UNREAD) for strip, text in lines], page)
    rules = rules_of(picture, page, [word for words in regions for word in words])
    layouts = laid_out([(words, rules) for words in regions], [page.size] * len(regions))

    def on_page(block: Block) -> list[Block]:
        box = block.place.box and page.as_shown(block.place.box, within)
        return [replace(block, place=Place(box=box))]

    blocks = mapped((one for layout in layouts for one in layout.blocks), on_page)
    runs = [(words, partial(page.word_as_shown, within=within)) for words in regions]
    return Document.of(blocks, lost), wording_of(runs, page.degrees)


def turn_of(picture: Image.Image) -> int:
    """By how much it is turned anticlockwise to be read. Only a few of its lines are looked at."""
    strips = upright_strips(_on_paper(picture))
    if not strips:
        return 0
    longest = max(strips, key=lambda strip: strip.length)
    return quarter_turn(Levelled.of(strips).degrees, longest.guess.text)


def _is_flat(picture: Image.Image) -> bool:
    """One colour all over, which shows without loading the models."""
    return all(most - least < _FAINT for least, most in ImageStat.Stat(picture).extrema)


def _is_photo(picture: Image.Image) -> bool:
    """A chart or a screenshot has much of one shade, which is its paper."""
    return max(picture.convert("L").histogram()) < _PAPER_SHARE * picture.width * picture.height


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


def _lost(count: int, language: str | None, strips: list[Strip]) -> str:
    lines = f"{count} line{'s' * (count > 1)} that OCR could not read"
    pack = tesseract.PACKS.get(language or "")
    if pack and pack not in tesseract.installed():
        return f"{lines} (install Tesseract with its language pack '{pack}')"
    if pack or not shows_another_script(strips):
        return lines
    return (
        f"{lines} (for Vietnamese or a script other than Latin, Chinese or Japanese, "
        "install Tesseract with that language and state `language`)"
    )
