"""`FileContent` and `ImageContent`: a file as part of a message."""

from __future__ import annotations

import os
from collections.abc import AsyncIterable, Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from ..data import media_types
from ..data.payload import Payload, data_url_type
from ..errors import DamagedFileError, InvalidInputError, InvalidTypeError, shown
from ..sources import paths

Detail = Literal["auto", "high", "low"]


class _Base64Field:
    """A dataclass field that reads as base64 and is kept as the instance's `payload`."""

    def __get__(self, instance: _Attachment | None, owner: type) -> str:
        if instance is None:
            raise AttributeError  # tells `dataclass` that the field has no default
        return instance.payload.base64

    def __set__(self, instance: _Attachment, value: str | bytes | Payload) -> None:
        if isinstance(value, bytes | bytearray | memoryview):
            value = bytes(value).decode("latin-1")
        if isinstance(value, str):
            value = Payload(value)
        elif not isinstance(value, Payload):
            raise InvalidTypeError(f"Base64 data must be a str, not {type(value).__name__}.")
        # Inside `__init__` the flag is not set yet, and `__post_init__` does the checking.
        instance.payload = value.checked() if vars(instance).get("validation") else value


class _Attachment:
    """What files and images share. A subclass is a dataclass whose first field is the base64."""

    if TYPE_CHECKING:
        __dataclass_fields__: ClassVar[dict[str, Any]]
    payload: Payload
    """The bytes, which copies of this file share. Use `data` to read them."""
    mime_type: str | None
    """The media type, such as "application/pdf", or None if it is not known."""

    @property
    def data(self) -> bytes:
        """The file's bytes."""
        return self.payload.data

    @property
    def size(self) -> int:
        """The file's length in bytes."""
        return self.payload.size

    @property
    def sha256(self) -> str:
        """The SHA-256 of the file's bytes, in hexadecimal."""
        return self.payload.sha256

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file's bytes to `path`."""
        pieces = self.payload.slices()
        try:
            with open(path, "wb") as file:
                file.writelines(pieces)
        except OSError as error:
            raise paths.path_error(error, "write", os.fspath(path)) from None

    def to_dict(self) -> dict[str, Any]:
        """Returns the fields as a dict, in Haystack's format."""
        return {fields(self)[0].name: self.payload.base64, **self.details()}

    def to_trace_dict(self) -> dict[str, Any]:
        """Returns a dict for logs, with the size and hash in place of the file's content."""
        from ..telemetry.redaction import base64_placeholder, redact

        placeholder = {fields(self)[0].name: base64_placeholder(self.payload.base64_size)}
        return placeholder | redact(self.details()) | self._fingerprint()  # type: ignore[no-any-return]

    _to_trace_dict = to_trace_dict  # the name that Haystack's tracer looks for

    def details(self) -> dict[str, Any]:
        """A copy of every field but the base64."""
        from copy import deepcopy

        values = ((name, getattr(self, name)) for name in list(self.__dataclass_fields__)[1:])
        return {name: deepcopy(v) if isinstance(v, dict) else v for name, v in values}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Rebuilds a file from the dict that `to_dict` returned."""
        try:
            return cls(**data)
        except TypeError as error:
            raise InvalidTypeError(f"Not a serialized {cls.__name__}: {error}") from None

    def __post_init__(self) -> None:
        if "payload" not in vars(self):  # pydantic fills the instance's dict itself
            name = fields(self)[0].name
            setattr(self, name, vars(self).pop(name))

    def _validate(self, filename: str | None) -> None:
        given = self.payload
        try:
            self.payload = given.checked()
        except DamagedFileError as error:
            raise DamagedFileError(error.reason, filename) from None
        paths.check_size(self.size, filename)
        if not self.mime_type:
            declared = None if given is self.payload else data_url_type(given.base64)
            self.mime_type = media_types.detect(self.payload, filename, declared)

    def _fingerprint(self) -> dict[str, Any]:
        try:
            return {"size": self.size, "sha256": self.sha256}
        except DamagedFileError:
            return {"size": None, "sha256": None}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        compared = (field.name for field in fields(self)[1:] if field.compare)
        same = all(getattr(self, name) == getattr(other, name) for name in compared)
        return same and self.payload == other.payload

    def __repr__(self) -> str:
        facts = {f.name: getattr(self, f.name) for f in fields(self)[1:] if f.repr}
        listed = ", ".join(f"{k}={v!r:.240}" for k, v in (facts | self._fingerprint()).items())
        return f"{type(self).__name__}({listed})"

    def _repr_html_(self) -> str:
        from ..integrations.notebook import file_html

        return file_html(self)  # type: ignore[arg-type]


@dataclass(eq=False, repr=False)
class FileContent(_Attachment):
    """A file in a chat message. It holds a snapshot: the source may change or vanish.

    Attributes:
        base64_data: The file as base64. It may be a data URL, URL-safe, wrapped or unpadded. An
            empty file is refused.
        mime_type: Kept if given, but if the bytes contradict it, a request carries the true type.
            Otherwise it is inferred from the bytes, then from a server's header or the name. Text
            with an unknown extension is "text/plain". It is None if nothing says what the file is.
        filename: The name that the model is told.
        extra: Options for providers, and JSON data of your own. These keys reach the providers that
            know them. Other keys, and values of another type, are never sent.

            - `citations` (True), `context` ("Signed in May") and `cache_control` (True, or
              `{"type": "ephemeral", "ttl": "1h"}`): "anthropic", and Claude on "bedrock".
            - `title` ("Annual report"): "anthropic".
            - `detail` ("high"): "openai", "openai-chat" and "mistral".
            - `prompt_cache_breakpoint` (`{"mode": "explicit"}`): "openai" and "openai-chat".
            - `media_resolution` ("high"): Gemini 3 and later.

            `language` ("ko") tells OCR and speech which language the file is in.
        validation: False skips the base64 check and the inference. It does not affect equality.
    """

    base64_data: str = _Base64Field()  # type: ignore[assignment]
    mime_type: str | None = None
    filename: str | None = None
    extra: dict[str, Any] = field(default_factory=dict, repr=False)
    validation: bool = field(default=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        paths.check_name(self.filename)
        if self.validation:
            self._validate(self.filename)

    @classmethod
    def from_payload(
        cls,
        payload: Payload,
        mime_type: str | None,
        filename: str | None,
        extra: dict[str, Any] | None = None,
    ) -> Self:
        """A file that shares `payload`, and with it all that is known about those bytes."""
        return cls(payload, mime_type, filename, extra or {}, validation=False)  # type: ignore[arg-type]

    @classmethod
    def from_bytes(
        cls,
        data: bytes | bytearray | memoryview | paths.Readable,
        *,
        mime_type: str | None = None,
        filename: str | None = None,
        extra: dict[str, Any] | None = None,
    ) -> Self:
        """Makes a file from bytes, or from the rest of a file that is open in binary mode."""
        paths.check_name(filename)
        paths.check_not_async(data)
        if isinstance(data, bytes | bytearray | memoryview):
            payload = Payload(bytes(data))
            paths.check_size(payload.size, filename)
        elif hasattr(data, "read"):
            payload = Payload(paths.read_stream(data, filename))
        else:
            raise InvalidTypeError(f"Expected bytes or a binary file, not {type(data).__name__}.")
        mime_type = mime_type or media_types.detect(payload, filename)
        return cls.from_payload(payload, mime_type, filename, extra)

    @classmethod
    async def from_bytes_async(
        cls,
        data: paths.AsyncReadable | AsyncIterable[bytes] | paths.Readable | bytes,
        *,
        mime_type: str | None = None,
        filename: str | None = None,
        extra: dict[str, Any] | None = None,
        max_bytes: int | None = None,
    ) -> Self:
        """`from_bytes` for asyncio: also from an upload, or an async iterator of bytes.

        Args:
            data: Its `filename` and `content_type`, if it has them, are taken as hints.
            max_bytes: A lower cap than `limits.MAX_FILE_BYTES`. Reading stops once it is passed.
        """
        from ..cancelling import in_thread
        from ..sources import async_streams

        paths.check_name(filename)
        name, declared = filename or async_streams.name_of(data), async_streams.declared_type(data)
        payload = Payload(await async_streams.read(data, name, max_bytes))

        def examined() -> str | None:
            _ = payload.sha256  # or a `repr` would work it out on the loop
            return mime_type or media_types.detect(payload, name, declared)

        return cls.from_payload(payload, await in_thread(examined), name, extra)

    @classmethod
    def from_file_path(
        cls,
        file_path: str | os.PathLike[str],
        *,
        filename: str | None = None,
        extra: dict[str, Any] | None = None,
    ) -> Self:
        """Read a file from disk, or from a bucket if a str begins with s3://, gs:// or az://.

        Its name is `filename`, or else the last part of the path. In a bucket, a missing object is
        a `MissingFileError`, a refusal or an outage is an `UnreadablePathError`, and an object past
        `limits.MAX_FILE_BYTES` is refused before its download.
        """
        paths.check_name(filename)
        path = os.fsdecode(file_path)
        if paths.is_bucket(file_path):
            from ..sources.buckets import read_object

            payload = Payload(read_object(path))
            name = paths.without_secrets(path).rpartition("/")[2]
        else:
            payload = Payload(paths.read_path(path))
            name = os.path.basename(path)
        mime_type = media_types.detect(payload, filename or name, media_types.from_name(name))
        return cls.from_payload(payload, mime_type, filename or name, extra)

    @classmethod
    def from_url(
        cls,
        url: str,
        *,
        timeout: float = 30,
        retry_attempts: int = 2,
        filename: str | None = None,
        extra: dict[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        max_bytes: int | None = None,
        allow_private: bool = False,
    ) -> Self:
        """Download a file over http(s). The URL may be one that someone else chose.

        Share links of Google Docs, Drive, Dropbox and GitHub give the file behind them, and a login
        page is an error. No error holds the URL's query or password.

        The usual proxy variables apply, or else the system's settings on Windows and macOS, except
        a PAC script. The host is still checked, but the proxy looks it up again and decides where
        to connect.

        Args:
            timeout: Seconds for the whole download, redirects and retries included.
            retry_attempts: Further tries after a failure that may pass.
            filename: By default the server's name for the file, or the end of the URL's path.
            headers: Sent to the URL's own origin only.
            max_bytes: Cap on the decoded size; by default `limits.MAX_FILE_BYTES`.
            allow_private: Also connect to private, loopback and link-local addresses.
        """
        from ..sources.download import Download

        job = Download(url, timeout, retry_attempts, filename, headers, max_bytes, allow_private)
        return cls.from_payload(*job.run(), extra)

    @classmethod
    async def from_url_async(
        cls,
        url: str,
        *,
        timeout: float = 30,
        retry_attempts: int = 2,
        filename: str | None = None,
        extra: dict[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        max_bytes: int | None = None,
        allow_private: bool = False,
    ) -> Self:
        """Downloads a file without blocking the event loop. The arguments are those of
        `from_url`."""
        from ..sources.download import Download

        job = Download(url, timeout, retry_attempts, filename, headers, max_bytes, allow_private)
        return cls.from_payload(*await job.run_async(), extra)


@dataclass(eq=False, repr=False)
class ImageContent(_Attachment):
    """An image without a name, as in Haystack. A `FileContent` holds images just as well."""

    base64_image: str = _Base64Field()  # type: ignore[assignment]
    """The image as base64."""
    mime_type: str | None = None
    """The media type, such as "image/png". It is inferred if you give none."""
    detail: Detail | None = None
    """How closely the model should look, for the providers that have this setting."""
    meta: dict[str, Any] = field(default_factory=dict, repr=False)
    """Data of your own about the image."""
    validation: bool = field(default=True, compare=False, repr=False)
    """False skips the base64 check and the inference of the type."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.validation:
            self._validate(None)
            kind = media_types.canonical(self.mime_type)
            if kind and not kind.startswith("image/"):
                raise InvalidInputError(f"{self.mime_type} is not a valid image MIME type.")

    @classmethod
    def from_file_path(
        cls,
        file_path: str | os.PathLike[str],
        *,
        size: tuple[int, int] | None = None,
        detail: Detail | None = None,
        meta: dict[str, Any] | None = None,
    ) -> Self:
        """Read an image from disk, shrunk to fit within `size` (width, height) if that is given."""
        meta = {"file_path": os.fspath(file_path), **(meta or {})}
        return cls._from_file(FileContent.from_file_path(file_path), size, detail, meta)

    @classmethod
    def from_url(
        cls,
        url: str,
        *,
        size: tuple[int, int] | None = None,
        detail: Detail | None = None,
        meta: dict[str, Any] | None = None,
        **download: Any,
    ) -> Self:
        """Download an image. Other keywords are those of `FileContent.from_url`."""
        return cls._from_file(FileContent.from_url(url, **download), size, detail, meta or {})

    @classmethod
    def _from_file(
        cls,
        file: FileContent,
        size: tuple[int, int] | None,
        detail: Detail | None,
        meta: dict[str, Any],
    ) -> Self:
        if not (file.mime_type or "").startswith("image/"):
            kind = file.mime_type or "of an unknown type"
            raise InvalidInputError(f"{shown(file.filename or 'The file')} is {kind}, no image.")
        if size:
            from ..convert import thumbnail

            file = thumbnail(file, size)
        return cls(file.payload, file.mime_type, detail, meta)  # type: ignore[arg-type]

    def show(self) -> None:
        """Display the image in the running notebook, or else in the system's viewer."""
        from ..integrations.notebook import show

        show(self)
