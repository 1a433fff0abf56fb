"""JSON Schemas plain enough for every vendor's function calling: no references, no null unions."""

from typing import Any

from council.model.base import Model


def portable_schema(model: type[Model]) -> dict[str, Any]:
    """Returns the model's schema with its references written out and its nulls left out."""
    schema = model.model_json_schema()
    return _plain(schema, schema.pop("$defs", {}))


def _plain(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    node = dict(node)
    if "anyOf" in node:  # only ever `X | None`, and an absent field already says None
        node = node.pop("anyOf")[0] | node
    if "$ref" in node:
        node = definitions[node.pop("$ref").rpartition("/")[2]] | node
    node.pop("title", None)
    if not node.get("default"):
        node.pop("default", None)
    if "items" in node:
        node["items"] = _plain(node["items"], definitions)
    if fields := node.get("properties"):
        node["properties"] = {name: _plain(each, definitions) for name, each in fields.items()}
    return node
