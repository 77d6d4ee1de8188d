"""One answer about files that do not fit one request."""

from .asking import Files, ask_in_parts
from .notes import Model

__all__ = ["Files", "Model", "ask_in_parts"]
