"""Cutting a file into parts that each fit a model."""

from .parts import split, split_for

__all__ = ["split", "split_for"]
