"""Pydantic's validator for a type, changed where it would lose or invent a part of the answer."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from pydantic_core import SchemaValidator, core_schema

from . import _scalars
from ._branches import branch_of, ensure_one_fits
from ._errors import Path, ReplyError
from ._schema import beneath_validators, shows_names
from ._types import NEEDS_READING
from ._walk import OBJECTS, Node, children, definitions, descendants, keys_of, named_fields, rebuilt

_IGNORED = (None, "ignore")


class Validators:
    def __init__(self, root: Any) -> None:
        self._raw = beneath_validators(root)
        self._known = definitions(root)
        self._in_unions: set[int] = set()
        self._in_keys: set[int] = set()
        for node in descendants(root):
            if node["type"] == "union":
                self._note(node, self._in_unions)
            elif "keys_schema" in node:
                self._note(node["keys_schema"], self._in_keys)
        self.need_reading = any(NEEDS_READING in it.get("metadata", ()) for it in descendants(root))
        self._root = self._changed(root, {})
        self.whole = _validator(self._root, None)

    def _note(self, node: Node, found: set[int]) -> None:
        node = self._known.get(node.get("schema_ref", ""), node)
        if id(node) not in found:
            found.add(id(node))
            for child in children(node):
                self._note(child, found)

    def _changed(self, node: Node, config: Node) -> Node:
        config = node.get("config", config)
        changed = rebuilt(node, partial(self._changed, config=config))
        # The library has checked the types, and strictness would take no list for a tuple once a
        # function has turned the JSON into Python's values.
        changed.pop("strict", None)
        if "config" in node:
            changed["config"] = {**node["config"], "strict": False}
        if node["type"] in ("datetime", "time", "timedelta"):
            changed["microseconds_precision"] = "error"
        is_unchecked = id(node) in self._in_unions or id(node) in self._in_keys
        match node["type"]:
            case kind if kind in OBJECTS and id(node) in self._in_unions:
                # The library has dropped the keys that the branch does not declare. So with this,
                # no other branch takes the value when a validator refuses the one that was meant.
                if (node.get("extra_behavior") or config.get("extra_fields_behavior")) in _IGNORED:
                    changed["extra_behavior"] = "forbid"
            case "enum" if shows_names(node):
                # A key is text, so there a member's own JSON is its value's digits.
                members = {str(it.value): it for it in node["members"]} | dict(
                    node["cls"].__members__
                )
                return _preceded(partial(_member, members), changed, "function-before")
            case _ if "keys_schema" in node and _may_merge_keys(node["keys_schema"], config):
                return _preceded(_keep_every_key, changed, "function-wrap")
            case "set" | "frozenset" if _may_merge_keys(node["items_schema"], config):
                return _preceded(_keep_every_key, changed, "function-wrap")
            case kind if kind in _scalars.MOMENTS and id(node) in self._raw:
                return _preceded(partial(_scalars.in_iso_form, kind), changed, "function-before")
            case kind if kind in _scalars.MOMENTS and is_unchecked:
                alone = SchemaValidator({key: it for key, it in changed.items() if key != "ref"})
                return _preceded(partial(_scalars.moment, kind, alone), changed, "function-before")
            case "decimal" if id(node) in self._in_unions and id(node) not in self._raw:
                return _preceded(_scalars.decimal, changed, "function-before")
            case "union" if node.get("mode") != "left_to_right":
                return self._decided_by_the_reply(node, changed)
        return changed

    def _decided_by_the_reply(self, union: Node, changed: Node) -> Node:
        branches = [branch_of(it, self._known) for it in union["choices"]]
        # Of classes that fit equally, Pydantic takes the first. So the smallest goes first.
        sizes = [len(it.fields) if it else 0 for it in branches]
        places = [at for at, it in enumerate(branches) if it]
        choices = list(changed["choices"])
        for place, taken in zip(places, sorted(places, key=sizes.__getitem__), strict=True):
            changed["choices"][place] = choices[taken]
        if sum(len(it.required) < len(it.fields) for it in branches if it) < 2:
            return changed
        classes = [it for it in branches if it]
        return _preceded(partial(ensure_one_fits, classes), changed, "function-before")

    def of_item(self, path: Path) -> SchemaValidator:
        """The validator for one item of the list at `path`."""
        known, config = definitions(self._root), None
        node, steps = self._root, list(path)
        while steps or "items_schema" not in node:
            config = node.get("config", config)
            if node["type"] in OBJECTS and steps:
                key, fields = steps.pop(0), named_fields(node).items()
                node = next(it for name, it in fields if key == name or [key] in keys_of(name, it))
            elif inner := known.get(node.get("schema_ref", "")) or node.get("schema"):
                node = inner
            elif "json_schema" in node:
                node = node["json_schema"]
            else:
                raise ReplyError("schema", f"no one type of item stands at {path}")
        item = node["items_schema"]
        item = item[0] if isinstance(item, list) else item
        return _validator(
            {**self._root, "schema": item} if "definitions" in self._root else item, config
        )


def _validator(schema: Any, config: Any) -> SchemaValidator:
    # A model's own validator, if it were reused, would not have these changes.
    return SchemaValidator(schema, config, _use_prebuilt=False)


def _preceded(function: Callable[..., Any], node: Node, kind: str) -> Node:
    """`node`, with `function` run on its input first. References to it now lead to both."""
    make: Any = core_schema.no_info_before_validator_function
    if kind == "function-wrap":
        make = core_schema.no_info_wrap_validator_function
    return dict(make(function, node, ref=node.pop("ref", None)))


def _member(members: Any, name: object) -> object:
    return members[name] if isinstance(name, str) and name in members else name


def _may_merge_keys(keys: Node, config: Node) -> bool:
    changes = ("strip_whitespace", "to_lower", "to_upper")
    changes_text = any(keys.get(it) or config.get(f"str_{it}") for it in changes)
    return changes_text or keys["type"] not in ("any", "str", "literal")


def _keep_every_key(stated: Any, validate: Callable[[Any], Any]) -> Any:
    validated = validate(stated)
    if len(validated) != len(stated):
        raise ValueError("two keys or items are the same, spelt in two ways")
    return validated
