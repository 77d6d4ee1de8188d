"""The errors for too many tokens or bytes: the numbers, the largest files, and the ways out."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..data.tokens import Tokens
from ..errors import ContextLengthError, DoesNotFitError, byte_size, shown
from ..messages.chat_message import ChatRole
from .fitting import Fitting
from .reporting import report_of
from .room import reply_limit, room_for_prompt
from .tokens import of_prompt

_MOST_NAMED = 5
_FOR_LONG_FILES = (
    "let the model search and query it, for a question or a sum over a table (explore, --explore)",
    "read it in parts if all of it must be read (ask_in_parts, split, --in-parts)",
)


class Overflow(NamedTuple):
    model: str
    fitting: Fitting
    params: Mapping[str, Any]

    def foreseen(self, tokens: Tokens) -> ContextLengthError:
        profile = self.fitting.terms.profile
        room = room_for_prompt(profile, self.params) or 0
        context = profile.context_tokens or room
        doubt = f" (perhaps {tokens.most:,}, and the server may cut without saying so)"
        problem = (
            f"the request has about {tokens.likely:,} tokens{doubt * (tokens.likely <= room)}, and "
            f"{self.model} has a context of {context:,}, with {context - room:,} for the reply"
        )
        return self._error(problem, tokens.likely, context, room)

    def reported(self, context: int | None, counted: int | None) -> ContextLengthError:
        """For a provider's refusal, with the numbers that it gave."""
        profile = self.fitting.terms.profile
        context = context or profile.context_tokens
        tokens = counted or of_prompt(self.fitting.turns, self.params, profile).likely
        size = f"{tokens:,} tokens" if counted else f"by our estimate {tokens:,} tokens"
        limit = f" of {context:,}" if context else ""
        problem = f"{self.model} says that the request, {size}, is past its context{limit}"
        return self._error(problem, tokens, context, context)

    def _error(
        self, problem: str, tokens: int, context: int | None, room: int | None
    ) -> ContextLengthError:
        files = sorted(report_of(self.fitting), key=lambda delivery: -delivery.tokens)
        if len(files) > 1 or (files and files[0].tokens * 2 < tokens):
            shares = ", ".join(f"{shown(f.name)} {f.tokens:,}" for f in files[:_MOST_NAMED])
            others = len(files) - _MOST_NAMED
            problem += f". Tokens by file: {shares}" + f" and {others} more" * (others > 0)
        is_chat = any(turn.role is ChatRole.ASSISTANT for turn in self.fitting.turns)
        ways = list(_FOR_LONG_FILES) * bool(files)
        ways += ["send less" + " (select_pages, --pages)" * bool(files)]
        ways += ["start a new conversation"] * is_chat
        ways += ["allow a shorter reply (max_tokens)"] * bool(reply_limit(self.params))
        reason = f"{problem}. You can {', '.join(ways)}, or choose a larger model"
        error = ContextLengthError(
            reason,
            files[0].name if files else None,
            limit="context_tokens",
            needed=tokens,
            allowed=room,
        )
        error.tokens, error.context = tokens, context
        return error


def too_large(fitting: Fitting, size: int, most: int) -> DoesNotFitError:
    largest = max(fitting.files, key=lambda file: file.blob.payload.size, default=None)
    return DoesNotFitError(
        f"the request is {byte_size(size)} in its smallest form, and this model takes "
        f"{byte_size(most)}{fitting.terms.upload_hint(largest) if largest else ''}. Send fewer "
        "files or pages (select_pages), let the model search them (explore, --explore), start a "
        "new conversation, or choose another model",
        largest.name if largest else None,
        limit="max_request_bytes",
        needed=size,
        allowed=most,
    )
