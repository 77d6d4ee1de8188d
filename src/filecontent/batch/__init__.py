"""One prompt for each of many files."""

from .run import run_batch
from .tally import Forecast, Tally

__all__ = ["Forecast", "Tally", "run_batch"]
