"""Taking out of a server's words whatever they repeat of the request, however it is escaped."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ..cancelling import stop_if_cancelled
from ..data.payload import SLICE_BYTES, Payload
from ..fit import Media, TurnText, content_of
from ..messages.parts import ReasoningContent, ToolCall
from ..request import FittedRequest
from ..telemetry.redaction import redact_message
from ..wire.body import leaves

_LONGEST_READ = 100_000
_LONGEST_SHOWN = 500
_SLICE = 32_000
_SHORT_REQUEST = 100_000
_TELLING_LETTERS = 12
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W_]")  # many scripts put no spaces between words
_NO_PLAIN_WORD = re.compile(r"(?<![A-Za-z0-9])(?![A-Z]?[a-z]+(?![A-Za-z0-9]))[A-Za-z0-9]{8,}")
_QUOTED = re.compile(r"""(?<!\w)(["'`]).*?(?:\1(?!\w)|$)""")
_BYTE_ESCAPES = re.compile(r"(?:\\{1,8}(?:x[0-9a-fA-F]{2}|[0-3][0-7]{2}))+")
_ESCAPE = re.compile(r"\\+(?:u([0-9a-fA-F]{4})|U(000[0-9a-fA-F]{5})|([nrtfb]))?")


def without_secrets(said: str, secrets: Iterable[str] = ()) -> str:
    """One short, unescaped line with no secret or piece of one, signed URL or long base64."""
    said = _unescaped(redact_message(said[:_LONGEST_READ]))
    hidden = sorted({_unescaped(secret) for secret in secrets}, key=len, reverse=True)
    for secret in hidden:
        said = said.replace(secret, "***") if len(secret) > 3 else said
    for run in set(_NO_PLAIN_WORD.findall(said)):
        said = said.replace(run, "***") if any(run in secret for secret in hidden) else said
    return " ".join(redact_message(said).split())[:_LONGEST_SHOWN]


def without_echoes(said: str, request: FittedRequest) -> str:
    """`said`, which `without_secrets` gave, with an ellipsis for what it shares with the request.

    Any two texts share words. So a word goes only as one of a run or of a whole line, or where it
    is quoted, long or has digits.
    """
    words = list(_WORD.finditer(said))
    spelled = [word[0] for word in words]
    texts, payloads = _sent(request)
    is_short = sum(map(len, texts)) < _SHORT_REQUEST
    length = 3 if is_short else 4
    quoted = {at for quote in _QUOTED.finditer(said) for at in range(*quote.span())}
    long = {word for word in spelled if len(word) >= _TELLING_LETTERS}
    runs, singles = set(_runs(spelled, length)), set(spelled)
    shared_runs: set[tuple[str, ...]] = set()
    shared_words: set[str] = set()
    for text in texts:
        for start in range(0, len(text), _SLICE):
            stop_if_cancelled()
            piece = _unescaped(text[start : start + _SLICE + _LONGEST_SHOWN])
            sent = _WORD.findall(piece)
            shared_runs |= runs.intersection(_runs(sent, length))
            shared_words |= singles.intersection(sent) | {word for word in long if word in piece}
            lines = piece.splitlines() if is_short else ()
            shared_runs |= {tuple(_WORD.findall(line)) for line in lines if len(line) > 3}
    for payload in payloads if long else ():
        for base64 in payload.base64_slices(SLICE_BYTES):
            shared_words |= {word for word in long if word.encode() in base64}

    echoed: set[int] = set()
    for at, word in enumerate(words):
        for end in range(at + 1, min(at + length, len(words)) + 1):
            if tuple(spelled[at:end]) in shared_runs:
                echoed.update(range(at, end))
        is_code = len(word[0]) > 3 and not word[0].isalpha()
        if word[0] in shared_words and (is_code or word[0] in long or word.start() in quoted):
            echoed.add(at)
    for at in sorted(echoed, reverse=True):
        end = words[at + 1].start() if at + 1 in echoed else words[at].end()
        said = said[: words[at].start()] + ("" if at + 1 in echoed else "…") + said[end:]
    # A quotation is often cut short in the middle of a word.
    return re.sub(r"…\W{0,2}\w+(\.\.\.\w*|$)|\.\.\.\w+\W{1,2}…", "…", said)


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def _sent(request: FittedRequest) -> tuple[list[str], list[Payload]]:
    """What the user gave, without the API's own vocabulary, which an error needs."""
    prose = (leaf for leaf in leaves(request.tree) if isinstance(leaf, str) and " " in leaf)
    given: list[object] = [*prose]
    payloads = []
    for part in content_of(request.turns):
        if isinstance(part, TurnText):
            given.append(part.text)
        elif isinstance(part, Media):
            payloads.append(part.payload)
            if part.file_id:  # an upload sends raw bytes
                given.append(part.payload.head(_SLICE).decode(errors="replace"))
        elif isinstance(part, ToolCall):
            given += leaves(part.arguments)
        elif isinstance(part, ReasoningContent):
            given.append(part.reasoning_text)
    return [str(text) for text in {id(text): text for text in given}.values()], payloads


def _unescaped(text: str) -> str:
    """Without the escapes of JSON, Python, protobuf, URLs and HTML, also one inside another."""
    for _ in range(3):
        text = _ESCAPE.sub(_character, _BYTE_ESCAPES.sub(_characters, html.unescape(unquote(text))))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else " " if escape[3] else ""


def _characters(escapes: re.Match[str]) -> str:
    codes = filter(None, escapes[0].split("\\"))
    data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")
