"""Errors that show how to mend a query."""

from __future__ import annotations

import re
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from itertools import islice
from pathlib import PurePosixPath

from ...document.markers import enclosed
from ...errors import FileContentError, FileError, InvalidInputError, listed, shown
from ..collection import Collection, Readout
from ..datasets import Dataset
from ..table_names import KEYWORDS, plain_name, stem_in, stems, tables_of
from .values import Failure, identifier

_OF_TABLES = re.compile(r"\.([ct]sv|xls[xmb]?|f?ods|parquet|sqlite3?|db)(\.gz)?$", re.IGNORECASE)
_AS_A_COLUMN = re.compile(
    r"(?i)(?:\b(?:select|where|and|or|by)\s|[,(])\s*(\w+)(?=\s*(?:[=<>!,)]|\Z)|\s+(?:from|is)\b)"
)
_AS_A_VALUE = re.compile(r'(?i)(?:=|<>|\bi?like|\bin\s*\()\s*(?:"([^"]*)"|`([^`]*)`|(\w++))(?!\.)')
_QUOTED = re.compile(r'"([^"]+)"')
_RESERVED = KEYWORDS - {"all", "false", "null", "true"}
_MOST_FILES_READ = 5
_MOST_TABLES = 20
_MOST_COLUMN_BYTES = 600
_MOST_MESSAGE_BYTES = 400


def no_table(collection: Collection, spelled: str) -> InvalidInputError:
    """It reads the file that seems to be meant, or else the likeliest few files of tables."""
    files = stems(collection)
    guesses = [plain_name(name) for name in (spelled, PurePosixPath(spelled).stem)]
    meant = [stem_in(start + guess, files) for guess in guesses for start in ("", "t_")]
    meant += [stem for stem, file in files.items() if PurePosixPath(file.name).stem == spelled]
    likely = list(dict.fromkeys(filter(None, meant)))
    if not likely:
        likely = [stem for stem, file in files.items() if _OF_TABLES.search(file.name)] or [*files]
        likely.sort(key=lambda stem: -SequenceMatcher(None, stem, guesses[1][:100]).ratio())
    names: list[str] = []
    unread: dict[str, str] = {}
    parts = [f"There is no table {shown(spelled)}." if spelled else "Name a table after FROM."]
    for file in (files[stem] for stem in likely[:_MOST_FILES_READ]):
        try:
            names += (tables := tables_of(collection, file))
            parts += [] if tables else [f"{shown(file.name)} has no tables."]
        except FileContentError as error:
            unread[file.name] = error.reason if isinstance(error, FileError) else str(error)
    parts += Readout({}, unread).notes()
    if names:
        closest = get_close_matches(guesses[0][:100], names, _MOST_TABLES, cutoff=0)
        more = f" and {len(names) - len(closest)} more" * (len(names) > len(closest))
        parts.append(
            f"Tables: {', '.join(closest)}{more}. Write such a name, as in FROM {closest[0]}."
        )
    if len(files) > len(likely[:_MOST_FILES_READ]) or len(names) > _MOST_TABLES:
        parts.append("An outline of a file names all of its tables.")
    return InvalidInputError(" ".join(parts))


def check_quotes(texts: list[str], tables: dict[str, Dataset]) -> None:
    if hint := _on_single_quotes(texts, tables):
        raise InvalidInputError(f"{hint} If you do mean the text, add ::TEXT after it.")


def failed(
    query: str,
    failure: Failure,
    tables: dict[str, Dataset],
    texts: list[str],
    beside: dict[str, Dataset],
) -> InvalidInputError:
    """`beside` has all the tables of the files that were queried."""
    parts = ["The query failed.", _on_single_quotes(texts, tables)]
    if name := re.search(r"(?<![\w\])])\[([^\W\d][\w ]{0,100})\]", query):
        parts.append(f"Put names in double quotes: {identifier(name[1])}, not {name[0]}.")
    lacking = _lacking(failure, tables)
    if lacking & {"".join(spellings).lower() for spellings in _AS_A_VALUE.findall(query)}:
        parts.append("A value goes in single quotes, as in = 'North'.")
    if not tables and re.search(r"(?i)\b(from|join)\s+(\d|[\w/-]+[/-]|\S+ \S+\.\w{2,7}\b)", query):
        parts.append(
            "A table is not named as its file is: 2024 Sales-EU.csv is t_2024_sales_eu. "
            "An outline of a file names its tables."
        )
    reserved = (word for word in _AS_A_COLUMN.findall(query) if word.lower() in _RESERVED)
    if not tables and (word := next(reserved, None)):
        parts.append(f"{word} is a word of SQL. For the column, write {identifier(word)}.")
    if re.search(r"(?i)\bselect\s+top\s+\d", query):
        parts.append("Write LIMIT at the end, in place of TOP.")
    if not tables and query.rstrip().endswith("."):
        parts.append("Take away the full stop at the end of the query.")
    message = failure.message.partition("Candidate functions:")[0].strip()
    details = [shortened(message, _MOST_MESSAGE_BYTES)]
    if failure.is_about_names:
        meant = _to_join(lacking, beside)
        parts += [f"A column that you name is in {name}: JOIN that table." for name in meant]
        meant = tables | meant
        details += [_columns(name, one, query, len(meant)) for name, one in meant.items()]
        if not tables and not parts[2:]:
            parts.append('A name with spaces or signs needs double quotes, as in "Unit price".')
    said = "\n".join(details)  # it may quote cells and headings
    said = enclosed(said, file_names(tables.values())) if tables else said
    return InvalidInputError(f"{' '.join(filter(None, parts))}\n{said}")


def _to_join(lacking: set[str], beside: dict[str, Dataset]) -> dict[str, Dataset]:
    """The first table, if any, with the column that the queried ones lack."""
    return dict(islice(((n, t) for n, t in beside.items() if lacking & _column_names([t])), 1))


def _lacking(failure: Failure, tables: dict[str, Dataset]) -> set[str]:
    """The names in DuckDB's message that are no columns of the tables."""
    named = _QUOTED.findall(failure.message) if failure.is_about_names else []
    return {name.lower() for name in named} - _column_names(tables.values())


def _column_names(tables: Iterable[Dataset]) -> set[str]:
    return {column.name.lower() for table in tables for column in table.columns}


def _on_single_quotes(texts: list[str], tables: dict[str, Dataset]) -> str:
    columns = _column_names(tables.values())
    if text := next((text for text in texts if text.lower() in columns), None):
        return f"'{text}' in single quotes is a text. For the column, write {identifier(text)}."
    return ""


def _columns(name: str, table: Dataset, query: str, shares: int) -> str:
    """Of a wide table, those most like the query's words come first."""
    spelled = {one.name: f"{identifier(one.name)} {one.type}" for one in table.columns}
    names, room = list(spelled), _MOST_COLUMN_BYTES // shares
    if len(", ".join(spelled.values()).encode()) > room:
        words = [a or b for a, b in re.findall(r'"([^"]+)"|(\w+)', query)[:50]]
        close = [match for word in words for match in get_close_matches(word, names)]
        names = list(dict.fromkeys(close + names))
    fitting = []
    for column in names:
        if (room := room - len(spelled[column].encode()) - 2) < -2:
            break
        fitting.append(spelled[column])
    more = f" and {len(names) - len(fitting)} more (DESCRIBE {name})" * (len(fitting) < len(names))
    return f"Columns of {name}: {', '.join(fitting)}{more}"


def file_names(tables: Iterable[Dataset]) -> str:
    return shortened(listed(list(dict.fromkeys(one.place.file or "" for one in tables))), 120)


def shortened(text: str, size: int) -> str:
    """To at most so many bytes."""
    data = text.encode(errors="replace")
    return text if len(data) <= size else data[: max(size - 3, 0)].decode(errors="ignore") + "…"
