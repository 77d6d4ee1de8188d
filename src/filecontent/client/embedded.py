"""A model that runs in this process, on mistral.rs."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import AsyncGenerator, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from ..errors import InvalidInputError, MissingExtraError, ProviderError, shown
from ..fit import Profile, profile_of
from ..network import Runtime
from ..request import FittedRequest
from ..wire import Json
from .echoes import without_echoes, without_secrets

_MODEL_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja"]
# A small model can ramble until its context is full, and it reads best without sampling.
_DEFAULTS = {"max_tokens": 1024, "temperature": 0}
_loading = threading.Lock()


class EmbeddedModel:
    assumed_profile = Profile()

    def __init__(self, name: str, runtime: Runtime) -> None:
        self._name = name
        self._work = runtime.work

    async def profile(self) -> Profile:
        config = await self._work(lambda: _config(_folder(self._name)))
        context = (config.get("text_config") or config).get("max_position_embeddings")
        return profile_of("local", self._name).replace(
            types=profile_of("compatible").types if "vision_config" in config else (),
            context_tokens=context if isinstance(context, int) else None,
        )

    async def events(self, request: FittedRequest) -> AsyncGenerator[Json]:
        """The reply, as the chunks of a Chat Completions stream."""
        chunks = self._chunks(request)
        while chunk := await self._work(lambda: next(chunks, None)):
            yield chunk

    def _chunks(self, request: FittedRequest) -> Iterator[Json]:
        with _loading:
            runner = _runner(_folder(self._name))
        try:
            for chunk in runner.send_chat_completion_request(_engine_request(request.json())):
                yield _as_json(chunk)
        except TypeError as error:
            raise InvalidInputError(f"The embedded model cannot take this: {error}") from None
        except ValueError as error:
            if "sequence length is greater" in str(error):
                raise request.past_context(runner.max_sequence_length()) from None
            said = without_echoes(without_secrets(str(error)), request)
            raise ProviderError(f"The embedded model failed: {said}") from None


def _engine() -> Any:
    os.environ.setdefault("RUST_LOG", "off")  # or it logs to the terminal
    try:
        import mistralrs
    except ImportError:
        raise MissingExtraError.of("local", "The embedded model") from None
    return mistralrs


@cache
def _folder(name: str) -> Path:
    """The folder of this name, or else the Hugging Face model, fetched once."""
    _engine()
    if (folder := Path(name).expanduser()).is_dir():
        return folder
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        # The marker shows that a fetch was completed, so that later runs need no network.
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and _marker(Path(config).parent).exists():
            return Path(config).parent
        folder = Path(snapshot_download(name, allow_patterns=_MODEL_FILES))
    except Exception as error:  # the hub's errors have no common base
        cause = type(error).__name__
        raise ProviderError(
            f"{shown(name)} is no folder, and cannot be fetched from Hugging Face ({cause})."
        ) from None
    if os.access(folder.parent.parent, os.W_OK):
        _marker(folder).touch()
    return folder


def _marker(snapshot: Path) -> Path:
    return snapshot.parent.parent / f".filecontent-{snapshot.name}"


def _config(folder: Path) -> Json:
    try:
        return dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, TypeError, ValueError):
        raise InvalidInputError(f"{shown(str(folder))} has no readable config.json.") from None


@cache
def _runner(folder: Path) -> Any:
    engine = _engine()
    has_vision = "vision_config" in _config(folder)
    kind = engine.Which.MultimodalPlain if has_vision else engine.Which.Plain
    try:
        which = kind(model_id=str(folder), dtype=engine.ModelDType.F32)
        return engine.Runner(which, token_source="none")
    except ValueError as error:
        said = without_secrets(str(error))
        raise ProviderError(f"The embedded model cannot be loaded: {said}") from None


def _engine_request(body: Json) -> Any:
    body.pop("stream_options", None)
    if "stop" in body:
        body["stop_seqs"] = body.pop("stop")
    if "tools" in body:
        body["tool_schemas"] = [json.dumps(tool) for tool in body.pop("tools")]
    if "response_format" in body:
        schema = body.pop("response_format")["json_schema"]["schema"]
        body |= {"grammar": json.dumps(schema), "grammar_type": "json_schema"}
    return _engine().ChatCompletionRequest(
        **_DEFAULTS | body | {"model": "default", "stream": True}
    )


def _as_json(chunk: Any) -> Json:
    choice, usage = chunk.choices[0], chunk.usage
    calls = [
        {
            "id": call.id,
            "function": {"name": call.function.name, "arguments": call.function.arguments},
        }
        for call in choice.delta.tool_calls or ()
    ]
    delta = {
        "content": choice.delta.content,
        "reasoning_content": choice.delta.reasoning_content,
        "tool_calls": calls,
    }
    counts = usage and {key: getattr(usage, key) for key in ("prompt_tokens", "completion_tokens")}
    return {"choices": [{"delta": delta, "finish_reason": choice.finish_reason}], "usage": counts}
