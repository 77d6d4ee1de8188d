"""Tools with which a model searches, reads and queries files that are too large to be sent."""

from .file_tools import FileTools

__all__ = ["FileTools"]
