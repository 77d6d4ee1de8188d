"""Cutting a file into parts that each fit a model."""

from .parts import split

__all__ = ["split"]
