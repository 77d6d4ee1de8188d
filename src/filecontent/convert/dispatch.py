"""Which converter reads which type. A converter is a module with `read(source) -> Reading`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import cast

from ..errors import DamagedFileError, FileContentError, FileError, UnsupportedFileError
from ..media_types import is_text, names
from .reading import Reading, Source

_FAMILIES = {
    "pdf": (names.PDF,),
    "documents": (
        *(names.DOC, names.DOCX, names.PPT, names.PPTX),
        *(names.ODT, names.ODP, names.RTF, names.EPUB, names.LOCKED_OFFICE),
    ),
    "hwp": (names.HWP, names.HWPX),
    "sheets": (names.XLS, names.XLSX, names.XLSM, names.XLSB, names.ODS),
    "html": (names.HTML,),
    "mail": (names.EML, names.MBOX, names.MSG),
    "archives": (names.ZIP, names.GZIP, names.TAR),
    "svg": (names.SVG,),
}
_FAMILY_OF = {mime_type: family for family, types in _FAMILIES.items() for mime_type in types}


def family_of(mime_type: str | None) -> str | None:
    """The name of the converter for this type, or None if there is none."""
    if mime_type is None or mime_type in _FAMILY_OF:
        return _FAMILY_OF.get(mime_type or "")
    if mime_type.startswith("image/"):
        return "images"
    return "text" if is_text(mime_type) else None


def read(source: Source) -> Reading:
    """The file's content, converted once per payload."""
    with reading_errors(source):
        family = family_of(source.mime_type)
        if family is None:
            kind = source.mime_type or "a file of unknown type"
            raise UnsupportedFileError(f"{kind} cannot be converted to text or images")
        converter = import_module(f".{family}", __package__)
        member_name = source.name if source.mime_type == names.GZIP else None
        key = ("reading", source.mime_type, source.charset, member_name)
        return cast(Reading, source.payload.remember(key, lambda: converter.read(source)))


@contextmanager
def reading_errors(source: Source, name: str | None = None) -> Iterator[None]:
    """Make whatever goes wrong inside a `FileError` that names the file."""
    try:
        yield
    except FileError as error:
        error.name = error.name or name or source.name
        raise
    except (FileContentError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        # The library's own message is left out because it may quote the file.
        reason = f"it is damaged or not really {source.mime_type} ({type(error).__name__})"
        raise DamagedFileError(reason, name or source.name) from None
