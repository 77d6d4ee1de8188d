"""What `ask`, `chat` and `batch` share."""

from __future__ import annotations

import json
from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from ..client import Client
from ..errors import InvalidInputError, shown
from ..sources.paths import read_path
from ..wire.base import present
from . import terminal
from .settings import parameters, profile_fields

if TYPE_CHECKING:
    from ..store import Store


def client_of(arguments: Namespace, store: Store | None = None) -> Client:
    connect = partial(Client, arguments.model, base_url=arguments.base_url)
    profile = arguments.profile
    if declared := profile_fields(arguments):
        with connect(profile=profile) as client:
            said = client.profile()
        profile = said.replace(**declared)
        if said.context_tokens and said.context_tokens < (profile.context_tokens or 0):
            terminal.note(
                f"note: {arguments.model} is known to have a context of {said.context_tokens:,} "
                "tokens. The server may refuse or cut what is longer."
            )
    return connect(profile=profile, upload=arguments.upload, store=store)


def params_of(arguments: Namespace) -> dict[str, Any]:
    """The keywords for each call of the client. `schema` is always among them."""
    given = present(
        max_tokens=arguments.max_tokens, strict=arguments.strict or None, ocr=arguments.ocr
    )
    return parameters(arguments) | given | {"schema": schema_of(arguments)}


def schema_of(arguments: Namespace) -> Any:
    """From a file, or given in place."""
    given = arguments.schema
    if given is None:
        return None
    text = given if given.lstrip().startswith("{") else read_path(given)
    try:
        return json.loads(text)
    except ValueError as error:
        raise InvalidInputError(f"The schema {shown(given)} is not JSON: {error}") from None
