"""Files as LangChain's standard content blocks, and the middleware that fits an agent's."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ..convert.cache import Folder
from ..document.losses import LossKind
from ..fit import Profile
from ..messages.parts import Attachment
from .fitting import Options, Parts, as_they_are, parts_of
from .langchain_blocks import media_block, stored_block, text_block

__all__ = ["FileFitter", "FileLoader", "file_tools", "to_langchain"]

if TYPE_CHECKING:
    from .langchain_loader import FileLoader
    from .langchain_middleware import FileFitter
    from .langchain_tools import file_tools
else:

    def __getattr__(name: str) -> Any:
        """Only these need LangChain's packages."""
        if name == "FileLoader":
            from .langchain_loader import FileLoader

            return FileLoader
        if name == "FileFitter":
            from .langchain_middleware import FileFitter

            return FileFitter
        if name == "file_tools":
            from .langchain_tools import file_tools

            return file_tools
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def to_langchain(
    content: Sequence[str | Attachment],
    model: str | None = None,
    *,
    profile: Profile | str | None = None,
    strict: bool = False,
    accept_lost: Iterable[LossKind] = (),
    ocr: bool = True,
    cache: Folder | None = None,
) -> Parts[str | dict[Any, Any]]:
    """The content of a `HumanMessage`, in forms that `model` ("provider/name") accepts.

    Without a model the files stay as they are, for an agent that has a `FileFitter`.
    """
    if model is None:
        return as_they_are(content, text_block, stored_block)
    options = Options(strict, accept_lost, ocr, cache)
    return parts_of(content, model, profile, options, text_block, media_block)
