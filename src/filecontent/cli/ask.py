"""`filecontent ask`."""

from __future__ import annotations

import glob
import os
import re
from argparse import Namespace

from ..data.media_types import from_name
from ..errors import InvalidInputError, shown
from ..sources.paths import may_hold_a_secret, without_secrets
from .conversation import opened
from .loading import find_all, load_each, offering_exclusion


def run(arguments: Namespace) -> int:
    question = arguments.question
    if not question.strip() or _is_source(question):
        given = shown(without_secrets(question))
        raise InvalidInputError(f"The last argument must be the question, in quotes, not {given}.")
    if arguments.dry_run:
        from . import dry_run

        return dry_run.run(arguments)
    with opened(arguments) as conversation:
        if conversation.explored:
            conversation.explored.add_given()
            conversation.ask([], question)
            return 0
        sources = find_all(arguments)
        with offering_exclusion(sources):
            conversation.ask(load_each(sources, arguments), question)
    return 0


def _is_source(text: str) -> bool:
    if len(text.split()) == 1:
        looks_so = (
            text == "-"
            or _is_folder_or_glob(text)
            or may_hold_a_secret(text)
            or from_name(text) is not None
        )
    else:  # a signed URL may have spaces in it
        looks_so = bool(re.match(r"\s*(?:\w+:)?/*[^\s/]*[.:][^\s/]+/[^?]*\?[^\s=]+=", text))
        looks_so |= bool(re.match(r"\s*\w+://(?:[^/]*@|[^?]*\?[^\s=]+=)", text))
    return looks_so or os.path.isfile(text)


def _is_folder_or_glob(word: str) -> bool:
    """A bare word, such as "test", may be a question even if a folder is called so."""
    return ("*" in word and any(glob.iglob(word))) or (os.path.isdir(word) and not word.isalpha())
