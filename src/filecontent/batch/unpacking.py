"""For `each_file`: the files in a mail or an archive, each to be a source of its own."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from ..convert.blobs import blob_of
from ..convert.documents import read_inside
from ..convert.reading import blocks_for
from ..data.blob import Blob
from ..data.media_types import names
from ..data.payload import Payload
from ..document import json_form
from ..document.model import Document, InnerFile
from ..document.walking import every_block, mapped
from ..errors import FileError
from ..messages.files import FileContent
from ..readers.registry import family_of
from ..sources.withholding import LITTER, is_litter, secret_in

_OWN_TEXT = "(message)"
"""The name of what a mail holds beside its attachments: headers, text and the pictures in that."""


@dataclass
class Unpacked:
    files: dict[str, FileContent] = field(default_factory=dict)
    """By their paths inside the outermost file."""
    left_out: Counter[str] = field(default_factory=Counter)
    unread: list[str] = field(default_factory=list)
    """What an archive holds and does not give up."""


def unpacked(file: FileContent, is_excluded: Callable[[str], bool]) -> Unpacked | None:
    """None for a file that is taken whole. Nested ones share the limits of the outermost."""
    blob = blob_of(file)
    if (document := _container(blob)) is None:
        return None
    unpacker = _Unpacker(blob.name, is_excluded)
    unpacker.take_all(blob, document, "")
    return unpacker.found


def _container(blob: Blob) -> Document | None:
    """The blocks of an archive, or of a mail with attachments."""
    family = family_of(blob.mime_type)
    if family not in ("archives", "mail"):
        return None
    document = blocks_for(blob)
    return document if family == "archives" or _members(document) else None


def _members(document: Document) -> list[Blob]:
    return [block.blob for block in every_block(document.blocks) if isinstance(block, InnerFile)]


class _Unpacker:
    def __init__(self, name: str, is_excluded: Callable[[str], bool]) -> None:
        self.found = Unpacked()
        self._name = name
        self._is_excluded = is_excluded
        self._spellings: Counter[str] = Counter()

    def take_all(self, outer: Blob, document: Document, folder: str) -> None:
        members = _members(document)
        is_mail = family_of(outer.mime_type) == "mail"
        if not is_mail:
            self._note_omissions(document, len(members), folder)
        elif len(document.blocks) > len(members) or document.lost:
            members.insert(0, _own_text(document))
        for member in members:
            path = self._unique(folder + _plain_path(member.name))
            # An archive's reader has withheld its secrets.
            if reason := self._fault(member, path) or (
                is_mail and secret_in(member.name, member.payload.data)
            ):
                self.found.left_out[reason] += 1
            else:
                self._take(member, path)

    def _take(self, member: Blob, path: str) -> None:
        inner = read_inside(self._name, partial(_container, member))
        if inner is not None and not isinstance(inner, FileError):
            self.take_all(member, inner, f"{path}/")
            return
        # One that cannot be opened gets the error in a line of its own.
        kind = member.mime_type
        kind = f"{kind}; charset={member.charset}" if kind and member.charset else kind
        name = f"{self._name}/{path}"
        self.found.files[path] = FileContent.from_payload(member.payload, kind, name)

    def _fault(self, member: Blob, path: str) -> str | None:
        if is_litter(path):
            return LITTER
        if not member.payload.size:
            return "empty"
        return "excluded" if self._is_excluded(f"{self._name}/{path}") else None

    def _note_omissions(self, archive: Document, members: int, folder: str) -> None:
        secrets = sum(loss.kind == "secrets" for loss in archive.lost)
        # Its other blocks are remarks: one on each secret or link, or that it is empty.
        links = len(archive.blocks) - members - secrets
        others = "linking inside an archive" if members or secrets else "empty"
        self.found.left_out += Counter({"secret, in an archive": secrets, others: links})
        unread = (loss for loss in archive.lost if loss.kind in ("files", "damage"))
        self.found.unread += [folder + loss.what for loss in unread]

    def _unique(self, path: str) -> str:
        """Namesakes are numbered, also those that only Windows takes for one."""
        stem, extension = posixpath.splitext(path)
        spelling = path.casefold().rstrip(". ")
        self._spellings[spelling] += 1
        number = self._spellings[spelling]
        return path if number == 1 else self._unique(f"{stem} ({number}){extension}")


def _plain_path(name: str) -> str:
    """One that leads down, so that it is never taken for a file beside the archive."""
    steps = re.split(r"[/\\]", re.sub(r"[\0-\x1f]", "_", name))
    return "/".join(step for step in steps if step.strip(". ")) or "unnamed"


def _own_text(mail: Document) -> Blob:
    """As a stored document, which keeps the pictures in their places."""
    sections = tuple(
        replace(one, blocks=mapped(one.blocks, lambda it: [it] * (not isinstance(it, InnerFile))))
        for one in mail.sections
    )
    stored = json_form.dumps(replace(mail, sections=sections))
    return Blob(Payload(stored), names.DOCUMENT, _OWN_TEXT)
