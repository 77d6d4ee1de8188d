"""Saved conversations."""

from .conversations import Store
from .on_asyncio import AsyncStore

__all__ = ["AsyncStore", "Store"]
