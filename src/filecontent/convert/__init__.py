"""Files as text and pictures, from the caller's side: workers do the reading, once for a file."""

from .blobs import blob_of, naming
from .documents import document_for, read, read_inside, text_and_losses, to_text
from .pdfs import decrypted, pdf_facts
from .picture_text import can_read_pictures, read_with_pictures
from .pictures import Shot, image_facts, rendered, thumbnail
from .reading import (
    can_read,
    is_recording,
    needs_vision,
    reading_for,
    way_to_hear,
    way_to_recognise,
)
from .registered import register_reader, registered_reader
from .selecting import has_pages, select_pages
from .sound import transcoded
from .unlocking import LOCKABLE, may_be_locked_office, unlock

__all__ = [
    "LOCKABLE",
    "Shot",
    "blob_of",
    "can_read",
    "can_read_pictures",
    "decrypted",
    "document_for",
    "has_pages",
    "image_facts",
    "is_recording",
    "may_be_locked_office",
    "naming",
    "needs_vision",
    "pdf_facts",
    "read",
    "read_inside",
    "read_with_pictures",
    "reading_for",
    "register_reader",
    "registered_reader",
    "rendered",
    "select_pages",
    "text_and_losses",
    "thumbnail",
    "to_text",
    "transcoded",
    "unlock",
    "way_to_hear",
    "way_to_recognise",
]
