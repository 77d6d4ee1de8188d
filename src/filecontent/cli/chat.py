"""`filecontent chat`."""

from __future__ import annotations

import re
from argparse import Namespace

from ..errors import (
    FileContentError,
    FileError,
    FileRefusedError,
    InvalidInputError,
    ProviderError,
    listed,
    shown,
)
from ..messages.files import FileContent
from . import chat_input, terminal
from .conversation import Conversation, opened
from .loading import find_all, load_each

_HELP = """\
/attach SOURCE...  add files, folders, globs or URLs to the next message; Tab completes
/detach            take them off again
/help              show this
/quit              end, as Ctrl-D does
Ctrl-C stops a reply or clears the line. A file that is dragged in is attached."""

_FAULTS_OF_CONTENT = (400, 413, 415, 422)


def run(arguments: Namespace) -> int:
    with opened(arguments) as conversation:
        chat = _Chat(arguments, conversation)
        if arguments.sources:
            chat.attach(arguments.sources, arguments.pages)
        if not chat_input.is_interactive():
            return chat.run(is_interactive=False)
        chat_input.set_up_editing()
        kept = f"Saved as {shown(arguments.chat)}" if arguments.chat else "Nothing is saved"
        if turns := sum(message.is_from("assistant") for message in conversation.history):
            kept += f", after {turns} earlier turn{'s' * (turns > 1)}"
        terminal.note(f"Talking to {arguments.model}. {kept}. /help lists the commands.")
        return chat.run(is_interactive=True)


class _Chat:
    def __init__(self, arguments: Namespace, conversation: Conversation) -> None:
        self._arguments, self._conversation = arguments, conversation
        self._waiting: list[FileContent] = []
        """The files for the next message."""

    def run(self, *, is_interactive: bool) -> int:
        """Only a script learns of failed turns from the exit status: a person has seen them."""
        has_failed = False
        while True:
            try:
                if (entry := chat_input.read_entry()).strip() in ("/quit", "/exit"):
                    break
                with terminal.progress_bars():  # so that none outlives a turn that is stopped
                    self._act_on(entry)
            except EOFError:
                if is_interactive:
                    terminal.note("")
                break
            except KeyboardInterrupt:
                if not is_interactive:
                    raise
                terminal.note("")
            except FileContentError as error:
                has_failed = True
                for line in (f"error: {error}", *getattr(error, "__notes__", ())):
                    terminal.note(line)
        if self._waiting:
            terminal.note(f"Not sent: {_names(self._waiting)}.")
        return int(has_failed and not is_interactive)

    def attach(self, sources: list[str], pages: str | None = None) -> None:
        if not sources or "-" in sources:
            raise InvalidInputError("Attach a path, a folder, a glob or a URL.")
        arguments = Namespace(**vars(self._arguments) | {"sources": sources, "pages": pages})
        if explored := self._conversation.explored:
            names = [shown(name) for name in explored.add(sources, arguments)]
            terminal.note(f"To explore from the next message on: {listed(names)}.")
            return
        files = load_each(find_all(arguments), arguments)
        self._waiting += [file for file in files if file not in self._waiting]
        terminal.note(f"Attached for the next message: {_names(self._waiting)}.")

    def _act_on(self, entry: str) -> None:
        if not entry.strip():
            return
        command, _, rest = entry.partition(" ")
        if command == "/attach":
            self.attach(chat_input.sources_in(rest))
        elif command == "/help":
            for line in _HELP.splitlines():
                terminal.note(line)
        elif command == "/detach":
            terminal.note("No new file goes with the next message.")
            self._waiting = []
            if self._conversation.explored:
                self._conversation.explored.drop_new()
        elif chat_input.is_interactive() and chat_input.is_dragged(entry):
            self.attach(chat_input.sources_in(entry))
        elif re.fullmatch(r"/[a-z]+( .*)?", entry):
            raise InvalidInputError(
                f"There is no command {command}: see /help. To send it, begin with a space."
            )
        else:
            self._send(entry)

    def _send(self, question: str) -> None:
        try:
            self._conversation.ask(self._waiting, question)
        except KeyboardInterrupt:
            terminal.note(" Stopped: this turn is not kept.")
            raise
        except FileContentError as error:
            if refused := _refused(self._waiting, error):
                self._waiting = [file for file in self._waiting if file not in refused]
                error.add_note(f"No longer attached: {_names(refused)}.")
            if self._waiting:
                error.add_note(f"Still attached: {_names(self._waiting)}.")
            raise
        self._waiting = []


def _refused(files: list[FileContent], error: FileContentError) -> list[FileContent]:
    """Those that would fail the next turn too. If the error does not say which, all."""
    if isinstance(error, FileRefusedError):
        names = error.files
    elif isinstance(error, FileError):
        names = (error.name or "",)
    elif isinstance(error, ProviderError) and error.status in _FAULTS_OF_CONTENT:
        names = ()
    else:
        return []
    return [file for file in files if file.filename in names] or files


def _names(files: list[FileContent]) -> str:
    return listed([shown(file.filename or "a file") for file in files])
