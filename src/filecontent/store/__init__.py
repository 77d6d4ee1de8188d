"""Saved conversations."""

from .conversations import Store

__all__ = ["Store"]
