"""Keeps Pydantic from choosing a union's class by its place, where defaults let several fit."""

from __future__ import annotations

from itertools import combinations
from typing import Any, NamedTuple

from ._walk import OBJECTS, Node, keys_of, named_fields


class Branch(NamedTuple):
    """A class in a union: its name, the schema under each key, and the keys that it requires."""

    name: str
    fields: dict[str | int, Node]
    required: set[str | int]

    def may_take(self, stated: dict[Any, Any]) -> bool:
        if not self.required <= stated.keys() <= self.fields.keys():
            return False
        return all(it in self.fields[key].get("expected", [it]) for key, it in stated.items())


def branch_of(choice: Any, known: dict[str, Node]) -> Branch | None:
    """One of a union's choices, if it is a class."""
    node, name = choice[0] if isinstance(choice, tuple) else choice, "a branch"
    while True:
        name = node["cls"].__name__ if "cls" in node else name
        if node["type"] in OBJECTS:
            break
        node = known.get(node.get("schema_ref", "")) or node.get("schema")
        if node is None:
            return None
    branch = Branch(name, {}, set())
    for own, field in named_fields(node).items():
        key, schema = keys_of(own, field)[0][0], field["schema"]
        has_default = schema["type"] == "default"
        branch.fields[key] = schema["schema"] if has_default else schema
        if field.get("required", True) and not has_default:
            branch.required.add(key)
    return branch


def ensure_one_fits(branches: list[Branch], stated: object) -> object:
    """Refuses an object that two classes take alike, unless it states the whole of one."""
    if not isinstance(stated, dict):
        return stated
    fitting = [it for it in branches if it.may_take(stated)]
    if all(len(it.fields) > len(stated) for it in fitting):
        for one, other in combinations(fitting, 2):
            if all(_type(one.fields[key]) == _type(other.fields[key]) for key in stated):
                raise ValueError(
                    f"this fits both {one.name} and {other.name}; state a field that tells which"
                )
    return stated


def _type(node: Node) -> object:
    inner = [node[key] for key in ("schema", "items_schema") if isinstance(node.get(key), dict)]
    return node["type"], node.get("cls"), node.get("schema_ref"), [_type(it) for it in inner]
