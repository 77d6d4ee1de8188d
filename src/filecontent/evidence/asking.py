"""What `cite=True` adds to a request."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..answers import json_schema_of
from ..messages.chat_message import ChatMessage, ChatRole
from ..messages.parts import TextContent
from . import fields, prose


def asking(
    messages: Sequence[ChatMessage], params: Mapping[str, Any]
) -> tuple[list[ChatMessage], dict[str, Any]]:
    """The messages and the params of an ordinary request that asks for quotes."""
    sent = {key: value for key, value in params.items() if key != "cite"}
    if sent.get("schema") is None:
        asked, instruction = list(map(_with_its_list, messages)), prose.INSTRUCTION
    else:
        asked, instruction = list(messages), fields.INSTRUCTION
        sent["schema"] = fields.with_quotes(json_schema_of(sent["schema"]))
    for at in reversed(range(len(asked))):  # small models heed best what comes last
        if asked[at].role is ChatRole.USER:
            if any(map(str.strip, asked[at].texts)) or any(True for _ in asked[at].attachments()):
                asked[at] = _with_text(asked[at], instruction)  # a blank one is still refused
            return asked, sent
    return [*asked, ChatMessage.from_user(instruction)], sent


def _with_its_list(message: ChatMessage) -> ChatMessage:
    """A model that saw its earlier marks without a list would give none this time."""
    listed = message.meta.get("evidence") if message.role is ChatRole.ASSISTANT else None
    quotes = [
        (one["number"], one["quote"])
        for one in (listed if isinstance(listed, list) else ())
        if isinstance(one, dict) and "number" in one and one.get("status") != "missing"
    ]
    return _with_text(message, prose.listed(quotes)) if quotes else message


def _with_text(message: ChatMessage, text: str) -> ChatMessage:
    parts = [*message.parts, TextContent(text)]
    return ChatMessage(message.role, parts, message.name, message.meta)
