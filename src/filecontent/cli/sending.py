"""What `ask` and `batch` share."""

from __future__ import annotations

import json
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from ..client import Client
from ..errors import InvalidInputError, shown
from ..sources import read_path

if TYPE_CHECKING:
    from ..store import Store


def client_of(arguments: Namespace, store: Store | None = None) -> Client:
    return Client(
        arguments.model,
        base_url=arguments.base_url,
        profile=arguments.profile,
        upload=arguments.upload,
        store=store,
    )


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
