"""Asking a server that is no vendor's what its model reads, and how much."""

from __future__ import annotations

import re
from contextlib import suppress

from ..data.media_types import names
from ..errors import AuthenticationError, ProviderError
from ..fit import Profile
from ..wire import Json, JsonBody
from .server import Server

# What a server of another kind gives rise to.
_NOT_UNDERSTOOD = (ProviderError, KeyError, TypeError, AttributeError, ValueError)
_OLLAMA_DEFAULT_CONTEXT = 4096
_OPENROUTER_CUTS_UP_TO = 8192
"""In a context no larger, it drops the middle of a long prompt unasked."""
_OPENROUTER_TYPES = {
    "image": (names.PNG, names.JPEG),
    "file": (names.PDF,),
    "audio": (names.WAV, names.MP3),
}


async def probe_ollama(server: Server, model: str, profile: Profile) -> Profile | None:
    """None if the server does not say, in which case the request itself will show why."""
    try:
        shown = await _ask(server, server.endpoint.url("/api/show"), model)
        return _with_senses(profile, shown).replace(context_tokens=_trained_context(shown))
    except AuthenticationError:
        raise
    except _NOT_UNDERSTOOD:
        return None


async def probe_imitation(server: Server, model: str, profile: Profile) -> Profile | None:
    """None if the server cannot answer now, which says nothing of its kind."""
    root = server.endpoint.origin + server.endpoint.base.path.removesuffix("/v1")
    for ask in (_as_ollama, _as_llama_cpp, _as_lm_studio, _as_vllm):
        try:
            return await ask(server, root, model, profile)
        except _NOT_UNDERSTOOD as error:
            if _may_answer_later(error):
                return None
    return profile


async def probe_openrouter(server: Server, model: str, profile: Profile) -> Profile | None:
    """None if it cannot answer now. A model that it does not list keeps the assumed profile."""
    try:
        listing = await server.json("GET", server.endpoint.url("/models"), once=True)
        listed = {entry["id"]: entry for entry in listing["data"]}
        # Endings such as ":nitro" choose a route, and are not listed.
        if not (entry := listed.get(model) or listed.get(model.partition(":")[0])):
            return profile
        senses = entry["architecture"]["input_modalities"]
        types = {kind for sense in senses for kind in _OPENROUTER_TYPES.get(sense, ())}
        context = entry.get("context_length") or profile.context_tokens
        refuses = not context or context > _OPENROUTER_CUTS_UP_TO
        return profile.replace(types=types, context_tokens=context, refuses_overflow=refuses)
    except AuthenticationError:
        raise
    except _NOT_UNDERSTOOD as error:
        return None if _may_answer_later(error) else profile


PROBES = {"ollama": probe_ollama, "imitation": probe_imitation, "openrouter": probe_openrouter}


def _may_answer_later(error: Exception) -> bool:
    return isinstance(error, ProviderError) and error.status in (None, 429, 503)


async def _as_ollama(server: Server, root: str, model: str, profile: Profile) -> Profile:
    if "version" not in await server.json("GET", f"{root}/api/version", once=True):
        raise ValueError
    shown = await _ask(server, f"{root}/api/show", model)
    context = await _loaded_context(server, root, model, shown)
    return _with_senses(profile, shown).replace(context_tokens=context)


async def _as_llama_cpp(server: Server, root: str, model: str, profile: Profile) -> Profile:
    """The context is that of one slot, which is what a request gets."""
    props = await server.json("GET", f"{root}/props", once=True)
    senses = [name for name, has in props["modalities"].items() if has]
    context = (props.get("default_generation_settings") or {}).get("n_ctx") or None
    profile = _with_senses(profile, {"capabilities": senses})
    return profile.replace(context_tokens=context, refuses_overflow=True)


async def _as_lm_studio(server: Server, root: str, model: str, profile: Profile) -> Profile:
    """What binds is the context that the model was loaded with, if it is loaded."""
    for entry in (await server.json("GET", f"{root}/api/v1/models", once=True))["models"]:
        loaded = {it["id"]: it["config"]["context_length"] for it in entry["loaded_instances"]}
        if model in loaded or model == entry["key"]:
            context = loaded.get(model) or min(loaded.values(), default=entry["max_context_length"])
            types = profile.types if entry["capabilities"]["vision"] else ()
            return profile.replace(types=types, context_tokens=int(context))
    raise ValueError


async def _as_vllm(server: Server, root: str, model: str, profile: Profile) -> Profile:
    """It tells its context, but not its senses."""
    listing = await server.json("GET", f"{root}/v1/models", once=True)
    entry = {entry["id"]: entry for entry in listing["data"]}[model]
    return profile.replace(context_tokens=int(entry["max_model_len"]), refuses_overflow=True)


async def _ask(server: Server, url: str, model: str) -> Json:
    return await server.json("POST", url, JsonBody({"model": model}), once=True)


def _with_senses(profile: Profile, shown: Json) -> Profile:
    senses = shown["capabilities"]
    images = profile.types if "vision" in senses else frozenset()
    return profile.replace(types=images | ({names.WAV, names.MP3} if "audio" in senses else set()))


def _trained_context(shown: Json) -> int | None:
    facts = shown.get("model_info") or {}
    return next((int(v) for key, v in facts.items() if key.endswith(".context_length")), None)


async def _loaded_context(server: Server, root: str, model: str, shown: Json) -> int:
    """Ollama's imitation endpoints cannot set the context, and silently cut what passes it."""
    with suppress(*_NOT_UNDERSTOOD):
        await _ask(server, f"{root}/api/generate", model)  # without a prompt, it only loads
        for loaded in (await server.json("GET", f"{root}/api/ps", once=True))["models"]:
            if loaded["name"] in (model, f"{model}:latest"):
                return int(loaded["context_length"])
    stated = re.search(r"num_ctx\s+(\d+)", shown.get("parameters", ""))
    return int(stated[1]) if stated else _OLLAMA_DEFAULT_CONTEXT
