"""`filecontent ask`."""

from __future__ import annotations

import glob
import os
import re
from argparse import Namespace
from contextlib import ExitStack
from typing import Any

from ..batch.answers import AnswerReader
from ..client import Client
from ..content import FileContent
from ..document import markers
from ..errors import InvalidInputError, listed, shown
from ..media_types import from_name
from ..message import ChatMessage
from ..providers import provider_of
from ..sources import may_hold_a_secret, without_secrets
from . import terminal
from .loading import find_all, load_each, offering_exclusion
from .sending import client_of, params_of


def run(arguments: Namespace) -> int:
    question = arguments.question
    if not question.strip() or _is_source(question):
        given = shown(without_secrets(question))
        raise InvalidInputError(f"The last argument must be the question, in quotes, not {given}.")
    params = params_of(arguments)
    reader = AnswerReader(params["schema"])
    with ExitStack() as cleanup:
        store, earlier = None, []
        if arguments.chat:
            from ..store import Store

            store = cleanup.enter_context(Store(arguments.store))
            earlier = store.load(arguments.chat) if arguments.chat in store else []
        if earlier and arguments.in_parts:
            raise InvalidInputError(
                f"--in-parts can start a conversation, but not continue {shown(arguments.chat)}: "
                "the parts would be read without it. Give -c a new name."
            )
        client = cleanup.enter_context(client_of(arguments, store))
        if arguments.upload and not store:  # no later turn could use them
            cleanup.callback(client.delete_uploads)
        sources = find_all(arguments)
        cleanup.enter_context(offering_exclusion(sources))
        files = load_each(sources, arguments)
        new = [ChatMessage.from_user(content_parts=[*files, question])]
        standing = [message.text for message in earlier if message.is_from("system")]
        if arguments.system and arguments.system not in standing:
            new.insert(0, ChatMessage.from_system(arguments.system))
        if provider_of(client.model)[0].is_embedded:
            terminal.note(f"Running {client.model} on this machine …")
        if arguments.in_parts:
            reply = client.ask_in_parts(files, question, system=arguments.system, **params)
            terminal.write(reply.text.removesuffix("\n") + "\n" if reply.text else "")
        else:
            reply = _streamed(client, earlier + new, **params)
        for delivery in reply.meta["report"]:
            if delivery["message"] >= len(earlier):
                terminal.note_losses(delivery["name"], delivery["lost"])
        reader.answer(reply)  # a reply that is cut off or refused is an error, and is not saved
        if notes := reply.meta.get("notes"):
            terminal.note(f"Read in {len(notes)} parts.")
        if store and notes:
            new[-1], reply = _without_files(files, question, reply)
            terminal.note("The conversation keeps the question and the answer, but not the files.")
        if store:
            store.append(arguments.chat, [*new, reply])
    return 0


def _without_files(
    files: list[FileContent], question: str, reply: ChatMessage
) -> tuple[ChatMessage, ChatMessage]:
    """An exchange that can be continued, which it could not be with files that do not fit."""
    names = listed([markers.quoted(file.filename or "a file") for file in files])
    asked = f"[Read in parts for this question, and no longer attached: {names}]\n{question}"
    # The reply's reasoning is bound to the request that it answered.
    return ChatMessage.from_user(asked), ChatMessage.from_assistant(reply.text, meta=reply.meta)


def _is_source(text: str) -> bool:
    if len(text.split()) == 1:
        looks_so = (
            text == "-"
            or _is_folder_or_glob(text)
            or may_hold_a_secret(text)
            or from_name(text) is not None
        )
    else:  # a signed URL may have spaces in it
        looks_so = bool(re.match(r"\s*(?:\w+:)?/*[^\s/]*[.:][^\s/]+/[^?]*\?[^\s=]+=", text))
        looks_so |= bool(re.match(r"\s*\w+://(?:[^/]*@|[^?]*\?[^\s=]+=)", text))
    return looks_so or os.path.isfile(text)


def _is_folder_or_glob(word: str) -> bool:
    """A bare word, such as "test", may be a question even if a folder is called so."""
    return ("*" in word and any(glob.iglob(word))) or (os.path.isdir(word) and not word.isalpha())


def _streamed(client: Client, messages: list[ChatMessage], **params: Any) -> ChatMessage:
    last = "\n"
    with client.stream(messages, **params) as stream:
        try:
            for last in stream:
                terminal.write(last.removesuffix("\r"))  # its "\n" is in the next piece
        finally:
            terminal.write("" if last.endswith("\n") else "\n")
    return stream.reply
