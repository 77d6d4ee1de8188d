"""What to try when a provider answers with an error, and what to raise when nothing is left."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import (
    DoesNotFitError,
    FileError,
    FileRefusedError,
    ProviderError,
    RateLimitError,
    shown,
)
from ..network import Runtime, backoff
from ..request import FittedRequest
from ..telemetry.log import log
from ..wire import Wire
from ..wire.base import SCHEMA_REFUSED
from ..wire.failures import (
    counts_in,
    is_about_schema,
    is_past_context,
    is_past_whole_allowance,
    may_pass,
)
from .echoes import without_echoes
from .refusals import gone_uploads, refused_media

if TYPE_CHECKING:
    from .exchange import Exchange
    from .uploads import Uploader

_MARGIN = 0.9
_BLIND_SHARE = 0.7
"""How much of a prompt to aim at, if the provider does not say by how much it is too long."""


class Remedies:
    """Those of one exchange. Each but waiting is tried once, so that the exchange ends."""

    def __init__(
        self,
        exchange: Exchange,
        wire: Wire,
        runtime: Runtime,
        uploader: Uploader | None,
        max_waits: int,
    ) -> None:
        self._exchange = exchange
        self._wire = wire
        self._runtime = runtime
        self._uploader = uploader
        self._max_waits = max_waits
        self._waits = 0
        self._tried: set[str] = set()
        self._refusal: FileRefusedError | None = None

    async def take_out_echoes(self, error: ProviderError, request: FittedRequest) -> str:
        """Make the error safe to show. Gives the server's own words, to find a remedy by."""
        places, said, error.places, error.quoted = error.places, error.quoted, "", ""
        if said:
            ours = str(error).removesuffix(said)
            error.args = (ours,)  # in case the task is cancelled meanwhile
            said = await self._runtime.work(lambda: without_echoes(said, request))
            error.args = (ours + said,)
        return places

    async def next_request(
        self, error: ProviderError, said: str, request: FittedRequest
    ) -> FittedRequest:
        """The request to try next. If there is none, the error that says most is raised."""
        if is_past_context(said):
            return await self._within_context(said, request)
        if isinstance(error, RateLimitError) and is_past_whole_allowance(said):
            error.retry_after = None
            error.args = (f"{error} (no wait helps: send less at once, or have the limit raised)",)
            raise error
        # A stream can begin with status 200 and then fail. `Server` has retried all else.
        if error.status == 200 and may_pass(error) and self._waits < self._max_waits:
            self._waits += 1
            wait = backoff(self._waits)
            log.info("The reply of %s failed at its start: retry in %.1f s", request.model, wait)
            await self._runtime.sleep(wait)
            return request
        params = self._wire.recovery(said.lower(), self._exchange.params)
        if params is not None and self._first_time("the wire's own"):
            log.info("%s refused a setting or its earlier thinking: retry without", request.model)
            self._exchange.params = params
            return await self._exchange.fitted()
        has_schema = self._exchange.params.get("schema") is not None
        if has_schema and is_about_schema(error, said) and self._first_time("schema"):
            prompted = await self._exchange.fitted_with({SCHEMA_REFUSED: True})
            if prompted.body.size != request.body.size:
                log.info("%s refused the schema: retry with it in the prompt", request.model)
                return prompted
        gone = gone_uploads(error, said, request)
        if gone and self._uploader and self._first_time("upload"):
            log.info("%d uploads have expired: retry with new ones", len(gone))
            await self._uploader.forget(gone)
            return await self._exchange.fitted()
        if suspects := frozenset(media.origin for media in refused_media(error, said, request)):
            return await self._in_cautious_form(suspects, error, request)
        if self._refusal:
            error.args = (f"{error} (on a second try, after: {self._refusal})",)
        raise error

    async def _within_context(self, said: str, request: FittedRequest) -> FittedRequest:
        """With a larger context if the server can be asked for one, or else with fewer tokens."""
        exchange, (counted, context) = self._exchange, counts_in(said)
        if self._wire.counts_context:
            context, most = request.tree["options"]["num_ctx"], exchange.context_tokens
            if most and context < most and "num_ctx" not in exchange.params:  # so only once
                log.info("%s needs a larger context: retry with one", request.model)
                return await exchange.fitted_with({"num_ctx": min(most, context * 4)})
        planned = await self._runtime.work(request.planned_tokens)
        if request.attachments and self._first_time("fewer tokens"):
            share = min(context / counted, 1) * _MARGIN if context and counted else _BLIND_SHARE
            exchange.aim = max(int(planned * share), 1)
            with suppress(DoesNotFitError):
                shorter = await exchange.fitted()
                if await self._runtime.work(shorter.planned_tokens) <= exchange.aim:
                    log.info("%s found the prompt too long: retry with less", request.model)
                    return shorter
        raise await self._runtime.work(lambda: request.past_context(context, counted)) from None

    async def _in_cautious_form(
        self, suspects: frozenset[int], error: ProviderError, request: FittedRequest
    ) -> FittedRequest:
        files = tuple(request.report[origin].name for origin in sorted(suspects))
        which = ("" if len(files) == 1 else "one of ") + ", ".join(map(shown, files[:10]))
        refusal = FileRefusedError(
            f"The provider refused {which}. {error}", error.status, error.code
        )
        refusal.files = files
        if self._first_time("cautious form"):
            self._exchange.refused, self._refusal = suspects, refusal
            try:
                cautious = await self._exchange.fitted()
            except FileError:
                raise refusal from None
            if cautious.body.size != request.body.size:
                for origin in suspects:
                    cautious.report[origin].why.insert(0, f"a second try, after: {error}")
                log.info("%s refused %s: retry in another form", request.model, which)
                return cautious
        raise refusal from None

    def _first_time(self, remedy: str) -> bool:
        is_new = remedy not in self._tried
        self._tried.add(remedy)
        return is_new
