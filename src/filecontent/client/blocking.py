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
    """A model to chat with. Threads can share one; a forked process opens its own connections."""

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

        The reply's `meta` tells why the model stopped. A turn that Claude pauses, or that Gemini
        ends with `CONTINUATION`, is resumed for you. If the provider interrupts the reply, you get
        an `IncompleteReplyError`.

        Args:
            messages: A history, or one user message: a string, or a list of texts, paths and files.
            max_tokens: The longest reply, in tokens. Without it, Claude is asked for its longest
                reply, up to the 21,333 tokens that its SDK allows without streaming.
            temperature: How freely the model chooses its words. If a model takes no `temperature`,
                `top_p` or `top_k`, passing one raises `InvalidInputError`.
            top_p: The share of the likeliest tokens that the model chooses from.
            stop: A text, or several, at which the reply ends. OpenAI's Responses API has none.
            tools: The tools that the model may call. Each is a dict with `name`, `description` and
                `parameters`, a Haystack `Tool`, or a dict in the provider's own format. Of a tool
                that the provider runs itself, such as web search, the reply keeps only the text
                and citations. Strict tools that the host cannot enforce, such as more than 20 for
                Claude, go as ordinary tools.
            schema: A JSON Schema or a type. The reply's text is then JSON of that form, but only
                `extract` validates it. A constraint that the API cannot enforce moves to the
                field's description. If the host cannot enforce the schema at all, it goes in the
                system message, and any words around the JSON are removed. That happens:

                - on DeepSeek, where JSON mode is also on for an object, unless there are tools;
                - on Groq and Bedrock, for models that are not known to take a schema, and on Groq
                  also in a stream or beside tools;
                - for Claude before Opus 4.1, for a schema that holds itself, and past 16 fields of
                  several types or 24 optional ones, counted with those of strict tools
                  (Anthropic's own API lifts these counts from Claude 5.6);
                - on a second try if a host rejects the schema, and if the profile has
                  `takes_schema=False`.

                OpenRouter and Together get it in the prompt as well as in `response_format`, which
                not all of their models heed.
            timeout: Seconds that the server may stay silent.
            extra_headers: Headers for this request alone. Errors never show their values.
            strict: Raise `LostContentError` before sending if the model would not get all of a
                file. By default the client's, as are `timeout`, `accept_lost` and `ocr`.
            accept_lost: The kinds of `Loss` that `strict` accepts, such as "pictures".
            ocr: Whether the text in pictures that the model will not see is recognised.
            cite: Ask for quotes, which `meta["evidence"]` lists as checked against the files. If
                one is missing there, the model is asked once more, and the second answer is kept
                only if it has fewer missing quotes. Each entry has a `number` or, with a `schema`,
                a `field`. Anthropic's and Bedrock's own citations are checked too, and numbered
                after the marks in the text. The list is empty if the reply was cut off or refused,
                calls a tool or gives no quotes.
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

        The arguments are those of `chat`. Use it in a `with` block, which ends the request. A file
        that cannot be sent raises its error as you enter the block. With a `schema`, JSON that has
        to be tidied, or that has quotes for `cite`, comes in one piece at the end.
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

        Fields may be scalars, dates, `Decimal`, `UUID`, enums, literals, unions, lists, dicts and
        nested records. Other types need pydantic.

        The model gets one chance to correct itself. Then `UnusableAnswerError` is raised, as it is
        for an answer that is cut off or refused. The other arguments are those of `chat`.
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

        A part that the provider finds too long is halved and asked again. Notes that are too long
        together are merged, and `ContextLengthError` is raised if the model does not shorten them.
        Blank or broken notes are asked for once more. If a part still fails, the error names it.

        Args:
            files: A file, a path, a folder, a glob or a bucket, or a list of them.
            system: A system message, for every request.
            concurrency: How many requests are under way at a time.
            max_requests: If the parts and the answer are planned to take more requests, none is
                sent, and a `LimitError` has their number as `needed` and their `tokens`. Retries
                and the merging of notes do not count.
            cite: Ask for quotes, and check them against the original files.
            params: As for `chat`. `schema`, `tools` and `stop` are for the final answer only, and
                a low `max_tokens` does not shorten the notes.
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
        The reply's `usage` is the total, and its `meta["explored"]` has these keys:

        - `places`: the places that the model was shown, and the tables that it queried.
        - `queries`: the SQL that ran.
        - `not_read`: the pages and files that were not read, and what their text lacks.
        - `steps` and `usage`: the number of requests that offered tools, and each request's tokens.
        - `stopped`: why the model was stopped, if it was. This is "max_steps", "max_total_tokens",
          "context", or "no_progress" if it repeats its last call or makes no new one in 3 steps.

        A model that is stopped is asked once more, to answer from what it has. When old results no
        longer fit in the context, a note takes their place.

        Files are sent whole if they fit nine tenths of the model's room, which is taken to be
        28,000 tokens if it is unknown. More than 100 files or 100 MB are always explored.

        Args:
            sources: A file, a path, a folder, a glob or a bucket, or a list of them. For several
                questions, give the same `FileTools`, so that nothing is read again.
            history: The earlier questions and replies, without the files.
            system: A system message, for every request.
            max_steps: The most requests in which the model may call tools.
            max_total_tokens: What all the requests together should not pass, by our estimate. The
                last request, for the answer, is always sent, so the total can pass it.
            cite: Ask for quotes, and check them. A query whose result holds the value also counts.
            params: As for `chat`, without `tools`. `strict` does not make the model read
                everything. It refuses a file that the tools cannot read, or that the model reads
                with a loss.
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
