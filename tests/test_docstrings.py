"""Every public name has a docstring, and a place in the API reference."""

import ast
import inspect
import re
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import pytest

import filecontent

REFERENCE = (Path(__file__).parents[1] / "docs/api.md").read_text("utf-8")
LISTED = re.findall(r"(?m)^::: filecontent\.(\S+)", REFERENCE)


@cache
def statements_of(module):
    return ast.parse(inspect.getsource(module)).body


def is_string(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def documented(statements):
    """Whether each name has a docstring. Those of fields exist only in the source."""
    found = {}
    for node, following in pairwise([*statements, None]):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                # One is enough for a function's overloads.
                found[node.name] = found.get(node.name) or bool(ast.get_docstring(node))
            case ast.AnnAssign(target=ast.Name(name)) | ast.Assign(targets=[ast.Name(name)]):
                found[name] = is_string(following)
    return {name: has_one for name, has_one in found.items() if not name.startswith("_")}


def missing_in(value):
    if inspect.ismodule(value):
        own = documented(statements_of(value))
        yield from (name for name, has_one in own.items() if not has_one)
        for name in getattr(value, "__all__", own):
            member = getattr(value, name)
            if inspect.isclass(member) or inspect.isfunction(member):
                yield from missing_in(member)
    elif inspect.isclass(value):
        for base in value.__mro__:
            if base.__module__.startswith("filecontent."):
                yield from missing_in_class(base)
    elif not value.__doc__:
        yield value.__name__


def missing_in_class(cls):
    statements = statements_of(inspect.getmodule(cls))
    node = next(it for it in statements if getattr(it, "name", None) == cls.__name__)
    docstring = ast.get_docstring(node) or ""
    if not docstring and not node.name.startswith("_"):
        yield node.name
    for name, has_one in documented(node.body).items():
        if not has_one and f"\n    {name}: " not in docstring:
            yield f"{node.name}.{name}"


@pytest.mark.parametrize("path", LISTED)
def test_no_docstring_is_missing(path):
    parent, _, name = f"filecontent.{path}".rpartition(".")
    value = getattr(import_module(parent), name, None)
    if value is None:
        value = pytest.importorskip(f"filecontent.{path}", exc_type=ImportError)
    assert not sorted(set(missing_in(value)))


def test_the_reference_has_every_exported_name():
    assert set(filecontent.__all__) - set(LISTED) == {"FileContentError"}  # it is under `errors`
