"""The most faithful form of each file that the model accepts.

Files are taken in the order of the history, each getting what the earlier ones left of the page
and document counts. A new turn therefore changes the choice for an old one only if it must.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from ..blob import Blob
from ..convert import decrypted, naming, needs_vision, pdf_facts, read
from ..document import markers
from ..errors import DoesNotFitError, FileError, LimitError, UnsupportedFileError, byte_size
from ..media_types import names
from ..readers.registry import family_of
from .files import File, Uploads
from .profile import Profile
from .profiles import who_takes


class Chooser:
    def __init__(
        self, profile: Profile, uploads: Uploads, refused: Container[int], scans_first: bool
    ) -> None:
        self._scans_first = scans_first
        self._profile = profile
        self._uploads = uploads
        self._refused = refused
        self._pages = 0
        self._documents = 0

    def in_order(self, blobs: list[Blob]) -> list[int]:
        """The indices of `blobs`, in the order in which they get to choose."""
        order = list(range(len(blobs)))
        if self._scans_first:
            order.sort(key=lambda at: -_scanned_pages(blobs[at]))
        return order

    def choose(self, file: File) -> None:
        with naming(file.name):
            kind = file.blob.mime_type
            if family_of(kind) == "images":
                self.convert(file)
            elif kind not in self._profile.types:
                self.convert(file, _why_not_taken(kind))
            elif objection := self._objection(file):
                if family_of(kind) is None:
                    raise DoesNotFitError(f"{objection}. Shorten it, or choose another model")
                self.convert(file, objection)
            else:
                self._keep(file)

    def _objection(self, file: File) -> str | None:
        """Why a file of an accepted type cannot go as it is."""
        blob, profile = file.blob, self._profile
        if blob.mime_type == names.PDF:
            pages = pdf_facts(blob).pages
            if _exceeds(self._pages + pages, profile.max_pages):
                earlier = f", with {self._pages} in other files," if self._pages else ""
                return f"its {pages} pages{earlier} pass the limit of {profile.max_pages} pages"
        if family_of(blob.mime_type):
            if file.origin in self._refused:
                return "the provider refused it as it was"
            if _exceeds(self._documents + 1, profile.max_documents):
                return f"the model takes only {profile.max_documents} documents in a request"
            if blob.mime_type in profile.text_only_types and not _is_only_text(blob):
                return "the provider's own reader may not show the model its pictures"
        return self._too_large(blob)

    def _too_large(self, blob: Blob) -> str | None:
        profile, size = self._profile, blob.payload.size
        is_uploaded = self._uploads.takes(blob.mime_type, size)
        is_pdf = blob.mime_type == names.PDF
        limit = profile.max_pdf_bytes if is_pdf else None if is_uploaded else profile.max_file_bytes
        if limit is not None and size > limit:
            return f"its {byte_size(size)} pass the limit of {byte_size(limit)} for such a file"
        limit = None if is_uploaded else profile.max_request_bytes
        if limit is not None and blob.payload.base64_size > limit:
            hint = " (upload=True avoids that)" if blob.mime_type in profile.upload_types else ""
            return f"as base64 it passes the limit of {byte_size(limit)} for a request{hint}"
        return None

    def _keep(self, file: File) -> None:
        blob = file.blob
        file.is_uploaded = self._uploads.takes(blob.mime_type, blob.payload.size)
        file.is_document = family_of(blob.mime_type) is not None
        self._documents += file.is_document
        if blob.mime_type == names.PDF:
            self._pages += pdf_facts(blob).pages
            if pdf_facts(blob).is_encrypted:
                file.blob = replace(blob, payload=decrypted(blob))
                file.why.append("its encryption, which needs no password, was removed")

    def convert(self, file: File, why: str | None = None) -> None:
        """Give `file` its converted form. If that fails, `file` is as it was."""
        if family_of(file.blob.mime_type) is None:
            raise UnsupportedFileError(_refusal(file.blob.mime_type))
        reading = read(file.blob)
        if reading.pages and not self._profile.sees_images:
            raise needs_vision(file.blob, reading.pages)
        lost = list(reading.lost)
        blobs = [part for part in reading.parts if isinstance(part, Blob)]
        members = {blobs[at]: self._member(file, blobs[at], lost) for at in self.in_order(blobs)}
        parts = [members[part] if isinstance(part, Blob) else part for part in reading.parts]
        only_members = all(isinstance(part, Blob) for part in reading.parts)
        if lost and only_members and not any(isinstance(part, File) for part in parts):
            raise UnsupportedFileError(f"the model can read nothing in it: {lost[0]}", file.name)
        file.parts, file.is_uploaded = parts, False
        file.lost += lost
        file.why += [why] if why else []
        file.is_document = (
            not {"citations", "context", "title"}.isdisjoint(file.options)
            and family_of(file.blob.mime_type) != "images"
            and not _exceeds(self._documents + 1, self._profile.max_documents)
        )
        self._documents += file.is_document

    def _member(self, parent: File, blob: Blob, lost: list[str]) -> File | str:
        """One unreadable member does not keep the rest of an archive or a mail from the model."""
        options = {k: v for k, v in parent.options.items() if k in ("detail", "media_resolution")}
        member = File(blob, options, parent.origin, parent.message)
        try:
            self.choose(member)
        except LimitError as error:
            raise LimitError(f"{blob.name}: {error.reason}", parent.name) from None
        except FileError as error:
            lost.append(f"{blob.name}: {error.reason}")
            return markers.unread(blob.name, error.reason)
        return member


def _exceeds(value: int, limit: int | None) -> bool:
    return limit is not None and value > limit


def _scanned_pages(blob: Blob) -> int:
    try:
        reading = read(blob)
    except FileError:
        return 0
    if blob.mime_type == names.PDF:
        return len(reading.pages)
    return sum(_scanned_pages(part) for part in reading.parts if isinstance(part, Blob))


def _is_only_text(blob: Blob) -> bool:
    return all(isinstance(part, str) for part in read(blob).parts)


def _why_not_taken(mime_type: str | None) -> str | None:
    family = family_of(mime_type)
    if family == "sheets":
        return "as text, every sheet and row arrives"
    kind = names.extension(mime_type).lstrip(".").upper()
    return None if family == "text" else f"the model cannot read {kind} files whole"


def _refusal(mime_type: str | None) -> str:
    if mime_type is None:
        return "its type is unknown, and it is not text; if you know the type, state mime_type"
    if takers := who_takes(mime_type):
        return f"this model does not take {mime_type}; these do: {', '.join(takers)}"
    return f"this model does not take {mime_type}, and it cannot be converted to text or images"
