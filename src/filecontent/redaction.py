"""Placeholders for payloads, in any value that is about to be logged or traced."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

import pybase64

from .payload import Payload

_DIGIT = r"(?:[A-Za-z0-9+_-]|\\?/)"  # some JSON writers escape the slash
_BREAK = r"(?:\r?\n|(?:\\r)?\\n)"  # a line break, also as JSON and `repr` write it
_LONG_BASE64 = 256
_DATA_URL = re.compile(
    rf"(?i)(data:[^\s,\"']{{0,200}};base64,)"
    rf"((?:{_DIGIT}{{60,80}}+{_BREAK})*+(?:[A-Za-z0-9+/_-]++|\\/)*+=*)"
)
_BARE_BASE64 = re.compile(
    rf"(?<![A-Za-z0-9+/_-])"
    rf"(?:(?:{_DIGIT}{{60,80}}+{_BREAK}){{4,}}+|(?={_DIGIT}{{{_LONG_BASE64}}}))"
    r"(?:[A-Za-z0-9+/_-]++|\\/)*+=*"
)
_BYTES_LITERAL = re.compile(r"""\bb(?:'(?:[^'\\]|\\.){64,}+'|"(?:[^"\\]|\\.){64,}+")""")
# Where the APIs and frameworks put base64, which there is a payload however short it is.
_PAYLOAD_KEYS = {
    "b64_json",
    "base64",
    "base64_data",
    "base64_image",
    "bytes",
    "file_data",
    "images",
}
_PAYLOAD_KEYS_BESIDE_TYPE = {"content", "data", "input_audio"}
_TYPE_KEYS = {"format", "media_type", "mimeType", "mime_type"}


def base64_placeholder(characters: int) -> str:
    return f"Base64 string ({characters} characters)"


def redact(value: Any) -> Any:
    """A copy of any nested value with each payload replaced by a placeholder.

    Payloads are bytes, files and images, data URLs, and base64 that is long or stands where an
    API keeps a file. Dataclasses and pydantic models become dicts. Other text is kept.
    """
    return _redacted(value, frozenset(), is_payload=False)


def redact_text(text: str) -> str:
    """Text without the data URLs, long base64 and long bytes literals in it."""
    if ";base64," in text:
        text = _DATA_URL.sub(lambda url: url[1] + base64_placeholder(len(url[2])), text)
    if len(text) > 64:
        text = _BYTES_LITERAL.sub(lambda literal: f"Bytes ({len(literal[0])} characters)", text)
        text = _BARE_BASE64.sub(_replacement, text)
    return text


def redact_message(text: str) -> str:
    """`redact_text` for a server's error, which may quote a piece of a file or a signed URL."""
    text = re.sub(r"(https?://[^\s?]{1,300})\?\S+", r"\1", redact_text(text))
    return re.sub(r"[A-Za-z0-9+/]{60,}=*", "…", text)


def _replacement(run: re.Match[str]) -> str:
    # Rules, paths and lists of hashes have the same alphabet, but no capitals.
    return run[0] if run[0] == run[0].lower() else base64_placeholder(len(run[0]))


def _redacted(value: Any, parents: frozenset[int], is_payload: bool) -> Any:
    if value is None or isinstance(value, int | float | Enum | type):
        return value
    if isinstance(value, str):
        return _redacted_string(value, parents, is_payload)
    if isinstance(value, bytes | bytearray | memoryview):
        return f"Bytes ({len(value)})"
    if isinstance(value, Payload):
        return base64_placeholder(value.base64_size)
    if id(value) in parents:
        return "(circular reference)"
    parents |= {id(value)}
    if isinstance(value, Mapping):
        typed = not _TYPE_KEYS.isdisjoint(value) or value.get("type") in ("blob", "input_audio")
        keys = _PAYLOAD_KEYS | _PAYLOAD_KEYS_BESIDE_TYPE if typed else _PAYLOAD_KEYS
        cleaned = {key: _redacted(item, parents, key in keys) for key, item in value.items()}
        if value.get("type") == "text" and "media_type" in value and "data" in value:
            cleaned["data"] = f"Text ({len(value['data'])} characters)"  # Anthropic's text file
        return cleaned
    if isinstance(value, list | tuple | set | frozenset):
        items = [_redacted(item, parents, is_payload) for item in value]
        return tuple(items) if isinstance(value, tuple) else items
    if hasattr(value, "to_trace_dict"):
        return value.to_trace_dict()
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return _redacted(fields, parents, False)
    if hasattr(value, "model_dump"):
        return _redacted(value.model_dump(), parents, False)
    shown = repr(value)
    return value if (clean := redact_text(shown)) == shown else clean


def _redacted_string(text: str, parents: frozenset[int], is_payload: bool) -> str:
    if is_payload and _is_base64(text):
        return base64_placeholder(len(text))
    if text.startswith(("{", "[")):  # span attributes and tool arguments are JSON in a string
        import orjson

        try:
            parsed = orjson.loads(text)
        except orjson.JSONDecodeError:
            return redact_text(text)
        cleaned = _redacted(parsed, parents, False)
        return text if cleaned == parsed else orjson.dumps(cleaned).decode()
    return redact_text(text)


def _is_base64(text: str) -> bool:
    start = text[:1024].replace("-", "+").replace("_", "/")
    try:
        pybase64.b64decode(start, validate=True)
    except ValueError:
        return False
    return start != start.lower()  # or any word of four letters would count
