"""TeX paints an accent as a character of its own, over or under its letter."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from itertools import product

from .text_layer import Fragment, TextLayer

_MARKS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_LONGEST_WORD = 100
_has_accent = re.compile(f"[{''.join(_MARKS)}]").search


def with_accents_on(fragments: list[Fragment], layer: TextLayer) -> list[Fragment]:
    """An accent that stands beside its neighbours, as one typed for an apostrophe, stays."""
    if not _has_accent(layer.text):
        return fragments
    accented = [at for at, fragment in enumerate(fragments) if _has_accent(fragment.text)]
    # The accent of a capital is raised, which makes it a fragment of its own.
    near = {at + step for at in accented for step in (-1, 0, 1)} & {*range(len(fragments))}
    letters = {
        at: [replace(letter) for letter in layer.letters(fragments[at])]
        for at in near
        if len(fragments[at].text) <= _LONGEST_WORD
    }
    for at in accented:
        accents = [one for one in letters.get(at, ()) if one.text in _MARKS]
        around = [(then, one) for then in (at, at + 1, at - 1) for one in letters.get(then, ())]
        for accent, (then, letter) in product(accents, around):
            if accent.text and letter.text.isalpha() and _is_over(accent, letter):
                dotted = letter.text.replace("ı", "i")
                if len(whole := unicodedata.normalize("NFC", dotted + _MARKS[accent.text])) == 1:
                    accent.text, letter.text = "", whole
                    if then > at:
                        is_alone = len(letters[at]) == 1
                        fragments[then].before = fragments[at].before if is_alone else ""
    for at, its_letters in letters.items():
        fragments[at].text = "".join(letter.text for letter in its_letters)
    return [fragment for fragment in fragments if fragment.text]


def _is_over(accent: Fragment, letter: Fragment) -> bool:
    along = int(letter.look.angle % 180 == 90)
    across, mark, box = 1 - along, accent.box, letter.box
    is_level = mark[across] < box[across + 2] and box[across] < mark[across + 2]
    return is_level and box[along] < (mark[along] + mark[along + 2]) / 2 < box[along + 2]
