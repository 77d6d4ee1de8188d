"""What is asked about each file of a batch, and how the files are opened."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ..client.parts.prompts import Prompt
from ..content import FileContent
from ..convert import LOCKABLE, unlock
from ..errors import LockedFileError
from ..finding import Source
from ..loading import in_language, load

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Job:
    model: str
    prompt: str
    system: str | None
    schema: dict[str, Any] | None
    params: dict[str, Any] = field(repr=False)
    strict: bool
    in_parts: bool
    mime_type: str | None
    language: str | None
    password: str | None = field(repr=False)
    allow_private: bool

    @property
    def max_tokens(self) -> int | None:
        return self.params.get("max_tokens")

    @property
    def question(self) -> Prompt:
        params = self.params | {"schema": self.schema, "strict": self.strict}
        return Prompt(self.prompt, self.system, params)

    def hash(self) -> str:
        """Of all that shapes an answer. Stored results hold it, so its recipe cannot change."""
        settings = {name: value for name, value in self.params.items() if name != "max_tokens"}
        optional = {"mime_type": self.mime_type, "language": self.language, "system": self.system}
        settings |= {name: value for name, value in optional.items() if value}
        asked = [self.model, self.prompt, self.schema, settings]
        spelled = json.dumps(asked, sort_keys=True, default=str)
        return hashlib.sha256(spelled.encode()).hexdigest()[:12]

    def load(self, source: Source) -> FileContent:
        return load(source.location, self.mime_type, self.allow_private, source.name)

    def opened(self, file: FileContent, use: Callable[[FileContent], T]) -> T:
        """`use` of the file, which is unlocked if it turns out to need that."""
        try:
            return use(in_language(file, self.language))
        except LockedFileError:
            if not self.password or file.mime_type not in LOCKABLE:
                raise
        return use(in_language(unlock(file, self.password), self.language))
