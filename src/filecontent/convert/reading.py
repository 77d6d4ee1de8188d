"""What a converter is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from .. import media_types
from ..payload import Payload


@dataclass(frozen=True, eq=False)
class Source:
    """Bytes with their true type: a user's file, a member of an archive or a picture."""

    payload: Payload
    mime_type: str | None
    name: str = ""
    charset: str | None = None
    """The encoding that came with the declared type, if any."""

    @classmethod
    def of(cls, payload: Payload, name: str = "", declared: str | None = None) -> Source:
        payload = payload.checked()
        charset = (declared or "").lower().partition("charset=")[2].partition(";")[0].strip("\"' ")
        return cls(payload, media_types.detect(payload, name, declared), name, charset or None)


@dataclass(frozen=True, eq=False)
class Picture:
    """Something in a file that text cannot carry."""

    label: str
    """What the model and the report call it: "page 3", "picture 2: Sales by region"."""
    load: Callable[[], Source]
    """Extracts or renders it. Only a model with vision pays for that; the result is remembered."""
    is_page: bool = False
    """It is the content itself, such as a scanned page, and not an illustration beside text."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "load", cache(self.load))


@dataclass(frozen=True)
class Reading:
    """A file's content in reading order. A `Source` is a file inside it, not yet read."""

    parts: tuple[str | Picture | Source, ...]
    lost: tuple[str, ...] = ()
    """What the file holds and the parts do not, each as a phrase: "frames 2 to 31"."""

    @property
    def pages(self) -> list[str]:
        """The labels of the pictures that are the content itself."""
        return [part.label for part in self.parts if isinstance(part, Picture) and part.is_page]
