"""`filecontent inspect`."""

from __future__ import annotations

import json
from argparse import Namespace
from contextlib import suppress
from typing import Any

from ..content import FileContent
from ..convert import blob_of, image_facts, naming, pdf_facts
from ..errors import FileError, byte_size
from ..message import ChatMessage
from ..providers import PROVIDERS
from ..readers.registry import family_of
from ..request import Request, resolve_profile
from . import terminal
from .loading import load_all

# What each provider does can depend on the model, so each stands here with a usual one.
USUAL_MODELS = {name: f"{name}/{provider.usual_model}" for name, provider in PROVIDERS.items()}
USUAL_MODELS |= {"compatible": "openai-chat/any", "local": USUAL_MODELS.pop("local")}


def run(arguments: Namespace) -> int:
    models = {arguments.model: arguments.model} if arguments.model else USUAL_MODELS
    files = load_all(arguments, may_stay_locked=True)
    entries: list[dict[str, Any]] = [_facts(file) | {"delivery": {}} for file in files]
    for label, model in models.items():
        profile = label if label == "compatible" else arguments.profile
        for entry, delivery in zip(entries, _deliveries(files, model, profile), strict=True):
            entry["delivery"][label] = delivery
    if arguments.json:
        print(json.dumps(entries, indent=2))
    else:
        terminal.write("\n".join(map(_described, entries)))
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


def _deliveries(files: list[FileContent], model: str, profile: str | None) -> list[dict[str, Any]]:
    """As one message, which is how `ask` sends them. If that fails, each on its own."""
    try:
        messages = [ChatMessage.from_user(content_parts=files)]
        report = Request(messages, model, resolve_profile(profile, model), {}, dry=True).report
    except FileError as error:
        refusal = {"sent_as": "refused", "why": [error.reason], "lost": []}
        if len(files) == 1:
            return [refusal]
        alone = [_deliveries([file], model, profile)[0] for file in files]
        is_explained = any(delivery["sent_as"] == "refused" for delivery in alone)
        return alone if is_explained else [refusal] * len(files)
    return [{"sent_as": d.sent_as, "why": d.why, "lost": d.lost} for d in report]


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
        lines.append(f"  {label:<12} {delivery['sent_as']:<16} {'; '.join(notes)}".rstrip())
    return "".join(f"{terminal.one_line(line)}\n" for line in lines)
