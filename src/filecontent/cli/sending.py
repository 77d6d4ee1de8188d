"""What `ask`, `chat` and `batch` share."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from ..client import Client
from ..errors import InvalidInputError, shown
from ..sources import read_path
from ..wire.base import present
from .settings import assignments

if TYPE_CHECKING:
    from ..store import Store

_HAVE_OPTIONS = {"model", "profile", "schema", "strict", "system"}
_OUR_OWN = {"messages", "stream"}


def client_of(arguments: Namespace, store: Store | None = None) -> Client:
    return Client(
        arguments.model,
        base_url=arguments.base_url,
        profile=arguments.profile,
        upload=arguments.upload,
        store=store,
    )


def params_of(arguments: Namespace) -> dict[str, Any]:
    """The keywords for each call of the client, `schema` and `max_tokens` among them."""
    params = assignments(arguments.param, "--param")
    for name in params.keys() & _HAVE_OPTIONS:
        raise InvalidInputError(f"{name} is not for --param: use --{name}.")
    for name in params.keys() & _OUR_OWN:
        raise InvalidInputError(f"{name} cannot be set with --param.")
    given = present(schema=schema_of(arguments), max_tokens=arguments.max_tokens)
    return {"schema": None} | params | given | present(strict=arguments.strict or None)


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
