"""What Claude rejects, on Anthropic's API and on Bedrock, and what Nova does."""

import hashlib
import json
import re

_UNSUPPORTED = {"minimum", "maximum", "multipleOf", "minLength", "maxLength", "maxItems", "oneOf"}
_BOUND = "Invalid `signature` in `thinking` block. The block is bound to a different conversation."


def signature(body, messages):
    """One that is checked against all that came before it."""
    prefix = [body.get("system"), body.get("tools"), body.get("toolConfig"), messages]
    return "bound:" + hashlib.sha256(json.dumps(prefix, sort_keys=True).encode()).hexdigest()


def refusal(path, headers, body):
    is_claude_or_nova = "/v1/messages" in path or "/converse" in path
    if not (is_claude_or_nova and isinstance(body, dict) and body.get("messages")):
        return None
    if not (said := next(_faults(path, body), None)):
        return None
    if "/converse" in path:
        return 400, {"message": said}
    return 400, {"type": "error", "error": {"type": "invalid_request_error", "message": said}}


def _faults(path, body):
    messages = body["messages"]
    if "nova" in path and messages[0]["role"] != "user":
        yield "A conversation must start with a user message."
    for at, message in enumerate(messages):
        for block in message["content"] if isinstance(message["content"], list) else ():
            signed = block.get("reasoningContent", {}).get("reasoningText", block)
            given = signed.get("signature", "")
            if given.startswith("bound:") and given != signature(body, messages[:at]):
                yield f"messages.{at}.content.0: {_BOUND}"
    schemas = list(filter(None, _enforced_schemas(body)))
    for schema in schemas:
        yield from _schema_faults(schema)
        for name, inner in schema.get("$defs", {}).items():
            if f'"#/$defs/{name}"' in json.dumps(inner):
                yield "Circular reference detected in schema definitions"
    if schemas and re.search("fable-5|opus-4-1|nova|llama", path):
        yield "This model doesn't support the outputConfig field."
    if not body.get("model", "").endswith("-5-6"):
        yield from _count_faults(schemas)


def _count_faults(schemas):
    fields = [(s, *field) for s in schemas for field in s.get("properties", {}).items()]
    if sum(key not in schema.get("required", ()) for schema, key, _ in fields) > 24:
        yield "Schemas contains too many optional parameters"
    if sum("anyOf" in inner or isinstance(inner.get("type"), list) for *_, inner in fields) > 16:
        yield "Schemas contains too many parameters with union types"


def _enforced_schemas(body):
    yield body.get("output_config", {}).get("format", {}).get("schema")
    if text_format := body.get("outputConfig", {}).get("textFormat"):
        yield json.loads(text_format["structure"]["jsonSchema"]["schema"])
    for tool in body.get("tools", []) + body.get("toolConfig", {}).get("tools", []):
        if (spec := tool.get("toolSpec", tool)).get("strict"):
            yield spec.get("input_schema") or spec["inputSchema"]["json"]


def _schema_faults(schema):
    if not isinstance(schema, dict):
        return
    for keyword in _UNSUPPORTED & schema.keys():
        yield f"Schema keyword '{keyword}' is not supported"
    if "enum" in schema and isinstance(schema.get("type"), list):
        yield "Enum value does not match declared type"
    if schema.get("minItems", 0) > 1:
        yield "'minItems' values other than 0 or 1 are not supported"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "For 'object' type, 'additionalProperties' must be explicitly set to false"
    named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    for inner in [*named, schema.get("items"), *schema.get("anyOf", ()), *schema.get("allOf", ())]:
        yield from _schema_faults(inner)
