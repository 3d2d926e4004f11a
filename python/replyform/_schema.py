"""The JSON Schema that makes the library give Pydantic just what the model stated.

Pydantic's own schema will not do. Under it a decimal passes through a float, a hidden field can be
set, an alias is unknown, and a string is converted before the validator that was written for it.
"""

from __future__ import annotations

import enum
import re
from collections.abc import Sequence
from typing import Any, cast

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_jsonable_python

from ._docs import attribute_docs
from ._errors import ReplyError
from ._scalars import DURATION, MOMENTS
from ._types import mark
from ._unions import ensure_distinct_branches, require_tag
from ._walk import OBJECTS, Node, children, definitions, descendants, keys_of

# The library reads this form, and no other, as a number that keeps its digits.
_DECIMAL = {"type": ["string", "number"], "pattern": r"^-?\d+(\.\d+)?([eE]\d+)?$"}
_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
# JSON Schema's word characters are ASCII, and it has no inline flags.
_PYTHONS_OWN_PATTERN = re.compile(r"\\[wWbBAZzpP]|\(\?[A-Za-z]")
_CONVERTED = ("int", "float", "decimal", "bool", "date", "datetime", "time", "timedelta", "uuid")


def json_schema(core_schema: Any) -> dict[str, Any]:
    schema = _Generator(core_schema).generate(core_schema)
    ensure_distinct_branches(schema)
    return schema


def shows_names(node: Node) -> bool:
    """Whether an enum is asked for by its members' names, as values such as 1 and 2 say nothing."""
    is_text = all(isinstance(member.value, str) for member in node["members"])
    return not is_text and not issubclass(node["cls"], enum.Flag)


def beneath_validators(root: Node) -> set[int]:
    """The ids of the nodes whose input a validator of the user's sees first."""
    known, found, seen = definitions(root), set(), set()

    def visit(node: Node, is_direct: bool) -> None:
        target = known.get(node.get("schema_ref", ""), node)
        # A model's validator seldom respells labels, and any text in their place costs the prompt.
        takes_text = is_direct and target["type"] in ("enum", "literal", "list", "set")
        if target["type"] in (*_CONVERTED, "str") or takes_text:
            found.add(id(node))
        if id(target) not in seen:
            seen.add(id(target))
            for child in children(target):
                visit(child, is_direct and target["type"] not in OBJECTS)

    for node in descendants(root):
        is_early = node["type"] in ("function-before", "function-wrap")
        if is_early and "json_schema_input_schema" not in node:
            module = getattr(node["function"]["function"], "__module__", None) or ""
            if module.partition(".")[0] not in ("pydantic", "replyform"):
                visit(node["schema"], True)
    return found


def _noted(schema: dict[str, Any], note: str) -> dict[str, Any]:
    """Tells the model a rule that Pydantic alone checks. A field's description comes before it."""
    return {**schema, "$comment": note}


class _Generator(GenerateJsonSchema):
    def __init__(self, root: Node) -> None:
        super().__init__(by_alias=True)
        self._raw, self._known = beneath_validators(root), definitions(root)
        self._docs: list[dict[str, str]] = [{}]

    def sort(self, value: Any, parent_key: str | None = None) -> Any:
        """Keeps the order, and moves each note into the description, which is now final."""
        if isinstance(value, list):
            return [self.sort(it) for it in value]
        if not isinstance(value, dict) or parent_key in ("default", "const", "examples"):
            return value
        schema = {
            key: self.sort(it, None if parent_key == "properties" else key)
            for key, it in value.items()
        }
        if parent_key != "properties" and (note := schema.pop("$comment", None)):
            about = schema.get("description")
            schema["description"] = f"{about} ({note})" if about else note
        return schema

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def generate_inner(self, schema: Any) -> dict[str, Any]:
        generated = super().generate_inner(schema)
        if id(schema) not in self._raw or schema["type"] == "str":
            return generated
        # Text fits the second branch unconverted, so the validator gets it as the model wrote it.
        return {"anyOf": [generated, {"type": "string"}]}

    def int_schema(self, schema: Any) -> dict[str, Any]:
        return {**super().int_schema(schema), "format": "int128"}

    def decimal_schema(self, schema: Any) -> dict[str, Any]:
        bounds = {key: schema[name] for name, key in _BOUNDS.items() if name in schema}
        numbers = {key: int(it) if it == int(it) else float(it) for key, it in bounds.items()}
        places = schema.get("decimal_places")
        decimal = _DECIMAL | numbers
        return decimal if places is None else _noted(decimal, f"at most {places} decimal places")

    def str_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().str_schema(schema)
        strips = schema.get("strip_whitespace", self._config.str_strip_whitespace)
        if strips or id(schema) in self._raw:
            keys = ["pattern", "minLength", "maxLength"]
        else:
            keys = ["pattern"] if _PYTHONS_OWN_PATTERN.search(generated.get("pattern", "")) else []
        rules = [f"{key} {generated.pop(key)}" for key in keys if key in generated]
        return _noted(generated, ", ".join(rules)) if rules else generated

    def datetime_schema(self, schema: Any) -> dict[str, Any]:
        return self._moment("date-time", schema)

    def time_schema(self, schema: Any) -> dict[str, Any]:
        return self._moment("time", schema)

    def _moment(self, name: str, schema: Node) -> dict[str, Any]:
        """A format that demands an offset would invite the model to invent one."""
        aware, naive = ({"type": "string", "format": it} for it in (name, f"partial-{name}"))
        match schema.get("tz_constraint"):
            case None:
                return {"anyOf": [naive, aware]}
            case "naive":
                return naive
        return aware

    def timedelta_schema(self, schema: Any) -> dict[str, Any]:
        # The format `duration` refuses `PT1H30S`.
        return _noted({"type": "string", "pattern": DURATION}, MOMENTS["timedelta"][1])

    def json_schema(self, schema: Any) -> dict[str, Any]:
        raise ReplyError("schema", "what a `Json` string holds cannot be checked; use its own type")

    def enum_schema(self, schema: Any) -> dict[str, Any]:
        cls, generated = schema["cls"], super().enum_schema(schema)
        head: dict[str, Any] = {
            key: generated[key] for key in ("title", "description") if key in generated
        }
        if issubclass(cls, enum.Flag):
            flags = ", ".join(f"{it.value} for {it.name}" for it in schema["members"])
            return _noted({**head, "type": "integer"}, f"the sum of any of {flags}")
        docs, labels = attribute_docs(cls), []
        for member in dict.fromkeys(schema["members"]):
            label: dict[str, Any] = {"const": member.name if shows_names(schema) else member.value}
            if shows_names(schema) and isinstance(member.value, (int, float)):
                mark(label, "label_aliases", [str(to_jsonable_python(member.value))])
            labels.append(
                label | ({"description": docs[member.name]} if member.name in docs else {})
            )
        return {**head, "oneOf": labels}

    def encode_default(self, dft: Any) -> Any:
        """A default is spelt as the model would have to spell it."""
        if isinstance(dft, (list, tuple)):
            return [self.encode_default(it) for it in dft]
        if isinstance(dft, enum.Enum) and shows_names({"cls": type(dft), "members": type(dft)}):
            return dft.name
        return super().encode_default(dft)

    def dict_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().dict_schema(schema)
        keys = schema.get("keys_schema", {})
        keys = self._known.get(keys.get("schema_ref", ""), keys)
        if keys.get("type") == "enum" and shows_names(keys):
            spellings = [
                it for member in keys["members"] for it in (member.name, str(member.value))
            ]
            generated["propertyNames"] = {"enum": spellings}
        elif keys.get("type") == "int":
            values = generated.get("additionalProperties", True)
            generated |= {"patternProperties": {r"^-?\d+$": values}, "additionalProperties": False}
        elif id(keys) in self._raw or "anyOf" in generated.get("propertyNames", {}):
            generated.pop("propertyNames", None)
        return generated

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        generated = super().tagged_union_schema(schema)
        if "discriminator" in generated:
            tag = generated.pop("discriminator")["propertyName"]
            for branch in generated["oneOf"]:
                require_tag(branch, tag, self.resolve_ref_schema)
        return {"anyOf": generated["oneOf"]}

    def model_schema(self, schema: Any) -> dict[str, Any]:
        return self._of_class(super().model_schema, schema)

    def dataclass_schema(self, schema: Any) -> dict[str, Any]:
        return self._of_class(super().dataclass_schema, schema)

    def typed_dict_schema(self, schema: Any) -> dict[str, Any]:
        return self._of_class(super().typed_dict_schema, schema)

    def _of_class(self, generate: Any, schema: Node) -> dict[str, Any]:
        self._docs.append(attribute_docs(schema["cls"]) if "cls" in schema else {})
        try:
            generated: dict[str, Any] = generate(schema)
        finally:
            self._docs.pop()
        hidden = generated.pop("x-hidden", None)
        if generated.get("additionalProperties", False) is False:
            # With no field to declare, the library would keep every key.
            if generated.get("properties") == {}:
                generated["additionalProperties"] = False
        elif hidden:
            generated["propertyNames"] = {"not": {"enum": hidden}}
        return generated

    def _named_required_fields_schema(
        self, named_required_fields: Sequence[tuple[str, bool, Any]]
    ) -> dict[str, Any]:
        generated: dict[str, Any] = {"type": "object", "properties": {}, "required": []}
        keys = {name: self._keys(name, field) for name, _, field in named_required_fields}
        taken = {own[0] for own in keys.values()}
        for name, is_required, field in named_required_fields:
            key, *aliases = keys[name]
            one = super()._named_required_fields_schema([(name, is_required, field)])
            if not one["properties"] or field.get("init") is False:
                generated.setdefault("x-hidden", []).extend(keys[name])
                continue
            (shown,) = one["properties"].values()
            if name in self._docs[-1]:
                shown.setdefault("description", self._docs[-1][name])
            if aliases := [it for it in aliases if it not in taken]:
                mark(shown, "aliases", aliases)
            generated["properties"][key] = shown
            generated["required"] += [key] * is_required
        return mark(generated, "skips_undeclared", True)

    def _keys(self, name: str, field: Node) -> list[str]:
        """The key that Pydantic reads for a field, and then the others that name it."""
        paths = keys_of(name, field)
        if any(len(path) > 1 for path in paths):
            why = "an AliasPath cannot be shown to a model; use a nested model"
            raise ReplyError("schema", f"{name}: {why}")
        aliases = [cast(str, path[0]) for path in paths]
        keys = [*aliases, name] if self._config.validate_by_alias else [name, *aliases]
        return list(dict.fromkeys(keys))
