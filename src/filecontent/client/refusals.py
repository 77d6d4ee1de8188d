"""Which file a provider's error is about."""

from __future__ import annotations

import re
from typing import Any

from ..errors import AuthenticationError, ProviderError, RateLimitError
from ..fit import Media
from ..request import FittedRequest
from ..wire.body import Base64, leaves
from ..wire.failures import is_past_context, may_pass

_ABOUT_A_FILE = re.compile(r"(?i)\b((file|image|document|pdf|media|mime|audio|video)s?|pages)\b")
_ABOUT_THE_REST = re.compile(r"(?i)\b(tools|schema|response_format|output_config|quota)\b")
_LLAMA_CPP_REFUSAL = re.compile(r"(?i)(image|audio) input|failed to \w+ (image|audio)")
_TOO_LARGE = re.compile(r"(request|payload|body|entity).{0,20}(too.large|exceeds)", re.IGNORECASE)
_PATH = re.compile(r"\b(?:messages|input|contents)(?:\[\d+\]|\.\w+)+")
_KINDS = {"image": "image", "document": "document|pdf|page", "audio": "audio", "video": "video"}


def refused_media(error: ProviderError, places: str, request: FittedRequest) -> list[Media]:
    """The fewest files that the error can be about; none if it is about something else."""
    if isinstance(error, AuthenticationError | RateLimitError) or is_past_context(places):
        return []
    said = f"{error.code} ".replace("_", " ") + places
    media = request.media()
    if error.status == 413 or _TOO_LARGE.search(said):
        total = sum(part.payload.size for part in media)
        return [part for part in media if part.payload.size * len(media) >= total]
    wording = _LLAMA_CPP_REFUSAL if error.status == 500 or may_pass(error) else _ABOUT_A_FILE
    if error.status not in (200, 400, 415, 422, 500):
        return []
    found = [leaf for path in _PATH.findall(said) for leaf in leaves(_at(request.tree, path))]
    pointed = [part for part in media if any(_is_of(leaf, part) for leaf in found)]
    if pointed and _ABOUT_A_FILE.search(said.replace("_", " ")):
        return pointed
    if _ABOUT_THE_REST.search(said) or not wording.search(said):
        return []
    named = [part for part in media if part.name and part.filename in said]
    of_kind = [part for part in media if re.search(_KINDS[part.kind], said, re.IGNORECASE)]
    return named or of_kind or media


def gone_uploads(error: ProviderError, places: str, request: FittedRequest) -> list[Media]:
    """The uploads that the provider no longer has."""
    said = f"{error.code} {places}"
    uploaded = [part for part in request.media() if part.file_id]
    if error.status not in (400, 403, 404, 410, 422):
        return []
    is_gone = re.search(
        r"expired|not.found|not exist|no such|deleted|permission", said, re.IGNORECASE
    )
    if not (is_gone and "file" in said.lower()):
        return []
    return [part for part in uploaded if str(part.file_id).rpartition("/")[2] in said] or uploaded


def _at(tree: Any, path: str) -> Any:
    """As deep along the path as the body goes: errors add steps of their own, such as a type."""
    for step in re.findall(r"\w+", path):
        try:
            tree = tree[int(step) if step.isdecimal() else step]
        except (LookupError, TypeError):
            break
    return tree


def _is_of(leaf: Any, media: Media) -> bool:
    if isinstance(leaf, Base64):
        return leaf.payload is media.payload.checked()
    return media.file_id is not None and leaf == media.file_id
