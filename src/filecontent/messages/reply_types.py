"""The keys of a reply's `report` and `usage`, which are stored in its `meta` as plain dicts."""

from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast


class Usage(TypedDict):
    """The tokens that a reply took, as the server counted them."""

    prompt_tokens: int
    """The input, with what the provider's cache gave or was given."""
    completion_tokens: int
    """The output, with the reasoning."""
    total_tokens: int
    """The input and the output together."""
    cached_tokens: int
    """The part of the input that was read from the provider's cache."""
    cache_write_tokens: NotRequired[int]
    """The part of the input that was written to the provider's cache, if any was."""


class DeliveryDict(TypedDict):
    """How one file reached the model: a `Delivery` as a reply stores it."""

    name: str
    """The file's name."""
    mime_type: str | None
    """The type that the bytes have."""
    size: int
    """The file's size in bytes."""
    message: int
    """The index of the message that holds it."""
    sent_as: str
    """One of "native", "upload", "text", "images", "text and images" and "sound"."""
    images: int
    """How many images were sent for it."""
    why: list[str]
    """The reason for each change."""
    lost: list[str]
    """What the model did not get. Empty if it got everything."""


def as_usage(counts: Mapping[str, Any] | None) -> Usage:
    """The stored counts, with 0 for each that is missing."""
    zeros = Usage(prompt_tokens=0, completion_tokens=0, total_tokens=0, cached_tokens=0)
    return cast("Usage", {**zeros, **(counts or {})})
