"""What there is to know about a provider."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import SplitResult

from ..fit import Media, Profile
from ..wire import Wire

Headers = Mapping[str, str | None]
"""Those without a value are not sent."""


def from_environment(*variables: str) -> str | None:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), None)


def bearer(key: str | None) -> Headers:
    return {"authorization": key and f"Bearer {key}"}


@dataclass(frozen=True)
class FilesApi:
    path: str
    form: Callable[[Media], dict[str, object]] | None
    """The fields that go beside the file. None for Google's resumable protocol."""
    gone: tuple[int, ...] = (404,)
    """The statuses for a file that has expired."""


@dataclass(frozen=True, kw_only=True)
class Provider:
    name: str
    traced_as: str | None = None
    """OpenTelemetry's name for it, where that is another."""
    wire: Wire
    imitation_wire: Callable[[str, Profile], Wire | None] = lambda model, profile: None
    """Another spelling, for a model that is not the vendor's."""
    variant: Callable[[str], Provider] | None = None
    """The record for a model, where a host has several APIs."""
    usual_model: str | None = None
    """What stands for a main provider where providers are compared."""

    url: str | None
    """None for a model that runs in this process."""
    url_variables: tuple[str, ...] = ()
    complete_url: Callable[[str], str] = str
    """Fills in what a base URL may leave out."""
    base_path: Callable[[str], str] = str
    """From a base URL's path to the one that the wire's paths continue."""
    hosts: str = ".*"
    """A pattern for the vendor's own hosts. Any other gets the "compatible" profile."""
    is_imitated: bool = True
    """False where any other host is a gateway to the vendor, and keeps its profile."""

    key_variables: tuple[str, ...] = ()
    headers: Callable[[str | None], Headers] = bearer
    """Those of every request, given the key."""
    token_headers: Callable[[str | None], Headers] | None = None
    """The same for what a function gives as the key, where a token goes another way."""
    credentials: Callable[[SplitResult], Callable[[], Headers]] | None = None
    """Given the base URL, what authorises each request if there is no key."""
    without_key: Literal["refuse", "send", "sign for AWS"] = "refuse"

    haystack_sends_sound: bool = True
    """False where Haystack's generator would send it as a document."""

    files: FilesApi | None = None
    probe: Literal["ollama", "imitation", "openrouter"] | None = None
    """How to ask a server what its model reads. The vendor's own hosts are no imitation."""

    @property
    def is_embedded(self) -> bool:
        return self.url is None

    def wire_for(self, model: str, profile: Profile) -> Wire:
        return self.imitation_wire(model, profile) or self.wire
