"""Files as LangChain's standard content blocks, and the middleware that fits an agent's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..fit import Profile
from ..messages.parts import Attachment
from .fitting import Parts, as_they_are, parts_of
from .langchain_blocks import media_block, stored_block, text_block

__all__ = ["FileFitter", "to_langchain"]

if TYPE_CHECKING:
    from .langchain_middleware import FileFitter
else:

    def __getattr__(name: str) -> Any:
        """Only the middleware needs the `langchain` package."""
        if name != "FileFitter":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .langchain_middleware import FileFitter

        return FileFitter


def to_langchain(
    content: Sequence[str | Attachment],
    model: str | None = None,
    *,
    profile: Profile | str | None = None,
    strict: bool = False,
    ocr: bool = True,
) -> Parts[str | dict[Any, Any]]:
    """The content of a `HumanMessage`, in forms that `model` ("provider/name") accepts.

    Without a model the files stay as they are, for an agent that has a `FileFitter`.
    """
    if model is None:
        return as_they_are(content, text_block, stored_block)
    return parts_of(content, model, profile, strict, ocr, text_block, media_block)
