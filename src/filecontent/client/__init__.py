"""Sending a conversation to a model."""

from .clients import AsyncClient, Client
from .extraction import Extraction
from .streams import AsyncStream, Stream

__all__ = ["AsyncClient", "AsyncStream", "Client", "Extraction", "Stream"]
