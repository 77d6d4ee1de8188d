"""`Client`, whose calls block until the model has answered."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast

from ..document.losses import LossKind
from ..fit import Profile
from ..fit.conversation import Messages, as_list
from ..keywords import refuse_near_misses
from ..messages.chat_message import ChatMessage
from ..network import BlockingRuntime, finish
from ..wire.base import present
from .base import BaseClient
from .extraction import Extraction
from .streams import Stream

if TYPE_CHECKING:
    from ..tools import FileTools
    from ..tools.collection import Sources
    from .in_parts import Files

T = TypeVar("T")


class Client(BaseClient):
    """A model to chat with. Threads can share one."""

    _runtime = BlockingRuntime

    def chat(
        self,
        messages: Messages,
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        stop: str | Sequence[str] | None = None,
        tools: Sequence[Any] | None = None,
        schema: Mapping[str, Any] | type[Any] | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        """The model's reply, with its `text`, its `usage` and the `report` on the files.

        The reply's `meta` also holds `finish_reason` and `model`.

        Args:
            messages: A history, or one user message: a string, or a list of texts, paths and files.
            max_tokens: The longest reply, in tokens.
            temperature: How freely the model chooses its words. Not every model takes it.
            top_p: The share of the likeliest tokens that the model chooses from.
            stop: A text, or several, at which the reply ends.
            tools: The tools that the model may call.
            schema: A JSON Schema or a type. The reply's text is then JSON of that form.
            timeout: Seconds that the server may stay silent.
            extra_headers: Headers for this request alone.
            strict: Raise `LostContentError` before sending if the model would not get all of a
                file. By default the client's, as are `timeout`, `accept_lost` and `ocr`.
            accept_lost: The kinds of `Loss` that `strict` accepts, such as "pictures".
            ocr: Whether the text in pictures that the model will not see is recognised.
            cite: Ask for quotes, which `meta["evidence"]` lists as checked against the files. If
                one is missing there, the model is asked once more.
            params: The vendor's own parameters, which go into the body as they are. A near miss of
                one of our keywords is refused, unless `check_spelling=False` is among them.
        """
        refuse_near_misses(params, Client.chat)
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            top_p=top_p,
            stop=stop,
            tools=tools,
            schema=schema,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return finish(self._chat(messages, params))

    def stream(
        self,
        messages: Messages,
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        top_p: float | None = None,
        stop: str | Sequence[str] | None = None,
        tools: Sequence[Any] | None = None,
        schema: Mapping[str, Any] | type[Any] | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> Stream:
        """The reply's text as it arrives; afterwards the stream's `reply` is the whole message.

        The arguments are those of `chat`. Use it in a `with` block, which ends the request.
        """
        refuse_near_misses(params, Client.stream)
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            top_p=top_p,
            stop=stop,
            tools=tools,
            schema=schema,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return Stream(self._converse(as_list(messages), params, stream=True))

    def extract(
        self,
        messages: Messages,
        schema: type[T],
        *,
        max_tokens: int | None = None,
        temperature: float | None = None,
        timeout: float | None = None,
        extra_headers: Mapping[str, str] | None = None,
        strict: bool | None = None,
        accept_lost: Iterable[LossKind] | None = None,
        ocr: bool | None = None,
        cite: bool = False,
        **params: Any,
    ) -> T:
        """The answer as a validated `schema`: a pydantic model, a dataclass or a TypedDict.

        The model gets one chance to correct itself. Then `UnusableAnswerError` is raised.
        The other arguments are those of `chat`.
        """
        refuse_near_misses(params, Client.extract)
        params |= present(
            max_tokens=max_tokens,
            temperature=temperature,
            timeout=timeout,
            extra_headers=extra_headers,
            strict=strict,
            accept_lost=accept_lost,
            ocr=ocr,
            cite=cite or None,
        )
        return cast("T", finish(self._extraction(messages, schema, params)).value)

    def extraction(
        self, messages: Messages, schema: type[T], *, cite: bool = False, **params: Any
    ) -> Extraction[T]:
        """`extract`, with the usage, the report and the replies next to the value.

        With `cite`, its `evidence` has a checked quote for each field.
        """
        refuse_near_misses(params, Client.extraction)
        params |= present(cite=cite or None)
        return finish(self._extraction(messages, schema, params))

    def ask_in_parts(
        self,
        files: Files,
        question: str,
        *,
        system: str | None = None,
        concurrency: int = 4,
        max_requests: int | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        """One answer about files of any length. If they fit, this is one ordinary request.

        Otherwise the model takes notes on every part, and answers from the notes. In the reply's
        `meta`, `usage` is the total, `report` lists the parts and `notes` holds what each gave.

        Args:
            files: A file, a path, a folder or a glob, or a list of them.
            system: A system message, for every request.
            concurrency: How many requests are under way at a time.
            max_requests: If the parts and the answer are planned to take more requests, none is
                sent, and a `LimitError` has their number as `needed` and their `tokens`.
            params: As for `chat`. `schema`, `tools` and `stop` are for the final answer only.
        """
        refuse_near_misses(params, Client.ask_in_parts)
        params |= present(cite=cite or None)
        return finish(self._in_parts(files, question, system, concurrency, max_requests, params))

    def explore(
        self,
        sources: Sources | FileTools,
        question: str,
        *,
        history: Sequence[ChatMessage] = (),
        system: str | None = None,
        max_steps: int = 20,
        max_total_tokens: int | None = None,
        cite: bool = False,
        **params: Any,
    ) -> ChatMessage:
        """An answer about files of any size. If they fit, this is one ordinary request.

        Otherwise the model searches, reads and queries them with `FileTools`, and sees only a part.
        Then the reply's `meta["explored"]` has the `places` that it read, the `queries` that it
        ran, sentences on what was `not_read`, and its `steps`. `usage` is the total.

        Args:
            sources: A file, a path, a folder or a glob, or a list of them. For several questions,
                give the same `FileTools`, so that nothing is read again.
            history: The earlier questions and replies, without the files.
            system: A system message, for every request.
            max_steps: The most requests in which the model may call tools. At either limit it is
                asked once more, to answer from what it has, and `stopped` names the limit.
            max_total_tokens: What all the requests together should not pass, by our estimate.
            params: As for `chat`, without `tools`. `strict` does not make the model read all: it
                refuses a file that cannot be read, and a loss in one that the model reads in.
        """
        refuse_near_misses(params, Client.explore)
        params |= present(cite=cite or None)
        return finish(
            self._explore(sources, question, history, system, max_steps, max_total_tokens, params)
        )

    def profile(self) -> Profile:
        """What the model accepts, and its context. A server that can tell is asked, once."""
        return finish(self._session.profile())

    def delete_uploads(self) -> int:
        """Delete what this client, or its store, knows to be uploaded. Gives the count."""
        return finish(self._session.delete_uploads())

    def close(self) -> None:
        """Close the connections. Leaving a `with` block does this too."""
        finish(self._session.runtime.close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
