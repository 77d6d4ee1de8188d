"""In the worker: whether a query may run, and what it names, from DuckDB's own parse of it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from duckdb import DuckDBPyConnection, StatementType

from ...errors import InvalidInputError, shown
from .values import Statement

# The others read files, show settings or, as enable_logging does, change them.
_TABLE_FUNCTIONS = frozenset({"generate_series", "json_each", "json_tree", "range", "unnest"})
_REFUSED_FUNCTIONS = frozenset({"current_setting", "getenv", "getvariable", "write_log"})
_OF_COLUMNS = frozenset(
    {"avg", "count", "lower", "max", "median", "min", "sum", "trim", "upper", "length"}
)


def parsed(connection: DuckDBPyConnection, query: str) -> Statement:
    kinds = [statement.type for statement in connection.extract_statements(query)]
    if kinds != [StatementType.SELECT]:
        pivot = " A PIVOT must list its values: ON x IN ('a', 'b')." * ("pivot" in query.lower())
        raise InvalidInputError(
            f"Only one SELECT statement can run, and it changes nothing.{pivot}"
        )
    ((serialized,),) = connection.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    if (tree := json.loads(serialized))["error"]:
        raise InvalidInputError("Only one SELECT statement can run, and it changes nothing.")
    statement = Statement([], [], [])
    for node, defined in _nodes(tree, frozenset()):
        _check(node)
        if node.get("type") == "BASE_TABLE":
            name = ".".join(node["qualified_name"]["path"])
            if name.lower() not in defined:
                statement.tables.append(name)
        elif node.get("type") == "SHOW_REF" and not node.get("query"):
            statement.tables.append(node.get("table_name", "").strip('"'))
        statement.texts.extend(_texts([node]))
        statement.misplaced_texts.extend(_texts(_where_columns_belong(node)))
    return statement


def _nodes(tree: Any, defined: frozenset[str]) -> Iterator[tuple[dict[str, Any], frozenset[str]]]:
    """Each with the names that a WITH has defined for it."""
    if isinstance(tree, list):
        for item in tree:
            yield from _nodes(item, defined)
    elif isinstance(tree, dict):
        if tree.get("type") == "RECURSIVE_CTE_NODE":
            defined |= {tree["cte_name"].lower()}
        for entry in tree.get("cte_map", {}).get("map", ()):
            yield from _nodes(entry["value"], defined)
            defined |= {entry["key"].lower()}
        yield tree, defined
        yield from _nodes([value for key, value in tree.items() if key != "cte_map"], defined)


def _check(node: dict[str, Any]) -> None:
    kind, name = node.get("type"), node.get("function_name", "").lower()
    if kind in ("INSERT_QUERY_NODE", "UPDATE_QUERY_NODE", "DELETE_QUERY_NODE"):
        raise InvalidInputError("Only one SELECT statement can run, and it changes nothing.")
    if kind == "TABLE_FUNCTION":
        name = node["function"].get("function_name", "").lower()
    if name in _REFUSED_FUNCTIONS or (kind == "TABLE_FUNCTION" and name not in _TABLE_FUNCTIONS):
        raise InvalidInputError(
            f"The function {shown(name)} is not available: a query cannot reach files, the "
            "network or settings. After FROM, put a table's name, as outline gives it."
        )


def _where_columns_belong(node: dict[str, Any]) -> list[Any]:
    """There, a column's name in single quotes would run, and give a wrong answer."""
    found = [one for one in node.get("select_list", ()) if not one["alias"]]
    found += node.get("group_expressions", ())
    found += [order["expression"] for order in node.get("orders", ())]
    operands = [argument["expression"] for argument in node.get("arguments", ())]
    operands += node.get("children", ()) if node.get("class") == "OPERATOR" else ()
    operands += [node[side] for side in ("input", "lower", "left", "right") if side in node]
    is_test = node.get("class") in ("COMPARISON", "OPERATOR", "BETWEEN") or node.get("is_operator")
    if (is_test or node.get("function_name", "").lower() in _OF_COLUMNS) and all(
        operand.get("class") == "CONSTANT" for operand in operands
    ):
        found += operands[:1]
    return found


def _texts(nodes: list[Any]) -> list[str]:
    literals = (node.get("literal") or {} for node in nodes)
    return [literal["text"] for literal in literals if literal.get("kind") == "STRING"]
