"""An answer for which the model searches, reads and queries the files."""

from .loop import explore
from .transcript import Question

__all__ = ["Question", "explore"]
