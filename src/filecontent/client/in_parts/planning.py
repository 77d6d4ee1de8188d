"""Which files, or pieces of files, go in which request."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ...data.tokens import of_text
from ...errors import ContextLengthError, DoesNotFitError
from ...fit import Delivery, Profile
from ...fit.room import planned, room_for_prompt
from ...messages.files import FileContent
from ...request import FittedRequest
from ...splitting import split
from .prompts import Attachment, Prompt

_FILLED = 0.9
"""Of the room. The rest is for the estimate's error."""
_HALF = 0.55
"""A little more, or uneven cuts would leave a third piece."""
_FRAMING = 48
"""Tokens that a chat template adds."""
_LEAST_PART = 64


class Planned(NamedTuple):
    file: Attachment
    alone: Delivery
    """How it is sent when it has a request to itself."""
    is_cut: bool


Part = list[Planned]
"""What one request holds."""


def tokens_of(part: Part) -> int:
    return sum(piece.alone.tokens for piece in part)


class Planner:
    """Its methods may read files, and so take long."""

    def __init__(self, model: str, profile: Profile, prompt: Prompt) -> None:
        self._model = model
        self._profile = profile
        self.prompt = prompt
        self._room = room_for_prompt(profile, prompt.params)

    def parts(self, files: Sequence[Attachment], too_long: int | None = None) -> list[Part]:
        """In order. Long files are split, and short ones share a request.

        `too_long` is a count of tokens that the model has had no room for.
        """
        most = int(too_long * _HALF) if too_long else self._room_for_files()
        pieces = [piece for file in files for piece in self._pieces(file, most)]
        parts = []
        while pieces:
            count = self._sharing(pieces, most)
            parts.append(pieces[:count])
            del pieces[:count]
        return parts

    def halved(self, part: Part, tokens: int) -> list[Part]:
        """The part as several, a lone file in pieces of half of `tokens`. Empty if it cannot be."""
        if middle := len(part) // 2:
            return [part[:middle], part[middle:]]
        if (most := int(tokens * _HALF)) < _LEAST_PART:
            return []
        try:
            pieces = self._pieces(part[0].file, most, is_cut=part[0].is_cut)
        except DoesNotFitError:  # such as one picture
            return []
        return [[piece] for piece in pieces] if len(pieces) > 1 else []

    def fitting(self, files: Sequence[Attachment]) -> list[Delivery] | None:
        """How the files go in one request, if they can be expected to fit it."""
        try:
            request = self._request(files)
        except DoesNotFitError:
            return None
        is_roomy = self._room is None or request.planned_tokens() <= self._room * _FILLED
        return request.report if is_roomy else None

    def _room_for_files(self) -> int | None:
        if self._room is None:
            return None
        asked = of_text(f"{self.prompt.system or ''}\n{self.prompt.text}", self._profile.tokenizer)
        left = int(self._room * _FILLED) - planned(asked, self._profile) - _FRAMING
        if left < _LEAST_PART:
            raise ContextLengthError(
                f"The question and the reply leave no room for a part in the context of "
                f"{self._profile.context_tokens:,} tokens that {self._model} has. Shorten the "
                "question, the system message or the schema, or lower max_tokens (--max-tokens)."
            )
        return left

    def _pieces(self, file: Attachment, most: int | None, *, is_cut: bool = False) -> list[Planned]:
        files: Sequence[Attachment] = [file]
        if isinstance(file, FileContent):
            ocr = self.prompt.params.get("ocr", True)
            files = cut = split(file, self._model, profile=self._profile, max_tokens=most, ocr=ocr)
            if is_cut and len(cut) > 1:  # its own pages and rows are not the original's
                for number, each in enumerate(cut, 1):
                    each.filename = f"{file.filename}, part {number} of {len(cut)}"
        return [Planned(each, self._request([each]).report[0], len(files) > 1) for each in files]

    def _sharing(self, pieces: list[Planned], most: int | None) -> int:
        """How many of the first pieces share a request, with none the worse for it."""

        def is_crowded(count: int) -> bool:
            if most and tokens_of(pieces[:count]) > most:
                return True
            together = self.fitting([piece.file for piece in pieces[:count]])
            return together is None or any(
                shared.lost != piece.alone.lost
                for shared, piece in zip(together, pieces, strict=False)
            )

        good = 1
        while good < len(pieces) and not is_crowded(more := min(good * 2, len(pieces))):
            good = more
        untried = range(good + 1, min(good * 2, len(pieces)))
        return good + bisect_left(untried, True, key=is_crowded)

    def _request(self, files: Sequence[Attachment]) -> FittedRequest:
        messages = self.prompt.about(files)
        return FittedRequest(messages, self._model, self._profile, self.prompt.params, dry=True)
