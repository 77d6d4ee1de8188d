"""What OpenAI, Mistral, DeepSeek, Groq and Gemini refuse in schemas and replayed reasoning."""

from itertools import chain


def refusal(path, headers, body):
    if not isinstance(body, dict):
        return None
    fault = None
    if path.endswith(("/responses", "/chat/completions")):
        fault = next(chain(_strict_faults(body), _format_faults(body), _replay_faults(body)), None)
    elif "enerateContent" in path:
        schema = body.get("generationConfig", {}).get("responseJsonSchema")
        if any("$ref" in node and any(k[0] != "$" for k in node) for node in _nodes(schema)):
            fault = "$ref cannot have other properties"
    return (400, {"error": {"message": fault}}) if fault else None


def _nodes(schema):
    if isinstance(schema, dict):
        yield schema
        named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        for inner in (*named, *schema.get("anyOf", ()), schema.get("items")):
            yield from _nodes(inner)


def _strict_faults(body):
    formats = [
        body.get("text", {}).get("format", {}),
        body.get("response_format", {}).get("json_schema", {}),
        *(tool.get("function", tool) for tool in body.get("tools", ())),
    ]
    for described in formats:
        schema = described.get("schema") or described.get("parameters")
        for node in _nodes(schema if described.get("strict") else None):
            if "oneOf" in node:
                yield "Invalid schema: 'oneOf' is not permitted."
            if "$ref" in node and len(node) > 1:
                yield "Invalid schema: $ref cannot have keywords."
            if not node.get("$ref", "#/$defs/").startswith("#/$defs/") and node["$ref"] != "#":
                yield "Invalid schema: reference can only point to definitions at the top level."
            if node.get("type") == "object":
                if node.get("additionalProperties") is not False:
                    yield "Invalid schema: 'additionalProperties' is required to be false."
                if set(node.get("required", ())) != set(node.get("properties", ())):
                    yield "Invalid schema: 'required' must include every key in properties."


def _format_faults(body):
    model, kind = body.get("model", ""), body.get("response_format", {}).get("type")
    if kind == "json_schema" and model.startswith("deepseek-"):
        yield "This response_format type is unavailable now"
    if kind == "json_schema" and model.endswith("-versatile"):
        yield "This model does not support response format `json_schema`."
    if kind == "json_object" and "json" not in str(body["messages"]).lower():
        yield "Prompt must contain the word 'json' in some form."


def _replay_faults(body):
    model = body.get("model", "")
    for message in body.get("messages", ()):
        calls = message.get("tool_calls")
        if calls and model.startswith("deepseek-") and "reasoning_content" not in message:
            yield "Missing `reasoning_content` field in the assistant message."
        if calls and model.startswith("gemini-3") and "extra_content" not in calls[0]:
            yield "Function call is missing a thought_signature."
        if model.startswith("mistral-") and message.keys() & {"reasoning_content", "reasoning"}:
            yield "Extra inputs are not permitted."
