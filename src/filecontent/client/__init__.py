"""Sending a conversation to a model."""

from .clients import AsyncClient, Client
from .streams import AsyncStream, Stream

__all__ = ["AsyncClient", "AsyncStream", "Client", "Stream"]
