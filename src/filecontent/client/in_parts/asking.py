"""From the files to notes, from notes to fewer notes, and from those to the answer."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ...convert.loading import files_in
from ...document import markers
from ...errors import ContextLengthError, DoesNotFitError, InvalidInputError, InvalidTypeError
from ...messages.chat_message import ChatMessage
from ...messages.files import FileContent
from ...request import with_json_schema
from ..citing import Chat, against_files, cited
from ..extraction import total_usage
from . import prompts
from .notes import Model, Note, NoteTaker, span
from .planning import Planner
from .prompts import Attachment, Prompt

File = Attachment | str | os.PathLike[str]
Files = File | Sequence[File]

_SHRINKING = 0.9
"""A round of merging must leave at most this share, so that the rounds end."""
_MARKER_BYTES = 100
"""About what a note's name and markers add to it."""


async def ask_in_parts(
    model: Model,
    files: Files,
    question: str,
    system: str | None,
    concurrency: int,
    params: dict[str, Any],
    max_requests: int | None = None,
) -> ChatMessage:
    if not isinstance(question, str) or not question.strip():
        raise InvalidInputError("The question must be a text that is not blank.")
    if concurrency < 1:
        raise InvalidInputError("The concurrency must be above zero.")
    loaded = await model.runtime.work(lambda: _loaded(files))
    asked = Prompt(question, system, with_json_schema(params))
    try:
        return await model.chat(asked.about(loaded), asked.params)
    except DoesNotFitError:
        if not loaded:
            raise
    return await _from_parts(model, loaded, asked, concurrency, max_requests)


def _loaded(files: Files) -> list[Attachment]:
    is_many = isinstance(files, Iterable) and not isinstance(files, str | bytes)
    loaded: list[Attachment] = []
    for file in files if is_many else [files]:  # type: ignore[union-attr]
        if isinstance(file, Attachment):
            loaded.append(file)
        elif not isinstance(file, str | os.PathLike):
            raise InvalidTypeError(f"Expected files or paths, not {type(file).__name__}.")
        elif os.path.isfile(file):  # named as in `chat`, without its folders
            loaded.append(FileContent.from_file_path(file))
        else:
            loaded += files_in([file])
    return loaded


async def _from_parts(
    model: Model,
    files: list[Attachment],
    question: Prompt,
    concurrency: int,
    max_requests: int | None,
) -> ChatMessage:
    replies = []

    async def chat(messages: list[ChatMessage], params: dict[str, Any]) -> ChatMessage:
        replies.append(reply := await model.chat(messages, params))
        return reply

    counted, profile = model._replace(chat=chat), await model.profile()
    planner = partial(Planner, model.name, profile)
    reader = NoteTaker(counted, planner(prompts.for_reading(question, profile)), concurrency)
    notes = await reader.notes(files, "Asking about each part", max_requests)
    findings = [note for note in notes if not prompts.says_nothing(note.text)]
    answering = planner(prompts.for_answering(question, len(notes), len(findings)))
    merging = planner(prompts.for_merging(question, profile))
    last: Chat = chat
    if question.params.get("cite"):  # against the originals, since a note may be made up
        last = partial(cited, chat, check=against_files(model.runtime, files, question.params))
    answer = await _combined(counted, last, findings, answering, merging, concurrency)
    answer.meta["report"] = [delivery for note in notes for delivery in note.report]
    answer.meta["notes"] = [
        {"parts": _names(note), "text": note.text, "usage": note.usage} for note in notes
    ]
    if usage := total_usage(replies):
        answer.meta["usage"] = usage
    return answer


async def _combined(
    model: Model,
    last: Chat,
    notes: list[Note],
    answering: Planner,
    merging: Planner,
    concurrency: int,
) -> ChatMessage:
    prompt, is_shrinking = answering.prompt, True
    while True:
        files = list(map(_as_file, notes))
        is_last_chance = not (is_shrinking and notes)
        report = await model.runtime.work(partial(answering.fitting, files))
        if report or is_last_chance:
            with suppress(DoesNotFitError):
                return await last(prompt.about(files), prompt.params)
        if is_last_chance:
            raise ContextLengthError(
                f"The notes on the parts are too long for {model.name} to combine, and it does "
                "not shorten them. Ask a narrower question, or choose a larger model."
            )
        merged = await NoteTaker(model, merging, concurrency).notes(files, "Combining the answers")
        notes, is_shrinking = merged, _size(merged) <= _size(notes) * _SHRINKING


def _as_file(note: Note) -> FileContent:
    """Between a file's markers, which its text cannot imitate, a note is only its own part's."""
    text = note.text.replace("<", "&lt;") if markers.is_imitated(note.text) else note.text
    return FileContent.from_bytes(
        text.encode(errors="replace"), mime_type="text/plain", filename=span(_names(note))
    )


def _names(note: Note) -> list[str]:
    return [delivery["name"] for delivery in note.report]


def _size(notes: list[Note]) -> int:
    return sum(len(note.text.encode(errors="replace")) + _MARKER_BYTES for note in notes)
