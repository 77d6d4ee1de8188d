"""The turns of `ask` and `chat`: sending, printing, noting losses and saving."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from ..batch.answering import AnswerReader
from ..client import Client
from ..document import markers
from ..errors import InvalidInputError, listed, shown
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..providers import provider_of
from . import terminal
from .settings import client_of, params_of

if TYPE_CHECKING:
    from ..store import Store


@contextmanager
def opened(arguments: Namespace) -> Iterator[Conversation]:
    with ExitStack() as cleanup:
        store = None
        if arguments.chat:
            from ..store import Store

            store = cleanup.enter_context(Store(arguments.store))
        client = cleanup.enter_context(client_of(arguments, store))
        if arguments.upload and not store:  # no later command could use them
            cleanup.callback(client.delete_uploads)
        yield Conversation(arguments, client, store)


class Conversation:
    def __init__(self, arguments: Namespace, client: Client, store: Store | None) -> None:
        self._arguments, self._client, self._store = arguments, client, store
        self._params = params_of(arguments)
        self._reader = AnswerReader(self._params["schema"])
        self._has_started = False
        self.history = store.load(arguments.chat) if store and arguments.chat in store else []
        if self.history and arguments.in_parts:
            raise InvalidInputError(
                f"--in-parts can start a conversation, but not continue {shown(arguments.chat)}: "
                "the parts would be read without it. Give -c a new name."
            )

    def ask(self, files: list[FileContent], question: str) -> None:
        """Print the reply. A turn that fails leaves no trace in the history or the store."""
        client, system = self._client, self._arguments.system
        new = [ChatMessage.from_user(content_parts=[*files, question])]
        if system and system not in (m.text for m in self.history if m.is_from("system")):
            new.insert(0, ChatMessage.from_system(system))
        if provider_of(client.model)[0].is_embedded and not self._has_started:
            terminal.note(f"Running {client.model} on this machine …")
        self._has_started = True
        if self._arguments.in_parts and not self.history:
            reply = client.ask_in_parts(files, question, system=system, **self._params)
            terminal.write(reply.text.removesuffix("\n") + "\n" if reply.text else "")
        else:
            reply = self._streamed(self.history + new)
        self._note_losses(reply)
        self._reader.answer(reply)  # a reply that is cut off or refused is an error
        if notes := reply.meta.get("notes"):
            terminal.note(f"Read in {len(notes)} parts.")
            new[-1], reply = _without_files(files, question, reply)
            if self._store or self._arguments.command == "chat":
                terminal.note(
                    "The conversation keeps the question and the answer, but not the files."
                )
        if self._store:
            self._store.append(self._arguments.chat, [*new, reply])
        self.history += [*new, reply]

    def _streamed(self, messages: list[ChatMessage]) -> ChatMessage:
        last = "\n"
        with self._client.stream(messages, **self._params) as stream:
            try:
                for last in stream:
                    terminal.write(last.removesuffix("\r"))  # its "\n" is in the next piece
            finally:
                terminal.write("" if last.endswith("\n") else "\n")
        return stream.reply

    def _note_losses(self, reply: ChatMessage) -> None:
        """Each once. An earlier file can lose more with another model, or as the history grows."""
        known = _losses(self.history[-1]) if self.history else []
        for message, name, lost in _losses(reply):
            if (message, name, lost) not in known:
                terminal.note_losses(name, lost)


def _losses(reply: ChatMessage) -> list[tuple[int, str, list[str]]]:
    return [(d["message"], d["name"], d["lost"]) for d in reply.meta.get("report") or ()]


def _without_files(
    files: list[FileContent], question: str, reply: ChatMessage
) -> tuple[ChatMessage, ChatMessage]:
    """An exchange that can be continued, which it could not be with files that do not fit."""
    names = listed([markers.quoted(file.filename or "a file") for file in files])
    asked = f"[Read in parts for this question, and no longer attached: {names}]\n{question}"
    # The reply's reasoning is bound to the request that it answered.
    return ChatMessage.from_user(asked), ChatMessage.from_assistant(reply.text, meta=reply.meta)
