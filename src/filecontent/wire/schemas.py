"""A JSON Schema in the subset that an API enforces. `answers.restored` undoes what is added."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Any

Json = dict[str, Any]

WRAPPER = "answer"
"""The one key of the object around a root that an API does not take."""

_FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
_SHAPE = {"type", "properties", "required", "items", "anyOf", "$ref", "$defs", "enum", "const"}
_NOTES = {"title", "description"}
_UNSAID = {"$schema", "$id", "$comment", "discriminator", "additionalProperties"}
_DEFINITIONS = {"$defs", "definitions"}
_AT_THE_TOP = _DEFINITIONS | {"$schema", "$id", "id"}
_BY_NAME = _DEFINITIONS | {"properties", "patternProperties", "dependentSchemas"}
_VALUES = {"const", "enum", "default", "examples"}
_DEFINITION = r"#/\$defs/[^/]+"


class _NoStrictForm(Exception):
    pass


def for_claude(schema: Json) -> Json:
    """Limits that Claude does not enforce move to the descriptions."""
    translated = _for_claude(schema)
    is_map = schema.get("type") == "object" and translated["type"] != "object"
    return wrapped(translated) if is_map else translated


def claude_enforces(
    tools: list[Json], answer: Json | None, limits: tuple[int, int, int] | None
) -> bool:
    """Whether Claude takes these schemas in one request. `limits` are `Profile.schema_limits`."""
    schemas = [for_claude(schema) for schema in (*tools, answer) if schema is not None]
    if not all(map(_has_plain_references, schemas)):
        return False
    # What is reached only by a reference does not count.
    fields = [
        (key not in node.get("required", ()), isinstance(inner, dict) and _is_union(inner))
        for schema in schemas
        for node in _nodes(schema)
        for key, inner in node.get("properties", {}).items()
    ]
    counts = len(tools), sum(optional for optional, _ in fields), sum(union for _, union in fields)
    return limits is None or all(count <= most for count, most in zip(counts, limits, strict=True))


def _has_plain_references(schema: Json) -> bool:
    """Whether each leads to a definition at the top, and none in a circle."""
    named = {f"#/$defs/{name}": inner for name, inner in schema.get("$defs", {}).items()}
    uses = {
        name: {node["$ref"] for node in _nodes(inner) if "$ref" in node}
        for name, inner in (named | {"#": schema}).items()
    }
    try:
        used = set(TopologicalSorter(uses).static_order())
    except CycleError:
        return False
    return all(re.fullmatch(_DEFINITION, name) for name in used - {"#"})


def _nodes(schema: Any) -> Iterator[Json]:
    """A translated schema and those in it, without its definitions."""
    if isinstance(schema, dict):
        yield schema
        branches = [*schema.get("anyOf", ()), *schema.get("allOf", ())]
        for inner in (*schema.get("properties", {}).values(), schema.get("items"), *branches):
            yield from _nodes(inner)


def _is_union(node: Json) -> bool:
    return "anyOf" in node or isinstance(node.get("type"), list)


def strict(schema: Json) -> Json | None:
    """OpenAI's and Mistral's strict form, in which null stands for a key that is left out."""
    try:
        translated = _strict(schema, schema)
    except _NoStrictForm:
        return None
    if translated.get("type") == "object":
        return translated
    return None if '"$ref": "#"' in json.dumps(schema, default=str) else wrapped(translated)


def _for_claude(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    node = _plain(schema)
    if is_map(node):  # closed, it could only be empty
        text = {"type": "string", "description": f"JSON text of this schema: {json.dumps(schema)}"}
        return _inside(text | _only(node, {"$defs"}), _for_claude)
    if not node.keys() & (_SHAPE | {"allOf"}):  # Claude has no spelling for any value at all
        node["anyOf"] = [{"type": kind} for kind in ("string", "number", "boolean", "null")]
    if isinstance(node.get("type"), list) and node.keys() & {"enum", "const"}:
        del node["type"]  # rejected beside the values, which say it all
    kept = _SHAPE | _NOTES | {"allOf"}
    if node.get("format") in _FORMATS | {"uri"}:
        kept |= {"format"}
    if node.get("minItems") in (0, 1):
        kept |= {"minItems"}
    node = _inside(_described(node, kept), _for_claude)
    return node | {"additionalProperties": False} if _is_object(node) else node


def _strict(schema: Any, root: Json) -> Json:
    if not isinstance(schema, dict):
        raise _NoStrictForm
    node = _plain(schema)
    if "$ref" in node and schema is root:
        name = node.pop("$ref").removeprefix("#/$defs/")
        node = _plain(node.get("$defs", {}).get(name, {})) | node
    if "$ref" in node:
        reference = {"$ref": node.pop("$ref")}
        if node.keys() & _SHAPE or not re.fullmatch(f"#|{_DEFINITION}", reference["$ref"]):
            raise _NoStrictForm
        notes = _described(node, _NOTES)  # a reference may have no siblings
        return notes | {"anyOf": [reference]} if notes else reference
    is_untyped = not node.keys() & {"type", "anyOf", "enum", "const"}
    is_any_list = node.get("type") == "array" and "items" not in node
    is_open = node.get("additionalProperties") or "patternProperties" in node
    has_unknown_keys = set(node.get("required", ())) - set(node.get("properties", ()))
    if is_untyped or is_any_list or is_open or has_unknown_keys or is_map(node) or "allOf" in node:
        raise _NoStrictForm
    kept = _SHAPE | _NOTES | {"minimum", "maximum", "minItems", "maxItems"}
    if node.get("format") in _FORMATS:
        kept |= {"format"}
    node = _inside(_described(node, kept), lambda inner: _strict(inner, root))
    if not _is_object(node):
        return node
    properties = {
        key: inner if key in node.get("required", ()) else _or_null(inner)
        for key, inner in node.get("properties", {}).items()
    }
    return node | _closed(properties)


def _plain(schema: Json) -> Json:
    """A copy with one spelling for what has several."""
    node = dict(schema)
    if len(node.get("allOf", ())) == 1 and not node.keys() & (_SHAPE - {"$defs"}):
        node = node.pop("allOf")[0] | node
    if "oneOf" in node and "anyOf" not in node:
        node["anyOf"] = node.pop("oneOf")
    if "definitions" in node:
        node["$defs"] = node.pop("definitions") | node.get("$defs", {})
    if "$ref" in node:
        node["$ref"] = node["$ref"].replace("#/definitions/", "#/$defs/")
    if "properties" in node:
        node.setdefault("type", "object")
    return node


def _inside(node: Json, translate: Any) -> Json:
    """The node with each schema in it translated."""
    for key in node.keys() & {"properties", "$defs"}:
        node[key] = {name: translate(inner) for name, inner in node[key].items()}
    for key in node.keys() & {"anyOf", "allOf"}:
        node[key] = [translate(inner) for inner in node[key]]
    if "items" in node:
        node["items"] = translate(node["items"])
    return node


def _described(node: Json, kept: set[str]) -> Json:
    """Only the `kept` keywords. The model reads the others in the description."""
    result = _only(node, kept)
    if rest := _only(node, node.keys() - kept - _UNSAID):
        said = json.dumps(rest, ensure_ascii=False)
        result["description"] = f"{node.get('description', '')}\n\n{said}".lstrip()
    return result


def _only(node: Json, keys: set[str]) -> Json:
    return {key: value for key, value in node.items() if key in keys}


def _is_object(node: Json) -> bool:
    kinds = node.get("type")
    return "object" in (kinds if isinstance(kinds, list) else [kinds])


def is_map(node: Json) -> bool:
    """Whether it is an object whose keys the model chooses."""
    others = node.get("additionalProperties", "properties" not in node)
    return _is_object(node) and not node.get("properties") and others is not False


def _or_null(node: Json) -> Json:
    null = {"type": "null"}
    if "anyOf" not in node:
        return {"anyOf": [node, null]}
    return node if null in node["anyOf"] else node | {"anyOf": [*node["anyOf"], null]}


def _closed(properties: Json) -> Json:
    return {"properties": properties, "required": list(properties), "additionalProperties": False}


def wrapped(schema: Json, **beside: Json) -> Json:
    """An object with the schema under `WRAPPER`, in which its references still lead right."""
    top, inner = _only(schema, _AT_THE_TOP), _only(schema, schema.keys() - _AT_THE_TOP)
    name = "Answer"
    while any(name in top.get(key, ()) for key in _DEFINITIONS):
        name += "_"
    # Hosts take references to definitions only, so a root that is referred to becomes one.
    reference = {"$ref": f"#/$defs/{name}"}
    defined = top | {"$defs": top.get("$defs", {}) | {name: inner}}
    redirected = _redirected(defined, reference["$ref"], schema.get("$id", ""))
    if redirected != defined:
        top, inner = redirected, reference
    return {"type": "object"} | _closed({WRAPPER: inner} | beside) | top


def _redirected(schema: Any, root: str, own_id: str) -> Any:
    """A copy in which what referred to the root, or into it, refers to `root`."""
    if isinstance(schema, list):
        return [_redirected(each, root, own_id) for each in schema]
    if not isinstance(schema, dict) or schema.get("$id", own_id) != own_id:  # it has its own root
        return schema
    node = dict(schema)
    for key, inner in schema.items():
        if key in _BY_NAME and isinstance(inner, dict):
            node[key] = {name: _redirected(each, root, own_id) for name, each in inner.items()}
        elif key == "$ref" and isinstance(inner, str):
            base, _, pointer = inner.partition("#")
            anchor, *steps = pointer.split("/")
            is_local = base in ("", own_id.rstrip("#")) and not anchor
            if is_local and _DEFINITIONS.isdisjoint(steps[:1]):
                node[key] = root + pointer
        elif key not in _VALUES:
            node[key] = _redirected(inner, root, own_id)
    return node
