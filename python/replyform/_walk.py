"""Walking Pydantic's core schemas."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

Node = dict[str, Any]

_INNER = (
    "schema",
    "definitions",
    "fields",
    "items_schema",
    "keys_schema",
    "values_schema",
    "extras_schema",
    "choices",
    "steps",
    "lax_schema",
    "strict_schema",
    "json_schema",
    "python_schema",
)
OBJECTS = ("model-fields", "dataclass-args", "typed-dict")


def rebuilt(node: Node, change: Callable[[Node], Node]) -> Node:
    """A copy of `node` with `change` applied to each schema directly inside it."""

    def within(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [within("", it) for it in value]
        if isinstance(value, tuple):
            return (change(value[0]), *value[1:])
        if key in ("fields", "choices"):
            return {name: change(it) for name, it in value.items()}
        return change(value)

    # A dataclass lists its fields' names under the key where others have their schemas.
    inner = ("schema",) if node["type"] == "dataclass" else _INNER
    return {key: within(key, it) if key in inner else it for key, it in node.items()}


def children(node: Node) -> list[Node]:
    found: list[Node] = []

    def note(child: Node) -> Node:
        found.append(child)
        return child

    rebuilt(node, note)
    return found


def descendants(node: Node) -> Iterator[Node]:
    """`node` and all within it. References are not followed."""
    yield node
    for child in children(node):
        yield from descendants(child)


def definitions(root: Node) -> dict[str, Node]:
    return {node["ref"]: node for node in descendants(root) if "ref" in node}


def named_fields(node: Node) -> dict[str, Node]:
    fields = node["fields"]
    return fields if isinstance(fields, dict) else {field["name"]: field for field in fields}


def keys_of(name: str, field: Node) -> list[list[str | int]]:
    """The paths at which Pydantic looks for a field, by its aliases."""
    alias = field.get("validation_alias", name)
    if isinstance(alias, str):
        return [[alias]]
    return list(alias) if isinstance(alias[0], list) else [alias]
