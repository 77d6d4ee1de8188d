"""Raised, lowered and struck text, told from where it stands on an upright page."""

from __future__ import annotations

from bisect import bisect
from itertools import pairwise

from ...document.layout.words import Rule
from ...document.model import Style
from .directions import View
from .text_layer import Piece, TextLayer


def mark_scripts(pieces: list[Piece]) -> None:
    anchor = None  # the last piece on the line itself
    for previous, piece in pairwise(pieces):
        if anchor is None:
            anchor = previous
        if piece.base != anchor.base:
            size, gap = anchor.look.size, piece.left - previous.right
            # An index may stand under an exponent, and so begin before that ends.
            is_near = piece.left > anchor.right - 0.4 * size and gap < 0.4 * size
            if is_near and (style := _script(piece, anchor)):
                piece.styles += (style,)
                piece.is_joined |= gap < 0.12 * size and (previous is anchor or not piece.before)
                continue
            leads = previous is anchor and len(previous.text) <= 3 and -size < gap < size
            if leads and size < 0.9 * piece.look.size and _script(previous, piece) == "raised":
                previous.styles += ("raised",)  # a footnote's number, or an isotope's
        anchor = piece


def _script(piece: Piece, anchor: Piece) -> Style | None:
    scale = piece.look.size / anchor.look.size
    rise = (anchor.base - piece.base) / anchor.look.size
    if 0.42 < scale < 0.92:
        least_rise, least_fall = 0.17, 0.07
    elif 0.92 <= scale < 1.02 and len(piece.text) <= 3 and piece.is_joined:
        least_rise, least_fall = 0.25, 0.18
    else:
        return None
    if least_rise < rise < 0.7:
        return "raised"
    return "lowered" if least_fall < -rise < 0.5 else None


def mark_strikes(
    pieces: list[Piece], lines: list[Rule], view: View, layer: TextLayer
) -> list[Rule]:
    """Gives the lines that strike nothing. A piece that is struck in part is cut up."""
    if not lines:
        return lines
    by_height = sorted(pieces, key=lambda piece: piece.base)
    bases = [piece.base for piece in by_height]
    reach = max(piece.look.size for piece in pieces) / 2
    strikes: dict[Piece, list[Rule]] = {}
    rules = []
    for line in lines:
        y = (line.top + line.bottom) / 2
        is_level = line.bottom - line.top < line.right - line.left
        near = by_height[bisect(bases, y) : bisect(bases, y + reach)] if is_level else []
        crossed = [
            piece
            for piece in near
            if piece.left < line.right - 1
            and piece.right > line.left + 1
            and 0.14 < (piece.base - y) / piece.look.size < 0.48
        ]
        if crossed and _fits(line, crossed):
            for piece in crossed:
                strikes.setdefault(piece, []).append(line)
        else:
            rules.append(line)
    if strikes:
        pieces[:] = [
            part
            for piece in pieces
            for part in (
                _struck(piece, strikes[piece], view, layer) if piece in strikes else [piece]
            )
        ]
    return rules


def _fits(line: Rule, crossed: list[Piece]) -> bool:
    """A strike ends with its words; a table's rule or a chart's runs on."""
    size = crossed[0].look.size
    return (
        line.left > min(piece.left for piece in crossed) - size
        and line.right < max(piece.right for piece in crossed) + size
        and sum(piece.right - piece.left for piece in crossed) > (line.right - line.left) / 2
    )


def _struck(piece: Piece, strikes: list[Rule], view: View, layer: TextLayer) -> list[Piece]:
    letters = list(layer.letters(piece))
    view.place(letters)
    for letter in letters:
        if any(line.left < (letter.left + letter.right) / 2 < line.right for line in strikes):
            letter.styles += ("struck",)
    return letters
