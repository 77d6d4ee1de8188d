"""Tables as people save them, made into typed columns."""

from .tables import datasets_of

__all__ = ["datasets_of"]
