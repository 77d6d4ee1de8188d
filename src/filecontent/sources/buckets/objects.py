"""Reading and listing objects, with errors in our own words: a library's may quote a secret."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from ... import limits
from ...errors import MissingFileError, UnreadablePathError, shown
from ..paths import check_size, is_bucket, without_secrets
from .stores import STORES, file_system, library_of

_GOOGLE_SECONDS = 12


class RefusedError(UnreadablePathError, PermissionError):
    """A store will not give this path, though it may give others."""


class Listed(str):
    """An object's location, with what the store said of it when it was found."""

    size: int
    version: str | None
    may_be_secret = False
    """It was not named, and its content is yet to be judged: a listing does not show that."""

    @classmethod
    def of(cls, scheme: str, details: dict[str, Any]) -> Self:
        listed = cls(f"{scheme}://{details['name']}")
        mark = details.get(STORES[scheme].version)
        listed.size = details["size"]
        listed.version = str(mark).strip('"') if mark else None
        return listed


def version_of(source: str) -> str | None:
    """It changes when the object does. None for any other source, or if the store does not say."""
    if isinstance(source, Listed):
        return source.version
    with suppress(UnreadablePathError):  # it is reported where the object is read
        if is_bucket(source) and (found := look_up(source)):
            return found.version
    return None


def read_object(location: str) -> bytes:
    if (found := look_up(location)) is None:
        raise UnreadablePathError(cannot_read(location, "it is a folder, not a file"))
    check_size(found.size, without_secrets(location))
    scheme, _, path = location.partition("://")
    with _explained(location):
        store = file_system(scheme, for_content=True)
        # One request, so that it is of one version; a range, since the object may have grown.
        data = store.cat_file(_spelled(scheme, path), start=0, end=limits.MAX_FILE_BYTES + 1)
    check_size(len(data), without_secrets(location))
    return bytes(data)


def is_well_formed(location: str) -> bool:
    """A token in a path would be sent as part of the key, and stand in the store's logs."""
    is_bare = isinstance(location, Listed) or without_secrets(location) == location
    return is_bare and bool(re.fullmatch(r"[\w$][\w.-]*", location.split("/")[2], re.ASCII))


def look_up(location: str) -> Listed | None:
    """The object as it is now, or None for a folder."""
    scheme, _, path = location.partition("://")
    if not is_well_formed(location):
        form = f"write {scheme}://BUCKET/KEY, without a login or token"
        raise RefusedError(cannot_read(location, f"{form}, and set {STORES[scheme].credentials}"))
    if path.endswith("/") or "/" not in path:
        return None
    with _explained(location):
        details = _info(scheme, _spelled(scheme, path))
    if details["type"] != "file":
        return None
    if details["name"] != path:  # s3fs drops "?versionId=" and all after it
        raise RefusedError(cannot_read(location, "the store's library cannot ask for this name"))
    return Listed.of(scheme, details)


def starting_with(start: str, given: str) -> list[Listed]:
    """Every object whose location has this start, in order. `given` is what errors name."""
    scheme, _, path = start.partition("://")
    with _explained(given):
        store = file_system(scheme)
        if scheme == "gs":  # a listing may rightly take long, so a short request goes first
            _check_answers(scheme, path.partition("/")[0])
        folder, _, prefix = (store.listable(path) if scheme == "az" else path).rpartition("/")
        found = store.find(folder, prefix=prefix, detail=True)
        while isinstance(found, list):  # adlfs names a blob that is called as the folder is
            folder, _, prefix = folder.rpartition("/")
            found = store.find(folder, prefix=prefix, detail=True)
        if not found and not _has_bucket(given):
            raise FileNotFoundError
    objects = (Listed.of(scheme, each) for each in found.values() if each["type"] == "file")
    return sorted((each for each in objects if each.startswith(start)), key=lambda o: o.split("/"))


def _info(scheme: str, path: str) -> Any:
    """gcsfs has no setting for its retries, which take half a minute."""
    deadline = {"timeout": _GOOGLE_SECONDS} if scheme == "gs" else {}
    return file_system(scheme).info(path, **deadline)


def _check_answers(scheme: str, bucket: str) -> None:
    """Any key will do. Asked about a bucket, gcsfs may list all of it."""
    try:
        _info(scheme, f"{bucket}/any")
    except library_of(scheme).failures as error:
        if isinstance(error, TimeoutError):  # any other is for the listing to find
            raise


def _spelled(scheme: str, path: str) -> str:
    return str(file_system(scheme).spelled(path)) if scheme == "az" else path


def _has_bucket(location: str) -> bool:
    scheme, _, path = location.partition("://")
    try:
        file_system(scheme).info(path.partition("/")[0])
    except library_of(scheme).failures as error:  # one may be allowed to read, and not to ask this
        return not isinstance(error, FileNotFoundError)
    return True


@contextmanager
def _explained(location: str) -> Iterator[None]:
    scheme = location.partition("://")[0]
    library, credentials = library_of(scheme), STORES[scheme].credentials
    is_set_up = False
    try:
        file_system(scheme)
        is_set_up = True
        yield
    except library.failures as error:
        kind = UnreadablePathError
        if not is_set_up or library.lacks_credentials(error):
            cause = f"there are no usable credentials: set {credentials}"
        elif isinstance(error, FileNotFoundError) or _status(error) == 404:
            kind = MissingFileError
            cause = f"there is no such {'object' if _has_bucket(location) else 'bucket'}"
        elif isinstance(error, TimeoutError):  # gcsfs also retries with a login that has expired
            cause = f"the store does not answer in time: check the network, and {credentials}"
        elif _is_refusal(error):
            kind = RefusedError
            cause = f"access is denied: check your permissions, and {credentials}"
        else:
            cause = f"the request to the store failed ({_kind_of(error)})"
        raise kind(cannot_read(location, cause)) from None


def _is_refusal(error: Exception) -> bool:
    return (
        isinstance(error, PermissionError)
        or _status(error) in (401, 403)
        or str(error).startswith("Forbidden")  # gcsfs
    )


def _status(error: Exception) -> object:
    if isinstance(response := getattr(error.__cause__, "response", None), dict):  # botocore
        return response.get("ResponseMetadata", {}).get("HTTPStatusCode")
    return getattr(error, "status_code", None) or getattr(error, "code", None)


def _kind_of(error: Exception) -> str:
    status = _status(error)
    return f"HTTP {status}" if isinstance(status, int) else type(error.__cause__ or error).__name__


def cannot_read(location: str, cause: str) -> str:
    return f"Cannot read {shown(without_secrets(location))}: {cause}"
