"""Media types: their names, and which one a file has."""

from . import names
from .detection import OLE_SIGNATURE, detect
from .names import canonical, extension, from_name, is_text
from .unreadable import refusal

__all__ = [
    "OLE_SIGNATURE",
    "canonical",
    "detect",
    "extension",
    "from_name",
    "is_text",
    "names",
    "refusal",
]
