"""Processes of our own, in which files are read. No file can crash, hang or exhaust the caller."""

from .jobs import run, run_each

__all__ = ["run", "run_each"]
