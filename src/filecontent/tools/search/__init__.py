"""The `search` tool: ranked passages with their places."""

from .index import Index

__all__ = ["Index"]
