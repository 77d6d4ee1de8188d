"""From a command's options to a client, its profile and the parameters of its calls."""

from __future__ import annotations

import json
import re
from argparse import Namespace
from collections.abc import Callable
from dataclasses import fields
from functools import partial
from typing import TYPE_CHECKING, Any

from ..errors import AuthenticationError, InvalidInputError, MissingExtraError, shown
from ..fit import Profile
from ..keywords import refuse_near_misses
from ..sources.paths import read_path
from ..wire.base import present
from . import terminal

if TYPE_CHECKING:
    from ..client import Client
    from ..store import Store

_Kind = tuple[str, Callable[[Any], bool]]
"""What a value must be, in words and as a check."""


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0


def _is_list(value: object, of: type) -> bool:
    return isinstance(value, list) and all(type(item) is of for item in value)


_NUMBER: _Kind = ("a number", lambda value: type(value) in (int, float))
_PARAMETERS: dict[str, _Kind] = {
    "max_tokens": ("a whole number", _is_count),
    "temperature": _NUMBER,
    "top_p": _NUMBER,
    "timeout": _NUMBER,
    "stop": ("a text or a list of texts", lambda v: isinstance(v, str) or _is_list(v, str)),
    "tools": ("a list of JSON objects", lambda value: _is_list(value, dict)),
    "extra_headers": (
        "a JSON object of texts",
        lambda value: isinstance(value, dict) and _is_list([*value.values()], str),
    ),
}
_OPTIONS = {
    name: f"--{name}"
    for name in "cache cite concurrency language model profile prompt schema strict system".split()
} | {"ocr": "--no-ocr", "accept_lost": "--accept-lost"}
_OPTIONS |= {"max_steps": "--max-steps", "max_total_tokens": "--max-total-tokens"}
_NOT_THE_MODELS = set(
    "allow_private client exclude files gitignore history in_parts max_requests messages mime_type "
    "on_progress output password question requests_per_minute self sources stream".split()
)
_MEDIA_TYPE = re.compile(r"\w+/[\w.+-]+")
_FIELDS: dict[str, _Kind] = {
    "bool": ("true or false", lambda value: isinstance(value, bool)),
    "int | None": ("a whole number or null", lambda value: value is None or _is_count(value)),
    "str | None": ("a text or null", lambda value: isinstance(value, str | None)),
    "frozenset[str]": ("a list, such as a,b", lambda value: _is_list(value, str)),
    "tuple[int, int] | None": (
        "two whole numbers, such as [20,2000], or null",
        lambda value: value is None or (_is_list(value, int) and len(value) == 2),
    ),
}


def parameters(arguments: Namespace) -> dict[str, Any]:
    values = _assignments(arguments.param, "--param")
    for name, value in values.items():
        if name in _OPTIONS or name in _NOT_THE_MODELS:
            way_out = f": use {_OPTIONS[name]}" if name in _OPTIONS else ""
            raise InvalidInputError(f"{name} cannot be set with --param{way_out}.")
        if name in _PARAMETERS and value is not None:
            _check(name, value, _PARAMETERS[name])
    refuse_near_misses(values)
    return values


def profile_fields(arguments: Namespace) -> dict[str, Any]:
    """What is to be laid over the profile that the model would have otherwise."""
    values = _assignments(arguments.profile_field, "--profile-field")
    annotations = {field.name: str(field.type) for field in fields(Profile)}
    for name, value in values.items():
        if name not in annotations:
            known = ", ".join(annotations)
            raise InvalidInputError(f"A profile has no field {shown(name)}. Choose from: {known}.")
        if annotations[name] == "frozenset[str]" and isinstance(value, str):
            values[name] = value.replace(",", " ").split()
        _check(name, values[name], _FIELDS[annotations[name]])
        if name.endswith("types") and not all(map(_MEDIA_TYPE.fullmatch, values[name])):
            raise InvalidInputError(f"{name} must be media types, such as image/png,image/jpeg.")
    if arguments.text_only:
        values |= {name: () for name in annotations if name.endswith("types")}
    if arguments.context is not None:
        values["context_tokens"] = arguments.context
    if values.get("context_tokens") is not None and values["context_tokens"] < 1:
        raise InvalidInputError("The context must be above zero.")
    return values


def _check(name: str, value: object, kind: _Kind) -> None:
    wanted, is_valid = kind
    if not is_valid(value):
        raise InvalidInputError(f"{name} must be {wanted}.")


def _assignments(given: list[str] | None, option: str) -> dict[str, Any]:
    values = {}
    for assignment in given or ():
        name, equals, text = assignment.partition("=")
        if not (name.strip() and equals):
            raise InvalidInputError(f"{option} takes NAME=VALUE.")
        try:
            values[name.strip()] = json.loads(text, parse_constant=str)
        except ValueError:
            values[name.strip()] = text
    return values


def client_of(arguments: Namespace, store: Store | None = None) -> Client:
    from ..client import Client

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


def profile_of(arguments: Namespace) -> Profile:
    """For a dry run, which needs no credentials."""
    try:
        with client_of(arguments) as client:
            return client.profile()
    except (AuthenticationError, MissingExtraError):
        return offline_profile(arguments)


def offline_profile(arguments: Namespace) -> Profile:
    """What is known and declared of the model, without asking its server."""
    from ..request import resolve_profile

    return resolve_profile(arguments.profile, arguments.model).replace(**profile_fields(arguments))


def params_of(arguments: Namespace) -> dict[str, Any]:
    """The keywords for each call of the client. `schema` is always among them."""
    params = parameters(arguments) | fitting_params(arguments)
    return params | present(cite=arguments.cite or None) | {"schema": schema_of(arguments)}


def fitting_params(arguments: Namespace) -> dict[str, Any]:
    """Those that bear on what a model gets of a file."""
    return present(
        max_tokens=arguments.max_tokens,
        strict=arguments.strict or None,
        accept_lost=arguments.accept_lost,
        ocr=arguments.ocr,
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
