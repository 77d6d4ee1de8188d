"""`filecontent ask`."""

from __future__ import annotations

import os
import re
from argparse import Namespace
from contextlib import ExitStack
from typing import Any

from ..batch.answers import AnswerReader
from ..client import Client
from ..errors import InvalidInputError, shown
from ..media_types import from_name
from ..message import ChatMessage
from ..providers import provider_of
from ..sources import may_hold_a_secret, without_secrets
from . import terminal
from .loading import load_all
from .sending import client_of, schema_of


def run(arguments: Namespace) -> int:
    question = arguments.question
    if not question.strip() or _is_source(question):
        given = shown(without_secrets(question))
        raise InvalidInputError(f"The last argument must be the question, in quotes, not {given}.")
    schema = schema_of(arguments)
    reader = AnswerReader(schema)
    with ExitStack() as cleanup:
        store, earlier = None, []
        if arguments.chat:
            from ..store import Store

            store = cleanup.enter_context(Store(arguments.store))
            earlier = store.load(arguments.chat) if arguments.chat in store else []
        client = cleanup.enter_context(client_of(arguments, store))
        if arguments.upload and not store:  # no later turn could use them
            cleanup.callback(client.delete_uploads)
        new = [ChatMessage.from_user(content_parts=[*load_all(arguments), question])]
        standing = [message.text for message in earlier if message.is_from("system")]
        if arguments.system and arguments.system not in standing:
            new.insert(0, ChatMessage.from_system(arguments.system))
        reply = _streamed(client, earlier + new, schema=schema, max_tokens=arguments.max_tokens)
        for delivery in reply.meta["report"]:
            if delivery["message"] >= len(earlier):
                terminal.note_losses(delivery["name"], delivery["lost"])
        reader.answer(reply)  # a reply that is cut off or refused is an error, and is not saved
        if store:
            store.append(arguments.chat, [*new, reply])
    return 0


def _is_source(text: str) -> bool:
    if len(text.split()) == 1:
        looks_so = text == "-" or may_hold_a_secret(text) or from_name(text) is not None
    else:  # a signed URL may have spaces in it
        looks_so = bool(re.match(r"\s*(?:\w+:)?/*[^\s/]*[.:][^\s/]+/[^?]*\?[^\s=]+=", text))
        looks_so |= bool(re.match(r"\s*\w+://(?:[^/]*@|[^?]*\?[^\s=]+=)", text))
    return looks_so or os.path.isfile(text)


def _streamed(client: Client, messages: list[ChatMessage], **params: Any) -> ChatMessage:
    if provider_of(client.model)[0].is_embedded:
        terminal.note(f"Running {client.model} on this machine …")
    last = "\n"
    with client.stream(messages, **params) as stream:
        try:
            for last in stream:
                terminal.write(last.removesuffix("\r"))  # its "\n" is in the next piece
        finally:
            terminal.write("" if last.endswith("\n") else "\n")
    return stream.reply
