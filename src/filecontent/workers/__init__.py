"""Processes of our own, in which files are read. No file can crash, hang or exhaust the caller."""

from .jobs import files_at_once, on_cluster, run, run_each, slots, threads_each, value_of
from .queries import run_query

__all__ = [
    "files_at_once",
    "on_cluster",
    "run",
    "run_each",
    "run_query",
    "slots",
    "threads_each",
    "value_of",
]
