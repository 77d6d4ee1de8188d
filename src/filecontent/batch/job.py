"""What is asked about each file of a batch, and how the files are opened."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..client.in_parts.planning import Planner
from ..client.in_parts.prompts import Prompt, for_reading
from ..convert import LOCKABLE, unlock
from ..convert.loading import in_language, load
from ..errors import DoesNotFitError, LockedFileError
from ..fit import Profile
from ..messages.files import FileContent
from ..request import Request
from ..sources.finding import Source

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Job:
    model: str
    prompt: str
    system: str | None
    schema: dict[str, Any] | None
    params: dict[str, Any] = field(repr=False)
    strict: bool
    ocr: bool
    in_parts: bool
    mime_type: str | None
    language: str | None
    password: str | None = field(repr=False)
    allow_private: bool
    profile: Callable[[], Profile]
    """It may ask the server, which a run that only resumes has no need to."""

    @property
    def max_tokens(self) -> int | None:
        return self.params.get("max_tokens")

    @property
    def question(self) -> Prompt:
        params = self.params | {"schema": self.schema, "strict": self.strict, "ocr": self.ocr}
        return Prompt(self.prompt, self.system, params)

    def hashes(self) -> tuple[str, str]:
        """Of all that shapes an answer; and as 0.1.0 wrote it, with how the request is sent."""
        return self._hash("max_tokens", "timeout", "extra_headers"), self._hash("max_tokens")

    def _hash(self, *without: str) -> str:
        """Stored results hold it, so its recipe cannot change."""
        settings = {name: value for name, value in self.params.items() if name not in without}
        optional = {"mime_type": self.mime_type, "language": self.language, "system": self.system}
        settings |= {name: value for name, value in optional.items() if value}
        asked = [self.model, self.prompt, self.schema, settings]
        spelled = json.dumps(asked, sort_keys=True, default=str)
        return hashlib.sha256(spelled.encode()).hexdigest()[:12]

    def load(self, source: Source) -> FileContent:
        return load(source.location, self.mime_type, self.allow_private, source.name)

    def planned(self, file: FileContent) -> list[Request]:
        """The requests that the file would take, without running OCR or speech."""
        return self.opened(file, self._planned)

    def _planned(self, file: FileContent) -> list[Request]:
        model, profile, asked = self.model, self.profile(), self.question
        try:
            return [Request(asked.about([file]), model, profile, asked.params, dry=True)]
        except DoesNotFitError:
            if not self.in_parts:
                raise
        asked = for_reading(asked, profile)
        parts = Planner(model, profile, asked).parts([file])
        histories = (asked.about([piece.file for piece in part]) for part in parts)
        return [Request(messages, model, profile, asked.params, dry=True) for messages in histories]

    def opened(self, file: FileContent, use: Callable[[FileContent], T]) -> T:
        """`use` of the file, which is unlocked if it turns out to need that."""
        try:
            return use(in_language(file, self.language))
        except LockedFileError:
            if not self.password or file.mime_type not in LOCKABLE:
                raise
        return use(in_language(unlock(file, self.password), self.language))
