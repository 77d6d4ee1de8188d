"""Fetching a file from a URL that someone else chose."""

from .download import Download

__all__ = ["Download"]
