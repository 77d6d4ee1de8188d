"""The reasoning that imitations of Chat Completions add to a reply, and want to be given back.

Each refuses or misreads another's, so it goes back in the field it came in, and only to the
family of models that wrote it.
"""

from __future__ import annotations

import re
from typing import Any

from ..messages.parts import ReasoningContent
from .base import Json, present
from .draft import Draft

FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
_STREAMED_IN_PIECES = {"reasoning.text": "text", "reasoning.summary": "summary"}


def read(message: Json, draft: Draft) -> None:
    for field in ("reasoning_content", "reasoning"):
        if text := message.get(field):
            draft.thoughts[0].text.append(text)
            _kept(draft)["field"] = field
            break
    for detail in message.get("reasoning_details") or ():
        _add_detail(_kept(draft).setdefault("details", []), detail)
    if signature := signature_in(message):
        draft.thoughts[0].extra |= signature


def _kept(draft: Draft) -> Json:
    kept: Json = draft.thoughts[0].extra.setdefault("chat", {"model": draft.meta.get("model")})
    return kept


def _add_detail(details: list[Json], piece: Json) -> None:
    """A signature covers a block's whole text, so the pieces of a stream are joined again."""
    last = details[-1] if details else {}
    key = _STREAMED_IN_PIECES.get(piece["type"])
    is_same_block = all(last.get(name) == piece.get(name) for name in ("type", "index"))
    if key and is_same_block and not last.get("signature"):
        text = (last.get(key) or "") + (piece.get(key) or "")
        last |= {name: value for name, value in piece.items() if value} | {key: text}
    else:
        details.append(dict(piece))


def signature_in(holder: Json) -> Json:
    """Gemini's, from a message or a call, under the name that its own API's replies use."""
    google = (holder.get("extra_content") or {}).get("google") or {}
    return present(thought_signature=google.get("thought_signature"))


def replayed(parts: list[Any], model: str) -> Json:
    """The fields to add to an assistant's message."""
    fields: Json = {}
    for part in parts:
        if not isinstance(part, ReasoningContent):
            continue
        fields |= signed(part.extra, model)
        kept = part.extra.get("chat")
        if kept and _are_related(kept.get("model"), model):
            if "details" in kept:
                fields["reasoning_details"] = kept["details"]
            elif kept.get("field") in FIELDS:
                fields[kept["field"]] = part.reasoning_text
    return fields


def signed(extra: Json | None, model: str) -> Json:
    signature = (extra or {}).get("thought_signature")
    if signature and "gemini" in model.lower():
        return {"extra_content": {"google": {"thought_signature": signature}}}
    return {}


def _are_related(author: str | None, model: str) -> bool:
    """By the first word, since a reply names the version that an alias stood for."""
    if not author or model.startswith(("openrouter/", "@preset/")):  # these stand for any model
        return True
    return re.findall("[a-z]+", author.lower())[:1] == re.findall("[a-z]+", model.lower())[:1]
