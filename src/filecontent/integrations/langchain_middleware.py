"""The middleware that fits the files of a LangChain agent."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from functools import wraps
from typing import Any

from ..cancelling import in_thread
from ..convert.cache import Folder
from ..document.losses import LossKind
from ..errors import MissingExtraError
from ..fit import Profile, Report
from ..messages.chat_message import ChatRole
from ..messages.parts import Attachment, ToolCall
from .fitting import Options
from .history import Entry, HistoryFitter, Kept, Target, classes_of, target_of
from .langchain_blocks import file_in, is_block, media_block, stored_block, text_block

try:
    from langchain.agents.middleware import (
        AgentMiddleware,
        ModelRequest,
        ModelResponse,
        ToolCallRequest,
    )
    from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
    from langchain_core.messages.tool import ToolOutputMixin
    from langchain_core.tools import StructuredTool, Tool

    from .results import flattened, holds, unpacked
except ImportError:
    raise MissingExtraError.of("langchain", "This middleware") from None

_PASSED_TYPES = ("text", "image", "image_url", "file")
_PASSED_KEYS = set("type id text url image_url file file_id mime_type extras cache_control".split())
_PROVIDERS = {  # a class comes before its base
    "ChatDeepSeek": "deepseek",
    "ChatXAI": "xai",
    "ChatTogether": "together",
    "ChatOpenRouter": "openrouter",
    "ChatGroq": "groq",
    "ChatAnthropic": "anthropic",
    "ChatGoogleGenerativeAI": "gemini",
    "ChatVertexAI": "vertex",
    "ChatBedrockConverse": "bedrock",
    "ChatMistralAI": "mistral",
    "ChatOllama": "ollama",
}


class FileFitter(AgentMiddleware[Any, Any]):
    """Fits every file in an agent's history before each model call. The state keeps the originals.

    It takes `FileContent` and the framework's own binary parts, also inside the lists, dicts and
    records that a tool returns. Where an API takes no file in a tool's result, the file follows in
    a user message. URLs and the ids of uploaded files pass through, and count toward no limit.

    Args:
        model: "provider/name", if not that of the agent's model.
        profile: What the model accepts, as for `prepare`.
        strict: Raise `LostContentError` instead of sending less than all of a file.
        accept_lost: The kinds of loss that `strict` accepts, such as "pictures".
        ocr: As for `prepare`.
        cache: A folder that keeps conversions for later processes.
        on_report: Is given the report before each call that has files.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        profile: Profile | str | None = None,
        strict: bool = False,
        accept_lost: Iterable[LossKind] = (),
        ocr: bool = True,
        cache: Folder | None = None,
        on_report: Callable[[Report], object] | None = None,
    ) -> None:
        options = Options(strict, accept_lost, ocr, cache)
        self._fitter = HistoryFitter(model, profile, options, text_block, media_block)
        self._on_report = on_report

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        """Fits the request's files to the model. LangChain calls this for each model call."""
        return handler(self._reported(*self._fitted(request)))

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        """Fits the request's files to the model in a thread, for an async agent."""
        return await handler(self._reported(*await in_thread(lambda: self._fitted(request))))

    def wrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]
    ) -> Any:
        """Runs a tool, and keeps the files that it returns. LangChain calls this."""
        return handler(_keeping_files(request))

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        """Runs a tool, and keeps the files that it returns, for an async agent."""
        return await handler(_keeping_files(request))

    def _fitted(self, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], Report]:
        entries = [_entry(message, at) for at, message in enumerate(request.messages)]
        system = [_entry(request.system_message, 0)] if request.system_message else []
        report = self._fitter.fit(system + entries, _target(request.model))
        messages: list[AnyMessage] = []
        for message, entry in zip(request.messages, entries, strict=True):
            status = {"status": "error"} if entry.has_failed else {}
            changes = {"content": entry.fitted, **status}
            messages.append(message.model_copy(update=changes) if entry.fitted else message)
            messages += [HumanMessage(entry.following)] if entry.following else []
        return request.override(messages=messages), report

    def _reported(self, request: ModelRequest[Any], report: Report) -> ModelRequest[Any]:
        if report and self._on_report:
            self._on_report(report)
        return request


def _entry(message: AnyMessage, at: int) -> Entry:
    if not isinstance(message, HumanMessage | ToolMessage):
        calls = message.tool_calls if isinstance(message, AIMessage) else ""
        role = ChatRole.SYSTEM if message.type == "system" else ChatRole.ASSISTANT
        return Entry(role, [Kept.of(None, f"{message.text}{calls}")], at)
    content = [message.content] if isinstance(message.content, str) else message.content
    blocks = [text_block(block) if isinstance(block, str) else block for block in content if block]
    items = [file_in(block) or Kept.of(block, str(block.get("text", ""))) for block in blocks]
    if isinstance(message, HumanMessage):
        return Entry(ChatRole.USER, items, at)
    return Entry(ChatRole.TOOL, items, at, ToolCall(message.name or "", {}, message.tool_call_id))


def _target(model: Any) -> Target:
    def first(*names: str) -> Any:
        return next(filter(None, (getattr(model, name, None) for name in names)), None)

    classes = classes_of(model)
    name = str(first("model_name", "model", "model_id") or "").removeprefix("models/")
    provider = next((ours for theirs, ours in _PROVIDERS.items() if theirs in classes), "")
    if provider or "BaseChatOpenAI" not in classes:
        return target_of(provider, name, first("anthropic_api_url"))
    # LangChain may still choose Responses, which takes all that is fitted to Chat Completions.
    if "AzureChatOpenAI" in classes:
        return target_of("azure" if model.use_responses_api else "openai-chat", name)
    url = getattr(model.root_client, "base_url", model.openai_api_base)
    return target_of("openai" if model.use_responses_api else "openai-chat", name, url)


def _keeping_files(request: ToolCallRequest) -> ToolCallRequest:
    """With a copy of the tool that gives files as blocks.

    A tool makes text of its result before any middleware sees it, so the copy wraps what gives the
    result: the tool's function or, in a subclass, the two methods that LangChain has it implement.
    """
    if (tool := request.tool) is None:
        return request

    def stored(result: Any) -> Any:
        has_artifact = tool.response_format == "content_and_artifact"
        if has_artifact and isinstance(result, tuple) and result:
            return (_content(result[0]), *result[1:])
        return _content(result)

    is_function = type(tool) in (Tool, StructuredTool)
    names = ("func", "coroutine") if is_function else ("_run", "_arun")
    function, coroutine = (getattr(tool, name) for name in names)

    def run(*args: Any, **kwargs: Any) -> Any:
        return stored(function(*args, **kwargs))

    async def run_async(*args: Any, **kwargs: Any) -> Any:
        result = await coroutine(*args, **kwargs)
        return await in_thread(lambda: stored(result))

    wrappers: list[Callable[..., Any]] = [run, run_async]
    wrapped = {  # LangChain reads the signature to know what to inject
        name: wraps(own)(wrapper)
        for name, own, wrapper in zip(names, (function, coroutine), wrappers, strict=True)
        if own
    }
    return request.override(tool=tool.model_copy(update=wrapped))


def _content(result: Any) -> Any:
    result = unpacked(result)
    items = result if isinstance(result, list) else [result]
    if any(isinstance(item, ToolOutputMixin) for item in items):
        return result
    has_lookalike = isinstance(result, list) and any(map(_is_lookalike, result))
    if not (has_lookalike or holds(result, _is_file)):
        return result
    return [_stored(item) for item in flattened(result, _is_part)]


def _is_lookalike(value: Any) -> bool:
    """A record that LangChain would take for a block by its type, and so lose its other keys."""
    if not (isinstance(value, dict) and value.get("type") in (*_PASSED_TYPES, "document")):
        return False
    return not (_is_part(value) if value["type"] == "text" else is_block(value))


def _is_file(value: Any) -> bool:
    return isinstance(value, Attachment) or (is_block(value) and file_in(value) is not None)


def _is_part(value: Any) -> bool:
    return _is_file(value) or (
        is_block(value) and value.keys() <= _PASSED_KEYS and value["type"] in _PASSED_TYPES
    )


def _stored(item: Any) -> Any:
    if isinstance(item, str):
        return text_block(item)
    if isinstance(item, Attachment):
        return stored_block(item)
    # LangChain would make JSON text of a result with sound or video in it.
    is_passed_on = item["type"] in ("text", "image", "image_url", "document")
    return item if is_passed_on else item | {"type": "file"}
