"""Parts an answer in prose from its closing list of quotes, whole or as it arrives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

INSTRUCTION = (
    "After each statement that rests on the files, put a mark: [1], [2] and so on. End with the "
    "line Quotes: and, for each mark, one line with the few words of the file that show it, "
    "copied exactly and in the file's language. Never make up a quote. Use this form:\n\n"
    "Your answer [1].\n\n"
    'Quotes:\n[1] "words copied from the file"'
)

Quotes = list[tuple[int, str]]
"""Each quote after the number of its mark."""

_TITLES = ("quotes", "quote", "quotations", "sources", "source", "citations", "references")
_DECORATION = " \t\r\n#*_:："
_CLOSING = {'"': '"”', "“": '”"“', "„": '“”"', "«": "»", "»": "«", "「": "」", "'": "'", "‘": "’"}
_BEFORE_NUMBER = rf"(?:[#*_ \t]*(?i:{'|'.join(_TITLES)})[*_]*:)?[-*•> \t]*"
_ITEM = re.compile(_BEFORE_NUMBER + r"(?:\[\^?(\d{1,3})\]|(\d{1,3})[.)](?=\s))[*:. \t-]*(.*)")
_ITEM_BEGUN = re.compile(_BEFORE_NUMBER + r"(?:\[\^?\d{0,3}(?:\][*:. \t-]*)?)?")
_BETWEEN_ITEMS = re.compile(r'(?<=["”])[,;]? +(?=\[\d{1,3}\]:? ["“])')
_MARK_OR_CODE = re.compile(r"```.*?```|`[^`\n]*`|\[\^?(\d{1,3}(?:, ?\d{1,3})*)\](?!\()", re.DOTALL)
_SOURCE_NOTE = re.compile(r"[\s*_.,;]*(?:[(\[–—-].*)?")
"""What may follow a quote on its line, such as (page 2)."""
_MOST_LINES = 20
"""Of one quote."""


class _List(NamedTuple):
    lines: range
    quotes: Quotes
    is_as_asked: bool
    """Whether it has a title and items such as `[1] "words"`, so that it is surely not prose."""


def parted(text: str) -> tuple[str, Quotes]:
    """The text without its list, and the list. A mark that the list lacks has an empty quote."""
    lines = text.splitlines(keepends=True)
    lists = list(_lists(lines))
    marks = _marks("".join(_between(lines, lists)))
    marked = [one for one in lists if any(number in marks for number, _ in one.quotes)]
    if not (taken := [one for one in lists if one.is_as_asked] or marked[-1:]):
        return text, []
    before, *others = _between(lines, taken)
    prose = "\n\n".join(filter(None, [before.rstrip(), *map(str.strip, others)]))
    quotes = list(dict.fromkeys(quote for one in taken for quote in one.quotes))
    quotes += [(number, "") for number in marks - {number for number, _ in quotes}]
    return prose or text, sorted(quotes, key=lambda one: one[0])


def listed(quotes: Quotes) -> str:
    """The list in the form that `INSTRUCTION` asks for."""
    return "\n".join(["Quotes:", *(f'[{number}] "{quote}"' for number, quote in quotes)])


def quotes_in(text: str) -> Quotes:
    """The quotes of a reply that was asked for nothing but a list."""
    return [item for line in text.splitlines() if _quoted(_rest(line)) for item in _items(line)]


def of_vendor(citations: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """The words that Anthropic's or Bedrock's own citations take from the files."""
    for one in citations:
        if "url" in one or "web" in (one.get("location") or ()):
            continue
        pieces = (piece.get("text") or "" for piece in one.get("sourceContent") or ())
        if quote := (one.get("cited_text") or " ".join(pieces)).strip():
            yield quote


class Holder:
    """Lets through the start of a text that stays, whatever `parted` makes of the whole."""

    def __init__(self) -> None:
        self.given = 0
        """How many characters have been let through."""
        self._held: list[str] = []
        self._line = ""
        self._is_prose = False
        self._may_be_list = False

    def passed(self, piece: str) -> str:
        free = ""
        for part in piece.splitlines(keepends=True):
            self._held.append(part)
            if self._may_be_list:
                continue
            has_ended = part.splitlines()[0] != part
            if not self._is_prose:
                self._line += part
                line = self._line
                self._may_be_list = _is_plain_item(line) or (has_ended and _is_title(line))
                self._is_prose = not (self._may_be_list or _may_begin_list(line, has_ended))
            if self._is_prose and part.strip():
                held = "".join(self._held)
                free += (words := held.rstrip())
                self._held = [held[len(words) :]]
            if has_ended:
                self._line, self._is_prose = "", False
        self.given += len(free)
        return free


def _may_begin_list(line: str, has_ended: bool) -> bool:
    if has_ended:
        return not line.strip()
    word = line.strip(_DECORATION).lower()
    return any(title.startswith(word) for title in _TITLES) or bool(_ITEM_BEGUN.fullmatch(line))


def _is_title(line: str) -> bool:
    return line.strip(_DECORATION).lower() in _TITLES


def _is_plain_item(line: str) -> bool:
    """Whether it begins as `[1] "` does, which needs no title above it."""
    match = _ITEM.match(line)
    return bool(match and match[1] and match[3][:1] in _CLOSING)


def _between(lines: list[str], lists: list[_List]) -> Iterator[str]:
    end = 0
    for one in lists:
        yield "".join(lines[end : one.lines.start])
        end = one.lines.stop
    yield "".join(lines[end:])


def _lists(lines: list[str]) -> Iterator[_List]:
    end, is_code = 0, False
    for start, line in enumerate(lines):
        is_code ^= line.lstrip().startswith("```")
        if not is_code and start >= end and (_is_title(line) or _is_plain_item(line)):
            one = _list_at(lines, start)
            end = one.lines.stop
            if one.quotes:
                yield one


def _list_at(lines: list[str], start: int) -> _List:
    has_title = is_as_asked = _is_title(lines[start])
    quotes: Quotes = []
    at = end = start + has_title
    while at < len(lines):
        line, at = _whole_item(lines, at)
        if not line.strip():
            continue
        if not (_ITEM.match(line) if has_title else _is_plain_item(line) and _quoted(_rest(line))):
            break
        is_as_asked &= _is_plain_item(line)
        quotes += _items(line)
        end = at
    return _List(range(start, end), quotes, is_as_asked)


def _whole_item(lines: list[str], start: int) -> tuple[str, int]:
    """The line, with those that its quote runs on into, and the index of the next."""
    whole = lines[start].strip()
    if _is_plain_item(whole) and not _quoted(_rest(whole)):
        for end, line in enumerate(lines[start + 1 : start + _MOST_LINES], start + 2):
            if not line.strip() or _is_plain_item(line):
                break
            whole += f" {line.strip()}"
            if _quoted(_rest(whole)):
                return whole, end
    return lines[start], start + 1


def _rest(line: str) -> str:
    match = _ITEM.match(line)
    return match[3].strip() if match else ""


def _items(line: str) -> Iterator[tuple[int, str]]:
    for match in filter(None, map(_ITEM.match, _BETWEEN_ITEMS.split(line))):
        words = match[3].strip()
        yield int(match[1] or match[2]), _quoted(words) or words.strip('"')


def _quoted(words: str) -> str:
    """What stands between quotation marks, if nothing else but a note of its source is there."""
    end = max(map(words.rfind, _CLOSING.get(words[:1], "")), default=0)
    return words[1:end].strip() if end > 0 and _SOURCE_NOTE.fullmatch(words, end + 1) else ""


def _marks(prose: str) -> set[int]:
    found = filter(None, _MARK_OR_CODE.findall(prose))
    return {int(number) for numbers in found for number in numbers.split(",")} - {0}
