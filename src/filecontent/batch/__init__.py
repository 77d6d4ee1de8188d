"""One prompt for each of many files."""

from .run import Tally, run_batch

__all__ = ["Tally", "run_batch"]
