"""Writes the types, bounds and signatures of rustdoc's JSON as Rust text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]


def tagged(value: Json | str) -> tuple[str, Any]:
    """The variant and the content of one of rustdoc's enums."""
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


def listed(opener: str, parts: Iterable[str], closer: str = "") -> str:
    """The parts between an opener and a closer, or nothing if there are none."""
    text = ", ".join(parts)
    return f"{opener}{text}{closer}" if text else ""


@dataclass
class Writer:
    """Leaves out what callers cannot depend on: names of arguments, and the order of bounds."""

    name_of: Callable[[int], str]

    def type(self, node: Json | str) -> str:
        kind, it = tagged(node)
        match kind:
            case "generic" | "primitive":
                return str(it)
            case "resolved_path":
                return self.path(it)
            case "tuple":
                return "(" + ", ".join(map(self.type, it)) + (",)" if len(it) == 1 else ")")
            case "slice":
                return f"[{self.type(it)}]"
            case "array":
                return f"[{self.type(it['type'])}; {it['len']}]"
            case "borrowed_ref":
                lifetime = f"{it['lifetime']} " if it["lifetime"] else ""
                return f"&{lifetime}{'mut ' * it['is_mutable']}{self.type(it['type'])}"
            case "impl_trait":
                return f"impl {self.bounds(it)}"
            case "dyn_trait":
                traits = sorted(self.binder(each) + self.path(each["trait"]) for each in it["traits"])
                return f"(dyn {' + '.join(filter(None, [*traits, it['lifetime']]))})"
            case "function_pointer":
                return f"{self.binder(it)}{'unsafe ' * it['header']['is_unsafe']}fn{self.call(it['sig'])}"
            case "qualified_path":
                trait = f" as {self.path(it['trait'])}" if it["trait"] else ""
                return f"<{self.type(it['self_type'])}{trait}>::{it['name']}{self.arguments(it['args'])}"
        raise NotImplementedError(f"a type of kind {kind}")

    def path(self, path: Json) -> str:
        return self.name_of(path["id"]) + self.arguments(path["args"])

    def arguments(self, node: Json | None) -> str:
        if node is None:
            return ""
        kind, it = tagged(node)
        if kind == "parenthesized":
            return f"({', '.join(map(self.type, it['inputs']))}){self.output(it)}"
        return listed("<", [*map(self.term, it["args"]), *map(self.constraint, it["constraints"])], ">")

    def term(self, node: Json) -> str:
        kind, it = tagged(node)
        return self.type(it) if kind == "type" else str(it if kind == "lifetime" else it["expr"])

    def constraint(self, node: Json) -> str:
        kind, it = tagged(node["binding"])
        return str(node["name"]) + (f" = {self.term(it)}" if kind == "equality" else f": {self.bounds(it)}")

    def bounds(self, nodes: list[Json]) -> str:
        return " + ".join(sorted(map(self.bound, nodes)))

    def bound(self, node: Json) -> str:
        kind, it = tagged(node)
        if kind == "trait_bound":
            return self.binder(it) + ("?" if it["modifier"] == "maybe" else "") + self.path(it["trait"])
        return str(it) if kind == "outlives" else f"use<{', '.join(tagged(each)[1] for each in it)}>"

    def binder(self, node: Json) -> str:
        return listed("for<", (each["name"] for each in node["generic_params"]), "> ")

    def parameters(self, generics: Json) -> str:
        names = []
        for parameter in generics["params"]:
            kind, it = tagged(parameter["kind"])
            if kind == "const":
                names.append(f"const {parameter['name']}: {self.type(it['type'])}")
            elif not it.get("is_synthetic"):
                names.append(parameter["name"] + (f" = {self.type(it['default'])}" if it.get("default") else ""))
        return listed("<", names, ">")

    def where(self, generics: Json) -> str:
        """Every bound by itself, whether it stood beside its parameter or in a `where` clause."""
        bounds: set[tuple[str, str]] = set()
        for parameter in generics["params"]:
            it = tagged(parameter["kind"])[1]
            if not it.get("is_synthetic"):
                stated = [*it.get("outlives", []), *map(self.bound, it.get("bounds", []))]
                bounds.update((parameter["name"], bound) for bound in stated)
        for kind, it in map(tagged, generics["where_predicates"]):
            if kind == "bound_predicate":
                bounds.update((self.binder(it) + self.type(it["type"]), self.bound(each)) for each in it["bounds"])
            elif kind == "lifetime_predicate":
                bounds.update((it["lifetime"], each) for each in it["outlives"])
            else:
                bounds.add((self.type(it["lhs"]), f"== {self.term(it['rhs'])}"))
        return listed(" where ", (f"{subject}: {bound}" for subject, bound in sorted(bounds)))

    def call(self, signature: Json) -> str:
        inputs = ("self: " * (name == "self") + self.type(type_) for name, type_ in signature["inputs"])
        return f"({', '.join(inputs)}){self.output(signature)}"

    def output(self, node: Json) -> str:
        return f" -> {self.type(node['output'])}" if node["output"] else ""
