"""Giving Claude its own replies back: in their order, and with only the thinking that holds.

Newer models reject a thinking block unless the system prompt, the tools and all messages before
it are as they were. So reasoning keeps a fingerprint of those, and is left out once that differs.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..fit import Turn, TurnText
from ..messages.parts import ReasoningContent, ToolCall
from .body import Base64, JoinedText, dumps

Json = dict[str, Any]

PREFIX = "prefix"
"""The key of the fingerprint in a reasoning's `extra`."""
ORDER = "order"
"""The key in a reply's `meta` of its blocks' order, if its parts alone do not tell it."""
_WITHOUT_THINKING = "_without_thinking"


class Thinking(dict[str, Any]):
    """A block of signed reasoning, which knows the fingerprint of what it followed."""

    def __init__(self, block: Json, part: ReasoningContent) -> None:
        super().__init__(block)
        self.prefix: str | None = part.extra.get(PREFIX)


class _Prefix:
    def __init__(self, body: Json) -> None:
        import hashlib

        self._hash = hashlib.sha256()
        self.add([body.get("system"), body.get("tools"), body.get("toolConfig", {}).get("tools")])

    def add(self, tree: Any) -> None:
        """Cache marks may move, and the order of keys means nothing."""
        if isinstance(tree, Mapping):
            for key in sorted(tree.keys() - {"cache_control", "cachePoint"}, key=str):
                self.add(key)
                self.add(tree[key])
        elif isinstance(tree, list | tuple):
            for item in tree:
                self.add(item)
        elif isinstance(tree, Base64):
            self.add(tree.payload.sha256)
        else:
            for piece in tree if isinstance(tree, JoinedText) else [tree]:
                self._hash.update(dumps(piece))

    def fingerprint(self) -> str:
        return self._hash.hexdigest()[:16]


def fingerprint(body: Json) -> str:
    """Of all that comes before the assistant's turn which this request asks for or resumes."""
    prefix, messages = _Prefix(body), body["messages"]
    prefix.add(messages[:-1] if messages[-1]["role"] == "assistant" else messages)
    return prefix.fingerprint()


def drop_stale_thinking(body: Json, is_bound: bool, params: Mapping[str, Any]) -> None:
    """Thinking without a fingerprint stays, until the server says that it must go."""
    drops_all = params.get(_WITHOUT_THINKING)
    if not (is_bound or drops_all):
        return
    if not any(isinstance(b, Thinking) for m in body["messages"] for b in m["content"]):
        return
    prefix = _Prefix(body)
    kept: list[Json] = []
    hashed = 0
    for message in body["messages"]:
        blocks = message["content"]
        if any(isinstance(block, Thinking) for block in blocks):
            prefix.add(kept[hashed:])
            hashed = len(kept)
            valid = () if drops_all else (None, prefix.fingerprint())
            blocks = [b for b in blocks if not isinstance(b, Thinking) or b.prefix in valid]
        if kept and kept[-1]["role"] == message["role"]:  # the turn between was only thinking
            kept[-1]["content"] += blocks
            prefix, hashed = _Prefix(body), 0
        elif blocks:
            kept.append(message | {"content": blocks})
    body["messages"] = kept


def without_thinking(said: str, params: Mapping[str, Any]) -> Json | None:
    """The parameters for another try, if the server has rejected a thinking block."""
    signs = ("bound to a different conversation", "invalid `signature`", "cannot be modified")
    is_rejected = "thinking" in said and any(sign in said for sign in signs)
    if is_rejected and not params.get(_WITHOUT_THINKING):
        return {**params, _WITHOUT_THINKING: True}
    return None


def in_order(turn: Turn) -> list[Any]:
    """A turn's parts as the model gave them, with the blocks of the server's tools as dicts.

    A reply that has been edited no longer agrees with its order, and goes as it is.
    """
    order = turn.meta and turn.meta.get(ORDER)
    if not (isinstance(order, list) and all(isinstance(step, dict) for step in order)):
        return turn.parts
    text = "".join(part.text for part in turn.parts if isinstance(part, TurnText))
    waiting: dict[str, list[Any]] = {
        "reasoning": [part for part in turn.parts if isinstance(part, ReasoningContent)],
        "tool_call": [part for part in turn.parts if isinstance(part, ToolCall)],
    }
    parts: list[Any] = []
    at = 0
    for step in order:
        kind = step.get("kind")
        if kind == "text":
            piece, at = text[at : at + step["length"]], at + step["length"]
            if piece.strip():
                parts.append(TurnText(piece))
            elif parts and isinstance(parts[-1], TurnText):  # a blank block is rejected
                parts[-1] = TurnText(parts[-1].text + piece)
        elif kind == "server":
            parts.append(dict(step["block"]))
        elif waiting.get(kind):
            parts.append(waiting[kind].pop(0))
        else:
            return turn.parts
    is_whole = (at == len(text) or not text) and not any(waiting.values())
    return parts if is_whole else turn.parts
