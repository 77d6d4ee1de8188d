"""The results of a batch as one HTML page, on which people check each value against its file."""

from .page import is_review, write_review

__all__ = ["is_review", "write_review"]
