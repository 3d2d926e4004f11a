"""What a JSON Schema's unions need so that the model's reply decides the branch."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ._errors import ReplyError

Schema = dict[str, Any]
_NOTES = ("title", "description", "default", "examples", "x-replyform")


def require_tag(branch: Schema, tag: str, resolve: Callable[[Schema], Schema]) -> None:
    """Pydantic needs a discriminator in the input, even where it has a default."""
    try:
        branch = resolve(branch)
    except (KeyError, LookupError, RuntimeError):
        # A recursive branch is not defined yet. A reply without its tag is still refused.
        return
    for inner in branch.get("anyOf", ()):
        require_tag(inner, tag, resolve)
    if tag in branch.get("properties", ()) and tag not in branch["required"]:
        branch["required"].append(tag)
        branch["properties"][tag].pop("default", None)


def ensure_distinct_branches(root: Schema) -> None:
    """Refuses a union of two classes of one shape, since no reply could say which is meant."""
    for union in _unions(root):
        seen: dict[object, str] = {}
        for branch in union:
            shape = _shape(branch, root, ())
            if not _names_a_class(branch, root):
                continue
            if shape in seen:
                names = f"{seen[shape]} and {_title(branch, root)}"
                why = "have the same shape; give each a `Literal` field that names it"
                raise ReplyError("schema", f"{names} {why}")
            seen[shape] = _title(branch, root)


def _unions(schema: Any) -> Iterator[list[Schema]]:
    if isinstance(schema, dict):
        if isinstance(schema.get("anyOf"), list):
            yield schema["anyOf"]
        schema = [it for key, it in schema.items() if key not in ("default", "examples")]
    for inner in schema if isinstance(schema, list) else ():
        yield from _unions(inner)


def _resolved(schema: Schema, root: Schema) -> Schema:
    name = schema.get("$ref", "").removeprefix("#/$defs/")
    return dict(root.get("$defs", {}).get(name, schema))


def _names_a_class(schema: Schema, root: Schema) -> bool:
    return "$ref" in schema or ("items" in schema and _names_a_class(schema["items"], root))


def _title(schema: Schema, root: Schema) -> str:
    inner = schema.get("items", schema) if "$ref" not in schema else schema
    return str(_resolved(inner, root).get("title", "a branch"))


def _shape(schema: Any, root: Schema, open_refs: tuple[str, ...]) -> object:
    """What decides whether a reply fits `schema`, to a depth of three classes."""
    if isinstance(schema, list):
        return frozenset(_shape(it, root, open_refs) for it in schema)
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema and isinstance(schema["$ref"], str):
        if schema["$ref"] in open_refs:
            return open_refs.index(schema["$ref"])
        if len(open_refs) == 3:
            return schema["$ref"]
        return _shape(_resolved(schema, root), root, (*open_refs, schema["$ref"]))
    shape = set()
    for key, inner in schema.items():
        if key == "properties":
            shape |= {(key, name, _shape(it, root, open_refs)) for name, it in inner.items()}
        elif key == "prefixItems":
            shape |= {(key, at, _shape(it, root, open_refs)) for at, it in enumerate(inner)}
        elif key not in _NOTES:
            shape.add((key, None, _shape(inner, root, open_refs)))
    return frozenset(shape)
