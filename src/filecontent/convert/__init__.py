"""Files as text and pictures, from the caller's side: workers do the reading, once for a file."""

from .blobs import blob_of, naming
from .pdfs import decrypted, pdf_facts, select_pages
from .pictures import Shot, image_facts, rendered, thumbnail
from .reading import can_read, needs_vision, read
from .registered import register_reader, registered_reader
from .text import to_text
from .unlocking import LOCKABLE, may_be_locked_office, unlock

__all__ = [
    "LOCKABLE",
    "Shot",
    "blob_of",
    "can_read",
    "decrypted",
    "image_facts",
    "may_be_locked_office",
    "naming",
    "needs_vision",
    "pdf_facts",
    "read",
    "register_reader",
    "registered_reader",
    "rendered",
    "select_pages",
    "thumbnail",
    "to_text",
    "unlock",
]
