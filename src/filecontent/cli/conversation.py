"""The turns of `ask` and `chat`: sending, printing, noting losses and saving."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from ..batch.answering import AnswerReader
from ..client import Client
from ..document import markers
from ..errors import InvalidInputError, LimitError, listed, shown
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..providers import provider_of
from . import terminal
from .arguments import MAX_STEPS
from .evidence import print_sources
from .settings import client_of, params_of

if TYPE_CHECKING:
    from ..store import Store
    from .exploring import Explored

_MANY_REQUESTS = 20
_SOURCES = "explored_sources"
"""The key, in a question's meta, of where the files are that were explored for it."""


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


def explored_in(history: list[ChatMessage], arguments: Namespace) -> Explored | None:
    """None unless --explore is given, now or earlier in this conversation."""
    saved = next((m.meta[_SOURCES] for m in reversed(history) if _SOURCES in m.meta), None)
    if arguments.explore or saved:
        from .exploring import Explored

        return Explored(arguments, saved or [])
    if arguments.max_steps or arguments.max_total_tokens:
        raise InvalidInputError("--max-steps and --max-total-tokens are limits of --explore.")
    return None


def check_continuable(history: list[ChatMessage], arguments: Namespace) -> None:
    if history and arguments.in_parts:
        raise InvalidInputError(
            f"--in-parts can start a conversation, but not continue {shown(arguments.chat)}: "
            "the parts would be read without it. Give -c a new name."
        )


def new_messages(
    history: list[ChatMessage], system: str | None, files: list[FileContent], question: str
) -> list[ChatMessage]:
    new = [ChatMessage.from_user(content_parts=[*files, question])]
    if system and system not in (m.text for m in history if m.is_from("system")):
        new.insert(0, ChatMessage.from_system(system))
    return new


class Conversation:
    def __init__(self, arguments: Namespace, client: Client, store: Store | None) -> None:
        self._arguments, self._client, self._store = arguments, client, store
        self._params = params_of(arguments)
        self._reader = AnswerReader(self._params["schema"])
        self._has_started = False
        self.history = store.load(arguments.chat) if store and arguments.chat in store else []
        check_continuable(self.history, arguments)
        self.explored = explored_in(self.history, arguments)
        """If there is one, files are added to it, and not given to `ask`."""

    def ask(self, files: list[FileContent], question: str) -> None:
        """Print the reply. A turn that fails leaves no trace in the history or the store."""
        client = self._client
        new = new_messages(self.history, self._arguments.system, files, question)
        explored = self.explored if self.explored and self.explored.has_any() else None
        if provider_of(client.model)[0].is_embedded and not self._has_started:
            terminal.note(f"Running {client.model} on this machine …")
        self._has_started = True
        if explored:
            _print(reply := self._exploring(explored, self.history + new[:-1], question))
            explored.note_account(reply)
        elif self._arguments.in_parts and not self.history:
            _print(reply := self._in_parts(files, question))
        else:
            reply = self._streamed(self.history + new)
        self._note_losses(reply)
        self._reader.answer(reply)  # a reply that is cut off or refused is an error
        if self._arguments.cite:
            print_sources(reply.meta.get("evidence", []), is_json=self._reader.schema is not None)
        if notes := reply.meta.get("notes"):
            terminal.note(f"Read in {len(notes)} parts.")
            new[-1], reply = _without_files(files, question, reply)
            if self._store or self._arguments.command == "chat":
                terminal.note(
                    "The conversation keeps the question and the answer, but not the files."
                )
        if explored:
            new[-1] = ChatMessage.from_user(question, meta={_SOURCES: explored.keep()})
            reply = _detached(reply)
        if self._store:
            self._store.append(self._arguments.chat, [*new, reply])
        self.history += [*new, reply]

    def _exploring(
        self, explored: Explored, history: list[ChatMessage], question: str
    ) -> ChatMessage:
        with terminal.progress_bars():  # gone before the answer, however few steps it took
            return self._client.explore(
                explored.tools(),
                question,
                history=history,
                max_steps=self._arguments.max_steps or MAX_STEPS,
                max_total_tokens=self._arguments.max_total_tokens,
                **self._params,
            )

    def _in_parts(self, files: list[FileContent], question: str) -> ChatMessage:
        system = self._arguments.system
        ask = partial(self._client.ask_in_parts, files, question, system=system, **self._params)
        if self._arguments.yes or not terminal.can_ask():
            return ask()
        try:
            return ask(max_requests=_MANY_REQUESTS)
        except LimitError as error:
            if error.limit != "max_requests":
                raise
            needed = error.needed
        if not terminal.confirms(f"Reading all of it takes about {needed:,} requests. Send them?"):
            raise InvalidInputError(
                "The parts were not sent. --explore takes a few requests, and --dry-run shows "
                "the cost."
            )
        return ask()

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


def _print(reply: ChatMessage) -> None:
    terminal.write(reply.text.removesuffix("\n") + "\n" if reply.text else "")


def _detached(reply: ChatMessage) -> ChatMessage:
    """Without its reasoning, which is bound to the request that it answered."""
    return ChatMessage.from_assistant(reply.text, meta=reply.meta)


def _losses(reply: ChatMessage) -> list[tuple[int, str, list[str]]]:
    return [(d["message"], d["name"], d["lost"]) for d in reply.meta.get("report") or ()]


def _without_files(
    files: list[FileContent], question: str, reply: ChatMessage
) -> tuple[ChatMessage, ChatMessage]:
    """An exchange that can be continued, which it could not be with files that do not fit."""
    names = listed([markers.quoted(file.filename or "a file") for file in files])
    asked = f"[Read in parts for this question, and no longer attached: {names}]\n{question}"
    return ChatMessage.from_user(asked), _detached(reply)
