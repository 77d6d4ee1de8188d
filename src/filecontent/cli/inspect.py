"""`filecontent inspect`."""

from __future__ import annotations

import json
from argparse import Namespace
from contextlib import suppress
from threading import Thread
from typing import Any

from ..convert import blob_of, image_facts, naming, pdf_facts
from ..errors import ContextLengthError, FileError, byte_size
from ..fit import Profile
from ..fit.forms import with_members
from ..messages.chat_message import ChatMessage
from ..messages.files import FileContent
from ..models.prices import input_cost
from ..providers import PROVIDERS
from ..readers.registry import family_of
from ..request import FittedRequest, resolve_profile
from . import terminal
from .loading import load_all
from .settings import fitting_params, profile_fields

# What each provider does can depend on the model, so each stands here with a usual one.
USUAL_MODELS = {name: f"{name}/{provider.usual_model}" for name, provider in PROVIDERS.items()}
USUAL_MODELS |= {"compatible": "openai-chat/any", "local": USUAL_MODELS.pop("local")}


def run(arguments: Namespace) -> int:
    models = {arguments.model: arguments.model} if arguments.model else USUAL_MODELS
    declared = profile_fields(arguments)
    params = fitting_params(arguments)
    # The price lists load while workers read the files.
    Thread(target=input_cost, args=(next(iter(models.values())), 1)).start()
    files = load_all(arguments, may_stay_locked=True)
    entries: list[dict[str, Any]] = [_facts(file) | {"delivery": {}} for file in files]
    for label, model in models.items():
        profile = resolve_profile(label if label == "compatible" else arguments.profile, model)
        profile = profile.replace(**declared)
        deliveries = _deliveries(files, model, profile, params)
        for entry, delivery in zip(entries, deliveries, strict=True):
            cost = delivery["tokens"] and input_cost(model, delivery["tokens"])
            entry["delivery"][label] = delivery | {"context": profile.context_tokens, "cost": cost}
    if arguments.json:
        print(json.dumps(entries, indent=2))
    else:
        terminal.write("\n".join([*map(_described, entries), *_totals(entries)]))
    return 0


def _facts(file: FileContent) -> dict[str, Any]:
    facts = {"name": file.filename, "mime_type": file.mime_type, "size": file.size}
    source = blob_of(file)
    with suppress(FileError), naming(source.name):  # each delivery then names the fault
        if family_of(source.mime_type) == "pdf":
            facts["pages"] = pdf_facts(source).pages
        elif family_of(source.mime_type) == "images":
            image = image_facts(source)
            facts |= {"width": image.width, "height": image.height, "frames": image.frames}
    return facts | {"sha256": file.sha256}


def _deliveries(
    files: list[FileContent], model: str, profile: Profile, params: dict[str, Any]
) -> list[dict[str, Any]]:
    """As one message, which is how `ask` sends them. If that fails, each on its own."""
    try:
        return _planned(files, model, profile, params)
    except FileError as error:
        if len(files) == 1:
            return [_refused(error)]
        together = {"sent_as": "refused", "why": [error.reason], "lost": []}
    alone, is_explained = [], False
    for file in files:
        try:
            alone += _planned([file], model, profile, params)
        except FileError as error:
            alone.append(_refused(error))
            is_explained = True
    return alone if is_explained else [delivery | together for delivery in alone]


def _refused(error: FileError) -> dict[str, Any]:
    tokens = error.tokens if isinstance(error, ContextLengthError) else None
    refusal = {"sent_as": "refused", "why": [error.reason], "lost": []}
    return refusal | {"tokens": tokens, "has_uncounted_text": False}


def _planned(
    files: list[FileContent], model: str, profile: Profile, params: dict[str, Any]
) -> list[dict[str, Any]]:
    messages = [ChatMessage.from_user(content_parts=files)]
    request = FittedRequest(messages, model, profile, params, dry=True)
    return [
        {
            "sent_as": delivery.sent_as,
            "why": delivery.why,
            "lost": delivery.lost,
            "tokens": delivery.tokens,
            "has_uncounted_text": any(member.is_planned for member in with_members([form])),
        }
        for delivery, form in zip(request.report, request.fitting.forms, strict=True)
    ]


def _described(entry: dict[str, Any]) -> str:
    facts = [entry["mime_type"] or "unknown type", byte_size(entry["size"])]
    if pages := entry.get("pages"):
        facts.append(f"{pages} page{'s' * (pages > 1)}")
    if "width" in entry:
        facts.append(f"{entry['width']}x{entry['height']} pixels")
        facts += [f"{entry['frames']} frames"] if entry["frames"] > 1 else []
    lines = [f"{entry['name']}: {', '.join(facts)}"]
    for label, delivery in entry["delivery"].items():
        notes = delivery["why"] + [f"lost: {loss}" for loss in delivery["lost"]]
        lines.append(
            f"  {label:<12} {delivery['sent_as']:<15} {_sums([delivery])}  {'; '.join(notes)}"
        )
    return _text(lines)


def _totals(entries: list[dict[str, Any]]) -> list[str]:
    if len(entries) == 1:
        return []
    lines = [
        f"  {label:<28} {_sums([entry['delivery'][label] for entry in entries])}"
        for label in entries[0]["delivery"]
    ]
    return [_text([f"All {len(entries)} files:", *lines])]


def _sums(deliveries: list[dict[str, Any]]) -> str:
    """Tokens, their share of the context, and their price. OCR and speech would add to a "+"."""
    if any(delivery["tokens"] is None for delivery in deliveries):
        return ""
    tokens = sum(delivery["tokens"] for delivery in deliveries)
    more = "+" * any(delivery["has_uncounted_text"] for delivery in deliveries)
    context, costs = deliveries[0]["context"], [delivery["cost"] for delivery in deliveries]
    share = f"{tokens / context:.1%} of context" if context else ""
    cost = "" if None in costs else f"${sum(costs):,.4f}"
    return f"{f'{tokens:,}{more}':>9} tokens {share:>17} {cost:>8}"


def _text(lines: list[str]) -> str:
    return "".join(f"{terminal.one_line(line.rstrip())}\n" for line in lines)
