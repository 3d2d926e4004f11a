"""Lists the public API of some crates, one fact a line, so that any break removes a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from signatures import Json, Writer, listed, tagged

# rustdoc shows these, but stable Rust cannot name them.
UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}
NAMESPACES = {"function": "value", "constant": "value", "static": "value", "macro": "macro", "proc_macro": "macro"}
UNNAMEABLE = "{private}"

# An id holds within one crate's JSON. The place of definition and the kind hold across crates.
Definition = tuple[tuple[str, ...], str]


@dataclass(frozen=True)
class Item:
    """An item as one crate's JSON knows it."""

    crate: str
    id: int


class Api:
    def __init__(self, crates: dict[str, Json]) -> None:
        """Takes rustdoc's JSON by crate name. An item is described under the first crate to export it."""
        self.crates = crates
        self.defined = {
            self.definition(Item(crate, int(id_))): Item(crate, int(id_))
            for crate, doc in crates.items()
            for id_, summary in doc["paths"].items()
            if summary["crate_id"] == 0 and id_ in doc["index"]
        }
        # A derive macro has another id in `paths` than in `index`.
        self.defined |= {
            ((crate, node["name"]), "proc_derive"): Item(crate, node["id"])
            for crate, doc in crates.items()
            for node in doc["index"].values()
            if "proc_macro" in node["inner"]
        }
        self.exports = [each for crate, doc in crates.items() for each in self.walk(crate, Item(crate, doc["root"]))]
        self.public = {item: path for path, item in reversed(self.exports) if self.is_ours(item)}

    def lines(self) -> Iterator[str]:
        for path, item in self.exports:
            if self.public.get(item) == path:
                yield from self.describe(path, item)
            else:
                yield f"{path}: use {self.name(item)}"
        for crate, doc in self.crates.items():
            for node in doc["index"].values():
                if "impl" in node["inner"] and node["crate_id"] == 0:
                    yield from self.implementation(crate, node["inner"]["impl"])

    def definition(self, item: Item) -> Definition:
        summary = self.crates[item.crate]["paths"][str(item.id)]
        return tuple(summary["path"]), summary["kind"]

    def is_ours(self, item: Item) -> bool:
        node = self.crates[item.crate]["index"].get(str(item.id))
        return node is not None and node["crate_id"] == 0

    def at_home(self, item: Item) -> Item:
        return item if self.is_ours(item) else self.defined.get(self.definition(item), item)

    def node(self, item: Item) -> Json:
        node: Json = self.crates[item.crate]["index"][str(item.id)]
        return node

    def inner(self, item: Item) -> tuple[str, Any]:
        return tagged(self.node(item)["inner"]) if self.is_ours(item) else ("foreign", None)

    def members(self, crate: str, ids: list[int | None]) -> dict[str, Item]:
        return {self.node(Item(crate, id_))["name"]: Item(crate, id_) for id_ in ids if id_ is not None}

    def writer(self, crate: str) -> Writer:
        return Writer(lambda id_: self.name(Item(crate, id_)))

    def name(self, item: Item) -> str:
        """A name that stays when a private module moves, here or in a dependency."""
        if str(item.id) not in self.crates[item.crate]["paths"]:
            return self.public.get(item, UNNAMEABLE)
        (crate, *rest), _ = self.definition(item)
        if crate in self.crates:
            return self.public.get(self.at_home(item), UNNAMEABLE)
        if crate in ("core", "alloc", "std"):
            return "::".join(["std", *rest[:-1][:1], *rest[-1:]])
        return "::".join([crate, *rest[-1:]])

    def scope(self, module: Item) -> dict[tuple[str, str], Item]:
        """What a module exports, by name and namespace. Its own names shadow those of a glob."""
        globbed: dict[tuple[str, str], Item] = {}
        own: dict[tuple[str, str], Item] = {}
        for id_ in self.inner(module)[1]["items"]:
            item = Item(module.crate, id_)
            name, (kind, it) = self.node(item)["name"], self.inner(item)
            if kind == "use":
                name, item = it["name"], self.at_home(Item(module.crate, it["id"]))
                if it["is_glob"]:
                    globbed |= self.scope(item)
                    continue
            own[name, NAMESPACES.get(self.inner(item)[0], "type")] = item
        return globbed | own

    def walk(self, path: str, module: Item) -> Iterator[tuple[str, Item]]:
        yield path, module
        for (name, _), item in self.scope(module).items():
            if self.inner(item)[0] == "module":
                yield from self.walk(f"{path}::{name}", item)
            else:
                yield f"{path}::{name}", item

    def describe(self, path: str, item: Item, context: str = "") -> Iterator[str]:
        write, (kind, it) = self.writer(item.crate), self.inner(item)
        generics = it.get("generics", {"params": [], "where_predicates": []})
        parameters, where = write.parameters(generics), write.where(generics) + context
        match kind:
            case "module":
                yield f"{path}: mod"
            case "proc_macro":
                yield f"{path}: {it['kind']} macro"
                yield from (f"{path}: takes #[{helper}]" for helper in it["helpers"])
            case "function":
                header = "async " * it["header"]["is_async"] + "unsafe " * it["header"]["is_unsafe"]
                yield f"{path}: {header}fn{parameters}{write.call(it['sig'])}{where}"
                if it["header"]["is_const"]:
                    yield f"{path}: is const{context}"
            case "constant" | "assoc_const" | "static":
                yield f"{path}: {kind} {write.type(it['type'])}{context}"
            case "type_alias" | "assoc_type":
                bounds = f": {write.bounds(it['bounds'])}" if it.get("bounds") else ""
                value = f" = {write.type(it['type'])}" if it["type"] else ""
                yield f"{path}: type{parameters}{bounds}{value}{where}"
            case "struct":
                yield f"{path}: struct{parameters}{where}"
                yield from self.fields(path, item)
            case "enum":
                yield f"{path}: enum{parameters}{where}"
                variants = self.members(item.crate, it["variants"])
                if self.is_exhaustive(item) and not it["has_stripped_variants"]:
                    yield f"{path}: has exactly the variants {', '.join(variants)}"
                # `as` and a derived `Ord` show the position.
                for position, (name, variant) in enumerate(variants.items()):
                    stated = self.inner(variant)[1]["discriminant"]
                    yield f"{path}::{name}: variant {position}" + (f" = {stated['value']}" if stated else "")
                    yield from self.fields(f"{path}::{name}", variant)
            case "trait":
                bounds = f": {write.bounds(it['bounds'])}" if it["bounds"] else ""
                yield f"{path}: {'unsafe ' * it['is_unsafe']}trait{parameters}{bounds}{where}"
                if it["is_dyn_compatible"]:
                    yield f"{path}: is dyn compatible"
                members = self.members(item.crate, it["items"])
                required = sorted(name for name, member in members.items() if not self.has_default(member))
                yield f"{path}: requires exactly ({', '.join(required)})"
                for name, member in members.items():
                    yield from self.describe(f"{path}::{name}", member)
            case _:
                raise NotImplementedError(f"{path} is an item of kind {kind}")

    def is_exhaustive(self, item: Item) -> bool:
        return "non_exhaustive" not in self.node(item)["attrs"]

    def has_default(self, member: Item) -> bool:
        kind, it = self.inner(member)
        return bool(it[{"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[kind]])

    def fields(self, path: str, owner: Item) -> Iterator[str]:
        _, it = tagged(self.inner(owner)[1]["kind"])
        ids = it["fields"] if isinstance(it, dict) else it or []
        fields = self.members(owner.crate, ids)
        for name, field in fields.items():
            yield f"{path}.{name}: {self.writer(owner.crate).type(self.inner(field)[1])}"
        has_private = it["has_stripped_fields"] if isinstance(it, dict) else None in ids
        if self.is_exhaustive(owner) and not has_private:
            names = ", ".join(sorted(fields))
            form = (
                "no fields"
                if it is None
                else f"the fields {{{names}}}"
                if isinstance(it, dict)
                else f"the fields ({names})"
            )
            yield f"{path}: has exactly {form}"

    def implementation(self, crate: str, it: Json) -> Iterator[str]:
        # A blanket impl is listed once where it is written, not under each type that it reaches.
        if it["blanket_impl"] or it["is_negative"]:
            return
        write, trait = self.writer(crate), it["trait"]
        subject = write.type(it["for"])
        head = f"impl{write.parameters(it['generics'])}" + (f" {write.path(trait)}" if trait else "")
        where = write.where(it["generics"])
        if UNNAMEABLE in subject + head or (trait and write.name_of(trait["id"]).split("::")[-1] in UNSTABLE_TRAITS):
            return
        members = self.members(crate, it["items"])
        if trait:
            yield f"{subject}: {head}{where}"
        for name, member in members.items():
            if not trait:
                yield from self.describe(f"{subject}::{name}", member, listed(f"; in {head}", filter(None, [where])))
            elif self.inner(member)[0] == "assoc_type":
                yield from self.describe(f"{subject}::{name}", member, f"; in {head}")
