"""`filecontent ask --dry-run`."""

from __future__ import annotations

import os
from argparse import Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..batch.job import awaits_recognition, planned_parts
from ..client.in_parts import Model
from ..client.in_parts.prompts import Prompt
from ..errors import DoesNotFitError, shown
from ..evidence.asking import asking
from ..fit import Profile
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..models.prices import spent
from ..network import BlockingRuntime, finish
from ..request import FittedRequest
from . import terminal
from .arguments import MAX_STEPS
from .conversation import check_continuable, explored_in, new_messages
from .loading import load_all
from .settings import parameters, params_of, profile_of

if TYPE_CHECKING:
    from ..tools.collection import Collection


def run(arguments: Namespace) -> int:
    parameters(arguments)  # a bad one is refused before any file is read
    history = _history(arguments)
    check_continuable(history, arguments)
    if explored := explored_in(history, arguments):
        explored.add_given()
        lines = _exploring(explored.collection(), history, arguments)
    else:
        lines = _asking(load_all(arguments), history, arguments)
    terminal.write("".join(f"{terminal.one_line(line)}\n" for line in lines))
    return 0


def spelled_cost(cost: float | None, with_answers: float | None) -> str:
    if cost is None:
        return 'unknown (it takes the "cost" extra, and a model with a list price)'
    if with_answers is None:
        return f"about ${cost:,.4f}, plus the answers (--max-tokens bounds them)"
    return f"about ${cost:,.4f} for the input, and ${with_answers:,.4f} with the longest answers"


def _history(arguments: Namespace) -> list[ChatMessage]:
    if not (arguments.chat and os.path.exists(os.path.expanduser(arguments.store))):
        return []  # looking must not create a store
    from ..store import Store

    with Store(arguments.store) as store:
        return store.load(arguments.chat) if arguments.chat in store else []


def _asking(
    files: list[FileContent], history: list[ChatMessage], arguments: Namespace
) -> list[str]:
    model, profile, params = arguments.model, profile_of(arguments), params_of(arguments)
    messages = history + new_messages(history, arguments.system, files, arguments.question)
    try:
        return _whole(_planned(messages, model, profile, params), arguments)
    except DoesNotFitError:
        if not (arguments.in_parts and files):
            raise
    question = Prompt(arguments.question, arguments.system, params)
    requests = planned_parts(files, question, model, profile)
    ways = dict.fromkeys(one.sent_as for request in requests for one in request.report)
    return [
        *_labelled([f"{file.filename}: in parts" for file in files]),
        f"Requests: {len(requests):,} for the parts, as {' or '.join(ways)}; those that combine "
        "the answers are not counted",
        *_sums(requests, arguments),
    ]


def _planned(
    messages: list[ChatMessage], model: str, profile: Profile, params: dict[str, Any]
) -> FittedRequest:
    if params.get("cite"):
        messages, params = asking(messages, params)
    return FittedRequest(messages, model, profile, params, dry=True)


class _NotSentError(Exception):
    def __init__(self, messages: list[ChatMessage], params: dict[str, Any]) -> None:
        self.messages, self.params = messages, params


def _exploring(
    collection: Collection, history: list[ChatMessage], arguments: Namespace
) -> list[str]:
    """It runs up to its first request. The model decides on the rest, so those have only bounds."""
    from ..client.exploring import Question, explore
    from ..tools import FileTools

    profile, steps = profile_of(arguments), arguments.max_steps or MAX_STEPS

    async def known() -> Profile:
        return profile

    async def withhold(messages: list[ChatMessage], params: dict[str, Any]) -> ChatMessage:
        raise _NotSentError(messages, params)

    model = Model(arguments.model, BlockingRuntime(), known, withhold)
    question = Question(arguments.question, history, arguments.system)
    limit = arguments.max_total_tokens
    defaults = {"strict": False, "accept_lost": frozenset(), "cache": None}
    params = defaults | params_of(arguments)
    try:
        finish(explore(model, FileTools(collection), question, steps, limit, params))
    except _NotSentError as unsent:
        first = _planned(unsent.messages, model.name, profile, unsent.params)
        is_whole = len(first.report) >= len(collection.files) and not unsent.params.get("tools")
    if is_whole:
        return _whole(first, arguments)
    requests = steps + 1 + arguments.cite
    most = min(filter(None, (limit, requests * (profile.context_tokens or 0))), default=None)
    bound = f", and at most {most:,} in all" if most else ""
    cost = spelled_cost(spent(model.name, {"prompt_tokens": first.tokens.likely}), None)
    return [
        *_labelled([f"{file.name}: explored with tools" for file in collection.files]),
        f"Requests: as the model decides, and at most {requests:,}",
        f"Tokens:   about {first.tokens.likely:,} of input for the first{bound}",
        f"Cost:     for the first, {cost}",
    ]


def _whole(request: FittedRequest, arguments: Namespace) -> list[str]:
    files = [f"{one.name}: {one.sent_as}, {one.tokens:,} tokens" for one in request.report]
    more = ", and one more if a quote is not found" * arguments.cite
    return [*_labelled(files), f"Requests: 1{more}", *_sums([request], arguments)]


def _labelled(files: list[str]) -> list[str]:
    return [
        f"{'' if index else 'Files:':<10}{file}" for index, file in enumerate(files or ["none"])
    ]


def _sums(requests: Sequence[FittedRequest], arguments: Namespace) -> list[str]:
    tokens = [request.tokens.likely for request in requests]

    def cost(answer: int) -> float | None:
        usages = ({"prompt_tokens": count, "completion_tokens": answer} for count in tokens)
        costs = [spent(arguments.model, usage) for usage in usages]
        return None if None in costs else sum(filter(None, costs))

    more = ", and more for OCR or speech" * awaits_recognition(requests)
    most = cost(arguments.max_tokens) if arguments.max_tokens else None
    deliveries = (one for request in requests for one in request.report)
    return [
        f"Tokens:   about {sum(tokens):,} of input{more}",
        f"Cost:     {spelled_cost(cost(0), most)}",
        *(f"Lost:     of {shown(d.name)}, {'; '.join(d.lost)}" for d in deliveries if d.lost),
    ]
