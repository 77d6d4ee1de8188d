"""A conversation as JSON: Haystack's dicts, with each payload's hash in place of its base64."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any

from ..data.payload import Payload
from ..errors import InvalidInputError
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent, ImageContent
from ..messages.parts import Attachment

_BASE64_FIELDS = {"file": "base64_data", "image": "base64_image"}


def encode(messages: Sequence[ChatMessage]) -> tuple[list[Any], dict[str, Payload]]:
    """The records of the messages, and their payloads by hash."""
    payloads: dict[str, Payload] = {}

    def reference(attachment: Attachment) -> dict[str, Any]:
        payloads[attachment.sha256] = attachment.payload
        return {"sha256": attachment.sha256, **attachment.details()}

    return [message.to_dict(reference) for message in messages], payloads


def dumps(records: list[Any]) -> bytes:
    """Refuses what JSON would change, such as a tuple or a date in `meta`."""
    try:
        text = json.dumps(records, separators=(",", ":"), allow_nan=False)
        if json.loads(text) == records:
            return text.encode()
        problem = "a tuple, or a key that is not a string"
    except (TypeError, ValueError, RecursionError) as error:
        problem = str(error)
    raise InvalidInputError(
        f"A message's meta, extra or arguments hold more than JSON can keep ({problem})."
    )


def decode(
    records: list[Any], payload_of: Callable[[str, str | None], Payload]
) -> list[ChatMessage]:
    """`payload_of` is given a hash and the file's name."""
    validated: list[bool] = []

    def restore(parts: list[Any]) -> None:
        for part in parts:
            if isinstance(inner := part.get("tool_call_result", {}).get("result"), list):
                restore(inner)
            for key in _BASE64_FIELDS.keys() & part.keys():
                fields = part[key]
                fields[_BASE64_FIELDS[key]] = payload_of(
                    fields.pop("sha256"), fields.get("filename")
                )
                # Validating again could infer a type that the saved file did not have.
                validated.append(fields["validation"])
                fields["validation"] = False

    for record in records:
        restore(record["content"])
    messages = [ChatMessage.from_dict(record) for record in records]
    attachments: list[FileContent | ImageContent] = [a for m in messages for a in m.attachments()]
    for attachment, validation in zip(attachments, validated, strict=True):
        attachment.validation = validation
    return messages
