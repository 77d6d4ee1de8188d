"""Tables from words with boxes, with or without lines around their cells."""

from .find import FoundTable, find_tables

__all__ = ["FoundTable", "find_tables"]
