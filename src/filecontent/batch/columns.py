"""Answers as rows: which list gives a row for each item, and which fields are the columns."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any

Path = tuple[str | None, ...]
"""The keys that lead to a value. None stands for each item of a list."""
Row = dict[Path, Any]


class Layout:
    def __init__(self, schema: dict[str, Any] | None, answers: Iterable[Any]) -> None:
        declared = list(_declared(schema, schema))
        seen = dict.fromkeys(path for answer in answers for path in _paths(answer))
        self._list = _list_of_items([*declared, *seen])
        filled = dict.fromkeys(map(self._column, seen))
        tree: dict[str | None, Any] = {}
        for path in (*map(self._column, declared), *filled):
            reduce(lambda branch, key: branch.setdefault(key, {}), path, tree)
        self.columns = [path for path, is_end in _walk(tree) if is_end or path in filled]
        """In the schema's order. A field that only the answers have follows its siblings."""

    def _column(self, path: Path) -> Path:
        """Any other list has one cell."""
        ends = (at for at, key in enumerate(path) if key is None and path[:at] != self._list)
        return path[: next(ends, len(path))]

    def rows(self, answer: Any) -> list[Row]:
        """At least one, so that a file with an empty list is seen."""
        shared = _flat(answer)
        if self._list is None or not isinstance(shared.get(self._list), list):
            return [shared]
        items = shared.pop(self._list)
        return [shared | _flat(item, (*self._list, None)) for item in items] or [shared]

    def item_of(self, field: str) -> tuple[int | None, str]:
        """The row that alone has a field such as "lines.0.amount", and its name: "lines.amount"."""
        if self._list is not None:
            start = "".join(f"{key}." for key in self._list)
            number, _, rest = field.removeprefix(start).partition(".")
            if field.startswith(start) and number.isdecimal():
                return int(number), (start + rest).removesuffix(".")
        return None, field


def _list_of_items(paths: list[Path]) -> Path | None:
    """The answer itself, or its only field, if that is a list; or else its only list of records."""
    lists = {path[: path.index(None)] for path in paths if None in path}
    if () in lists:
        return ()
    if any(path and None not in path and path not in lists for path in paths) or len(lists) > 1:
        lists = {path[: path.index(None)] for path in paths if None in path[:-1]}
    return lists.pop() if len(lists) == 1 else None


def _flat(value: Any, path: Path = ()) -> Row:
    if not isinstance(value, dict):
        return {} if value is None or value == [] else {path: value}
    return {at: it for key, inner in value.items() for at, it in _flat(inner, (*path, key)).items()}


def _paths(value: Any, path: Path = ()) -> Iterator[Path]:
    for at, inner in _flat(value, path).items():
        if isinstance(inner, list):
            each = (*at, None)
            yield from [found for item in inner for found in _paths(item, each)] or [each]
        else:
            yield at


def _declared(
    schema: Any, root: Any, path: Path = (), within: tuple[str, ...] = ()
) -> Iterator[Path]:
    if not isinstance(schema, dict):
        yield path
        return
    inner = [(it, (*path, key)) for key, it in schema.get("properties", {}).items()]
    inner += [(it, path) for key in ("allOf", "anyOf", "oneOf") for it in schema.get(key, ())]
    if "items" in schema or schema.get("type") == "array":
        inner.append((schema.get("items"), (*path, None)))
    if isinstance(reference := schema.get("$ref"), str) and reference not in within:
        yield from _declared(_target(reference, root), root, path, (*within, reference))
    elif not inner and schema.get("type") != "null":
        yield path
    for part, at in inner:
        yield from _declared(part, root, at, within)


def _target(reference: str, root: Any) -> Any:
    for step in reference.split("/")[1:]:
        root = root.get(step) if isinstance(root, dict) else None
    return root


def _walk(tree: dict[str | None, Any], path: Path = ()) -> Iterator[tuple[Path, bool]]:
    yield path, not tree
    for key, branch in tree.items():
        yield from _walk(branch, (*path, key))
