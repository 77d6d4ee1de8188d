"""`filecontent ask`."""

from __future__ import annotations

import os
from argparse import Namespace
from contextlib import ExitStack

from ..batch.answers import AnswerReader
from ..client import Client
from ..errors import InvalidInputError, shown
from ..message import ChatMessage
from . import terminal
from .loading import load_all
from .sending import client_of, schema_of


def run(arguments: Namespace) -> int:
    question = arguments.question
    if not question.strip() or question == "-" or os.path.isfile(question):
        raise InvalidInputError(f"The last argument must be the question, not {shown(question)}.")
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
        if arguments.system:
            new.insert(0, ChatMessage.from_system(arguments.system))
        reply = _streamed(client, earlier + new, schema=schema, max_tokens=arguments.max_tokens)
        for delivery in reply.meta["report"]:
            if delivery["lost"] and delivery["message"] >= len(earlier):
                terminal.note(
                    f"note: of {shown(delivery['name'])}, lost: {'; '.join(delivery['lost'])}"
                )
        reader.answer(reply)  # a reply that is cut off or refused is an error, and is not saved
        if store:
            store.append(arguments.chat, [*new, reply])
    return 0


def _streamed(client: Client, messages: list[ChatMessage], **params: object) -> ChatMessage:
    if client.model.startswith("local/"):
        terminal.note(f"Running {client.model} on this machine …")
    last = "\n"
    with client.stream(messages, **params) as stream:
        try:
            for last in stream:
                terminal.write(last)
        finally:
            terminal.write("" if last.endswith("\n") else "\n")
    return stream.reply
