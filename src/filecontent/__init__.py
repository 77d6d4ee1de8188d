"""Attach any file to a chat message, and any model reads all of it, or you are told why not."""

from typing import TYPE_CHECKING, Any

from .errors import FileContentError
from .messages.chat_message import ChatMessage, ChatRole
from .messages.files import FileContent, ImageContent
from .messages.parts import ReasoningContent, TextContent, ToolCall, ToolCallResult
from .messages.reply_types import DeliveryDict, Usage

if TYPE_CHECKING:
    from .client import AsyncClient, Client, Extraction
    from .convert import read, register_reader, select_pages, to_text, unlock
    from .document.chunks import Chunk
    from .document.losses import Loss
    from .document.model import Document
    from .document.places import Place
    from .evidence.highlighting import highlight
    from .evidence.locating import locate
    from .evidence.model import Evidence
    from .fit import Delivery, Profile
    from .models.estimate import Estimate
    from .models.prices import cost_of
    from .request import Request, prepare
    from .splitting import split
    from .store import AsyncStore, Store
    from .telemetry.redaction import redact
    from .tools import FileTools
    from .workers import on_cluster

__version__ = "0.3.0"

__all__ = [
    "AsyncClient",
    "AsyncStore",
    "ChatMessage",
    "ChatRole",
    "Chunk",
    "Client",
    "Delivery",
    "DeliveryDict",
    "Document",
    "Estimate",
    "Evidence",
    "Extraction",
    "FileContent",
    "FileContentError",
    "FileTools",
    "ImageContent",
    "Loss",
    "Place",
    "Profile",
    "ReasoningContent",
    "Request",
    "Store",
    "TextContent",
    "ToolCall",
    "ToolCallResult",
    "Usage",
    "cost_of",
    "highlight",
    "locate",
    "on_cluster",
    "prepare",
    "read",
    "redact",
    "register_reader",
    "select_pages",
    "split",
    "to_text",
    "unlock",
]

# Loaded on first use, so that a program that only builds messages pays for nothing else.
_LAZY = {
    "AsyncClient": "client",
    "AsyncStore": "store",
    "Chunk": "document.chunks",
    "Client": "client",
    "Delivery": "fit",
    "Document": "document.model",
    "Estimate": "models.estimate",
    "Evidence": "evidence.model",
    "Extraction": "client",
    "FileTools": "tools",
    "Loss": "document.losses",
    "Place": "document.places",
    "Profile": "fit",
    "Request": "request",
    "Store": "store",
    "cost_of": "models.prices",
    "highlight": "evidence.highlighting",
    "locate": "evidence.locating",
    "on_cluster": "workers",
    "prepare": "request",
    "read": "convert",
    "redact": "telemetry.redaction",
    "register_reader": "convert",
    "select_pages": "convert",
    "split": "splitting",
    "to_text": "convert",
    "unlock": "convert",
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name for valid

    def __getattr__(name: str) -> Any:
        from importlib import import_module

        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f".{_LAZY[name]}", __name__), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
