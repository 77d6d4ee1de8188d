"""Sending a conversation to a model."""

from .blocking import Client
from .extraction import Extraction
from .on_asyncio import AsyncClient
from .streams import AsyncStream, Stream

__all__ = ["AsyncClient", "AsyncStream", "Client", "Extraction", "Stream"]
