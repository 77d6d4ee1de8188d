"""What each vendor counts for images, PDF pages, sound and video.

Where a vendor publishes a formula, the bounds are close to it. Where it does not, they are wide.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from ..data.media_types import names
from ..data.tokens import Tokens, total
from ..models.profile import Profile
from .turns import Options


class _Grid(NamedTuple):
    """An image is shrunk to the longest side and the most patches, and each patch counts."""

    patch: int
    longest_side: float
    most_patches: float = math.inf

    def patches(self, width: int, height: int) -> int:
        scale = min(1, self.longest_side / max(width, height))
        across, down = (math.ceil(round(side * scale) / self.patch) for side in (width, height))
        return int(min(max(across, 1) * max(down, 1), self.most_patches))


_GRIDS = {
    "claude": _Grid(28, 1568, 1568),
    "claude-4.7": _Grid(28, 2576, 4784),
    "mistral": _Grid(28, 1540),
    "pixtral": _Grid(16, 1024),
}
_GPT_HIGH = _Grid(32, 2048, 2500)
_GPT_ORIGINAL = _Grid(32, 6000, 10_000)
_GPT_UNSHRUNK = _Grid(32, math.inf)
_GPT_GRIDS = {
    "gpt-5.2": {"auto": _Grid(32, 2048, 1536)},
    "gpt-5.4": {"auto": _GPT_HIGH, "original": _GPT_ORIGINAL},
    "gpt-5.5": {"auto": _GPT_ORIGINAL, "high": _GPT_HIGH},
    "gpt-5.6": {"auto": _GPT_UNSHRUNK, "high": _GPT_HIGH},
}
_GPT_BASE_TOKENS = {"gpt-4o": 85, "gpt-5": 70}
_GEMINI_LEVELS = {"low": 280, "medium": 560, "high": 1120, "ultra_high": 2240}

# No vendor says how large it draws a page. Claude's is from an example in its documentation.
_PAGES = {
    "claude": Tokens(200, 1568, 2000),
    "claude-4.7": Tokens(200, 1568, 4784),
    "gemini-2": Tokens.exactly(258),
    "gpt-4o": Tokens(0, 255, 1445),
    "gpt-5": Tokens(0, 210, 1190),
}
_LOW_PAGE = Tokens(0, 300, 1500)
_ANY_PAGE = Tokens(0, 1000, 3000)
_PAGE_AS_TEXT = Tokens(0, 10, 1500)
"""Beside the text that the file holds, since a scan holds none."""
_STAMP, _USUAL_PAGE_OF_TEXT = 5, 500

_MINUTE_OF_SOUND = {
    "gemini": Tokens(1500, 1500, 1920),
    "gemini-2": Tokens(1500, 1920, 1920),
    "mistral": Tokens(600, 750, 900),
}
_ANY_MINUTE_OF_SOUND = Tokens(300, 750, 2000)
_NOVA_MOST_FRAMES = 960


def of_image(width: int, height: int, options: Options, profile: Profile) -> Tokens:
    width, height = max(width, 1), max(height, 1)
    rules, detail = profile.media_rules or "", options.get("detail", "auto")
    if rules in _GRIDS:
        count = _GRIDS[rules].patches(width, height)
        # Mistral's sizes differ from model to model, and it takes `detail` without a formula.
        return _about(count) if rules.startswith("claude") else _about(count, 0.25, 1.2)
    if rules in _GPT_GRIDS:
        return _in_gpt_patches(width, height, detail, rules)
    if rules in _GPT_BASE_TOKENS:
        tiles = 0 if detail == "low" else _gpt_tiles(width, height)
        return _about(_GPT_BASE_TOKENS[rules] * (1 + 2 * tiles))
    if rules == "gemini":
        return _about(_GEMINI_LEVELS[_level(options) or "high"])
    if rules == "gemini-2":  # some of these models count one tile, whatever the size
        count = 258 * math.ceil(width / 768) * math.ceil(height / 768)
        return Tokens(258, count, max(count, 258 * 13))
    if rules == "groq-qwen":
        return _about(2048)
    if rules == "gemma":
        return Tokens(64, 270, 1120)
    patches = _Grid(28, math.inf, 4096).patches(width, height)
    return Tokens(min(patches, 64), max(256, min(patches, 1500)), max(patches, 1500))


def seen_pixels(profile: Profile) -> int | None:
    """The most pixels that the model is shown of an image, where its vendor says so."""
    rules = profile.media_rules or ""
    if rules.startswith("claude") and rules in _GRIDS:
        grid = _GRIDS[rules]
    elif rules.startswith("gpt") and _GPT_UNSHRUNK not in _GPT_GRIDS.get(rules, {}).values():
        grid = _GPT_ORIGINAL
    else:
        return None
    return int(grid.most_patches) * grid.patch**2


def of_pdf(pages: int, text: Tokens, options: Options, profile: Profile) -> Tokens:
    """A PDF that goes as it is, whose pages hold `text` in all."""
    rules = profile.media_rules or ""
    if rules.startswith("gemini"):
        # The text is not billed, and whether it takes up the context is not said.
        text = Tokens(most=text.most)
    elif rules in ("mistral", "pixtral") and text.likely < pages * _STAMP:  # it recognises a scan
        text = text._replace(likely=pages * _USUAL_PAGE_OF_TEXT)
    else:  # the vendor's reader is not ours
        text = Tokens(text.least * 3 // 4, text.likely, text.most * 5 // 4)
    return total([text, _of_page(rules, options, profile).times(pages)])


def of_recording(seconds: float, has_video: bool, options: Options, profile: Profile) -> Tokens:
    rules = profile.media_rules or ""
    if rules == "nova":  # it hears nothing, and takes fewer frames of a long video
        return Tokens(30, 288, 300).times(min(seconds, _NOVA_MOST_FRAMES))
    sound = _MINUTE_OF_SOUND.get(rules, _ANY_MINUTE_OF_SOUND).times(seconds / 60)
    if not has_video:
        return sound
    if rules == "gemini":
        frame = _about(280 if _level(options) in ("high", "ultra_high") else 70)
    else:
        frame = Tokens(60, 258, 300)
    # A frame a second. A video may be silent.
    return total([sound._replace(least=0), frame.times(seconds)])


def _of_page(rules: str, options: Options, profile: Profile) -> Tokens:
    if rules == "nova":  # it may read only the text, or look at each page too
        return Tokens(0, 10, 2600)
    if rules in ("mistral", "pixtral") or names.PDF in profile.text_only_types:
        return _PAGE_AS_TEXT
    is_bedrocks = "citations" in profile.options and "title" not in profile.options
    if is_bedrocks and not (profile.cite_pdfs or options.get("citations")):
        return _PAGE_AS_TEXT
    if rules == "gemini":
        return _about(min(_GEMINI_LEVELS[_level(options) or "medium"], _GEMINI_LEVELS["high"]))
    if rules.startswith("gpt"):
        detail = options.get("detail", "auto")
        is_low = detail == "low" or (detail == "auto" and rules != "gpt-5.6")
        return _PAGES.get(rules, _LOW_PAGE) if is_low else _ANY_PAGE
    return _PAGES.get(rules, _ANY_PAGE)


def _in_gpt_patches(width: int, height: int, detail: str, rules: str) -> Tokens:
    grids = _GPT_GRIDS[rules]
    count = 1.2 * grids.get(detail, grids["auto"]).patches(width, height)
    if detail == "low":  # 512 pixels, though not every model heeds it
        low = _about(1.2 * _Grid(32, 512).patches(width, height), 0.25)
        return low._replace(most=_about(count).most)
    # The small models of this kind count a patch up to twice as high.
    return _about(count, 0.8, 2.1) if rules == "gpt-5.2" else _about(count)


def _gpt_tiles(width: int, height: int) -> int:
    scale = min(1, 2048 / max(width, height), 768 / min(width, height))
    return math.prod(math.ceil(max(round(side * scale), 1) / 512) for side in (width, height))


def _level(options: Options) -> str:
    return str(options.get("media_resolution") or "").lower().removeprefix("media_resolution_")


def _about(count: float, least: float = 0.9, most: float = 1.1) -> Tokens:
    return Tokens(int(count * least), round(count), math.ceil(count * most))
