"""Placeholders for payloads, in any value that is about to be logged or traced."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from typing import Any

from ..data.payload import Payload

# Either alphabet, also as a URL or a form escapes it, and as some JSON writers do the slash.
_ESCAPED = r"\\/|%(?:25)?2[BFbf]"
_DIGIT = rf"(?:[A-Za-z0-9+/_-]|{_ESCAPED})"
_REST = rf"(?:[A-Za-z0-9+/_-]++|{_ESCAPED})*+(?:=|%(?:25)?3[Dd])*"
# A line break, also as JSON, `repr` and a URL write it.
_BREAK = r"(?:(?:\r?\n|(?:\\r)?\\n|(?:%0[Dd])?%0[Aa]) *+)"
_LONG_BASE64 = 256
_DEEPEST = 100
_DATA_URL = re.compile(
    r"(?i)(data(?::|%3A)[^\s,\"']{0,200}(?:;|%3B)base64(?:,|%2C))"
    rf"((?:{_DIGIT}{{60,120}}+{_BREAK})*+{_REST})"
)
_BARE_BASE64 = re.compile(
    rf"(?<![A-Za-z0-9+/_-])(?<!%(?=2[BFbf]))"
    rf"(?:(?:{_DIGIT}{{60,120}}+{_BREAK}){{4,}}+|(?={_DIGIT}{{{_LONG_BASE64}}})){_REST}"
)
_BYTES_LITERAL = re.compile(r"""\bb(?:'(?:[^'\\\n]|\\.){64,}+'?|"(?:[^"\\\n]|\\.){64,}+"?)""")
# On a line of its own, also inside a quoted string.
_FILE_MARKER = re.compile(
    r"""<(?:(?<=^<)|(?<=[\n"']<)|(?<=\\n<))(?P<end>/?)(?P<tag>file(?:-[0-9a-f]{16})?)"""
    r"""(?P<name> name=\\?"[^"\n]*")?>(?:\n|\\n|$|(?=["']))"""
)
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

    Payloads are bytes, files, images, data URLs, base64 and the text of a converted file, also
    inside JSON strings. Base64 under 256 characters is replaced only where an API keeps a file.
    Dataclasses and pydantic models become dicts. Other text is kept.
    """
    return _Redactor().value(value, frozenset(), is_payload=False)


def redact_text(text: str) -> str:
    """Text without the data URLs, long base64 and long bytes literals in it."""
    if "base64" in text:
        text = _DATA_URL.sub(lambda url: url[1] + base64_placeholder(len(url[2])), text)
    if len(text) > 64:
        text = _BYTES_LITERAL.sub(lambda literal: f"Bytes ({len(literal[0])} characters)", text)
        text = _BARE_BASE64.sub(_replacement, text)
    return text


def redact_message(text: str) -> str:
    """`redact_text` for a server's error, which may quote a piece of a file or a signed URL."""

    def cut(run: re.Match[str]) -> str:
        is_name = re.search("[_-]", run[0]) and sum(map(str.isupper, run[0])) < len(run[0]) / 8
        return run[0] if is_name else "…"  # the ids of models are as long, with few capitals

    text = re.sub(r"://(?:[^\s/]*@)?([^\s?;#]*)\S*", r"://\1", redact_text(text))
    return re.sub(rf"{_DIGIT}{{60}}{_REST}", cut, text)


def _replacement(run: re.Match[str]) -> str:
    # Rules, paths and lists of hashes have the same alphabet, but no capitals.
    return run[0] if run[0] == run[0].lower() else base64_placeholder(len(run[0]))


class _Redactor:
    """One walk over a value. A converted file may span several strings, with images between."""

    def __init__(self) -> None:
        self._open_file: str | None = None
        """The tag of the converted file that has begun and not yet ended."""
        self._depth = 0

    def value(self, value: Any, parents: frozenset[int], is_payload: bool = False) -> Any:
        if value is None or isinstance(value, int | float | Enum | type):
            return value
        if isinstance(value, str):
            return self._string(value, parents, is_payload)
        if isinstance(value, bytes | bytearray | memoryview):
            return f"Bytes ({len(value)})"
        if isinstance(value, Payload):
            return base64_placeholder(value.base64_size)
        if id(value) in parents:
            return "(circular reference)"
        if len(parents) > _DEEPEST:
            return "(nested too deeply)"
        parents |= {id(value)}
        if isinstance(value, Mapping):
            return self._mapping(value, parents)
        if isinstance(value, list | tuple | set | frozenset):
            items = [self.value(item, parents, is_payload) for item in value]
            return tuple(items) if isinstance(value, tuple) else items
        if hasattr(value, "to_trace_dict"):
            return value.to_trace_dict()
        if dataclasses.is_dataclass(value):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return self._mapping(fields, parents)
        if hasattr(value, "model_dump"):
            return self.value(value.model_dump(), parents)
        shown = repr(value)
        return value if (clean := redact_text(shown)) == shown else clean

    def _mapping(self, value: Mapping[Any, Any], parents: frozenset[int]) -> dict[Any, Any]:
        typed = not _TYPE_KEYS.isdisjoint(value) or value.get("type") in ("blob", "input_audio")
        keys = _PAYLOAD_KEYS | _PAYLOAD_KEYS_BESIDE_TYPE if typed else _PAYLOAD_KEYS
        cleaned = {
            redact_text(key) if isinstance(key, str) else key: self.value(
                item, parents, key in keys
            )
            for key, item in value.items()
        }
        match value:  # text files, as Anthropic and Bedrock take them
            case {"type": "text", "media_type": _, "data": str(text)}:
                cleaned["data"] = _text_placeholder(text)
            case {"format": _, "source": {"text": str(text)}}:
                cleaned["source"] = {"text": _text_placeholder(text)}
        return cleaned

    def _string(self, text: str, parents: frozenset[int], is_payload: bool) -> str:
        if is_payload and _is_base64(text):
            return base64_placeholder(len(text))
        if text.startswith(("{", "[")):  # span attributes and tool arguments are JSON in a string
            import orjson

            with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
                cleaned = self.value(parsed := orjson.loads(text), parents)
                return text if cleaned == parsed else orjson.dumps(cleaned).decode()
        return redact_text("".join(self._without_files(text)))

    def _without_files(self, text: str) -> Iterator[str]:
        # Between a file's images stand names of types and the like, which are one word each.
        if self._open_file and not re.search(r"\s|</file", text):
            yield text
            return
        at = 0
        for marker in _FILE_MARKER.finditer(text):
            if self._open_file == marker["tag"]:  # an archive's members have its own markers
                self._depth += -1 if marker["end"] else 1
                if not self._depth:
                    yield _text_placeholder(text[at : marker.start()])
                    self._open_file, at = None, marker.start()
            elif not (self._open_file or marker["end"]) and _opens_a_file(marker, text):
                yield text[at : marker.end()]
                self._open_file, self._depth, at = marker["tag"], 1, marker.end()
        yield _text_placeholder(text[at:]) if self._open_file and text[at:] else text[at:]


def _opens_a_file(marker: re.Match[str], text: str) -> bool:
    """A bare `<file>` is ours only if its end follows, or a picture."""
    return bool(marker["name"]) or text.endswith("]") or text.rfind("</file") > marker.end()


def _text_placeholder(text: str) -> str:
    return f"Text ({len(text)} characters)"


def _is_base64(text: str) -> bool:
    run, start = re.match(_REST, text), text[:1024]
    # Padding may be missing, but not from so short a text that it could as well be a word.
    is_whole = len(text) % 4 == 0 or len(text) > 16
    return bool(run and run.end() >= len(start)) and is_whole and start != start.lower()
