"""What each vendor counts for images, PDF pages, sound and video."""

from __future__ import annotations

from ..tokens import Tokens
from .profile import Profile
from .turns import Options


def of_image(width: int, height: int, options: Options, profile: Profile) -> Tokens:
    return Tokens(85, 1500, 1500)


def of_pdf(pages: int, text: Tokens, options: Options, profile: Profile) -> Tokens:
    """A PDF that goes as it is, whose pages hold `text` in all."""
    return Tokens(*(count + 1500 * pages for count in text))


def of_recording(seconds: float, has_video: bool, options: Options, profile: Profile) -> Tokens:
    return Tokens.exactly(round(seconds * (102 if has_video else 32)))
