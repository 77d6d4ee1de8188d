"""Every error raised on purpose, sorted by what the caller can do about it.

No message holds a payload, a key, a password or the query of a URL.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from .document.losses import Loss


class FileContentError(Exception):
    """The base of every error that this library raises."""

    def __reduce__(self) -> tuple[Any, ...]:
        # Spelled out, or tblib, which Dask switches on, would pickle these as built-in errors.
        name = {"name": self.name} if isinstance(self, FileError) else {}
        return type(self), self.args, vars(self) | name


class InvalidInputError(FileContentError, ValueError):
    """An argument or a file is wrong: change it and call again."""


class InvalidTypeError(InvalidInputError, TypeError):
    """An argument has the wrong Python type."""


class UnreadablePathError(InvalidInputError, OSError):
    """A path cannot be read or written."""


class MissingFileError(UnreadablePathError, FileNotFoundError):
    """A path does not exist."""


class FileError(InvalidInputError):
    """Something is wrong with one file. `name` says which, and `reason` says what."""

    def __init__(self, reason: str, name: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.name = name

    def __str__(self) -> str:
        return f"{shown(self.name)}: {self.reason}" if self.name else self.reason

    def inside(self, outer_name: str) -> Self:
        """This error of a member or an attachment, as one of the file that holds it."""
        return self.retold(f"{self.name}: {self.reason}" if self.name else self.reason, outer_name)

    def retold(self, reason: str, name: str | None) -> Self:
        """A new error of this class, with the same fields."""
        error = type(self)(reason)
        vars(error).update(vars(self))
        error.reason, error.name = reason, name
        return error


class _PastLimitError(FileError):
    def __init__(
        self,
        reason: str,
        name: str | None = None,
        *,
        limit: str | None = None,
        needed: float | None = None,
        allowed: float | None = None,
    ) -> None:
        super().__init__(reason, name)
        self.limit = limit
        """Its name in `filecontent.limits`, in `Profile` or as an argument, if it has one."""
        self.needed = needed
        """In the limit's unit. It is a lower bound, or None, if the work stopped at the limit."""
        self.allowed = allowed
        """The limit's value."""


class DamagedFileError(FileError):
    """The file is empty, cut short or not what it claims to be."""


class ConversionError(FileError):
    """Our reader or a library failed, and the file may be sound."""


class LockedFileError(FileError):
    """The file needs a password."""


class UnsupportedFileError(FileError):
    """Nothing can turn this kind of file into a form that the model takes."""


class LimitError(_PastLimitError):
    """The file is past one of the limits in `filecontent.limits`."""

    tokens: int | None = None
    """For `max_requests`: about how many tokens of the files the requests would hold."""


class DoesNotFitError(_PastLimitError):
    """The conversation is past one of the model's limits, even in its smallest form."""


class ContextLengthError(DoesNotFitError):
    """The conversation has too many tokens, whether we or the provider found it."""

    tokens: int | None = None
    """The provider's count if it gave one, and else our estimate."""
    context: int | None = None
    """How many tokens the model's context holds, if that is known."""


class LostContentError(DoesNotFitError):
    """With `strict`: the model would not get all of a file."""

    losses: tuple[Loss, ...] = ()
    """Those of all the files, without the kinds that `accept_lost` names."""


class MissingExtraError(FileError, ImportError):
    """An optional dependency is not installed."""

    @classmethod
    def of(cls, extra: str, purpose: str) -> MissingExtraError:
        """The command names the libraries: on PyPI, our own name is another project's."""
        from importlib import metadata

        declared = [
            r for ours in metadata.distributions(name=__package__) for r in ours.requires or ()
        ]
        libraries = dict.fromkeys(
            f'"{library.strip()}"'
            for library, _, marker in (line.partition(";") for line in declared)
            if f"extra == '{extra}'" in marker.replace('"', "'")
        )
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        how = (
            f"{python} -m pip install {' '.join(libraries)}" if libraries else "see pyproject.toml"
        )
        return cls(f'{purpose} needs the "{extra}" extra: {how}')


class ClusterError(FileContentError):
    """A Dask cluster cannot be reached or cannot convert, whatever the file."""


class DownloadError(FileContentError):
    """A URL did not give the file."""


class BlockedAddressError(DownloadError, InvalidInputError):
    """A URL is not http(s), or leads to an address that is not public."""


class ProviderError(FileContentError):
    """The model's server could not be reached, or answered with an error."""

    places = ""
    """What the server said of where in the request the fault is."""
    quoted = ""
    """The end of the message, for as long as it may hold an echo of the request."""

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


class AuthenticationError(ProviderError):
    """The key is missing, wrong or out of credit: no other request will do better."""


class RateLimitError(ProviderError):
    """The provider still asked for patience after the retries."""

    retry_after: float | None = None
    """How many seconds the provider asked you to wait, if it said."""
    is_too_large = False
    """Whether this one request is past the whole allowance, so that no wait helps."""


class FileRefusedError(ProviderError):
    """The provider refused one of the files named in `files`."""

    files: tuple[str, ...] = ()
    """The names of the files that the provider may have meant."""


class IncompleteReplyError(ProviderError):
    """The reply broke off. `partial` is a `ChatMessage` with what had arrived."""

    partial: Any = None
    """A `ChatMessage` with the part of the reply that had arrived."""


class UnusableAnswerError(FileContentError):
    """The model replied, but not with all of an answer in the form that was asked for."""

    reply: Any = None
    """The last reply, a `ChatMessage`."""
    details = ""
    """What is wrong with the answer's content. It may quote the reply, as the message does not."""


class StoreError(FileContentError):
    """A store cannot be opened, read or written."""


class UnknownConversationError(StoreError, InvalidInputError, LookupError):
    """The store has no conversation of this name."""


def shown(name: str) -> str:
    """A name as it may stand in a message: quoted, on one line and of bounded length."""
    if len(name) > 240:
        name = f"{name[:40]}…{name[-40:]}"
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name) + '"'


def listed(labels: list[str]) -> str:
    """The first few of some names or labels."""
    first = ", ".join(labels[:8])
    return first + (f" and {len(labels) - 8} more" if len(labels) > 8 else "")


def byte_size(count: int) -> str:
    """A size in decimal units, which is how providers state their limits."""
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("KB", 10**3)):
        if count >= scale:
            return f"{round(count / scale, 2):g} {unit}"
    return f"{count} bytes"
