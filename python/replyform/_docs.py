"""Docstrings of attributes and enum members, which Python keeps only in the source."""

from __future__ import annotations

import ast
import inspect
from itertools import pairwise


def attribute_docs(cls: type) -> dict[str, str]:
    """The string under each assignment in `cls` and its bases, where their source is at hand."""
    docs: dict[str, str] = {}
    # A `TypedDict` keeps its bases out of its `__mro__`.
    for base in reversed([*cls.__bases__, *vars(cls).get("__orig_bases__", ())]):
        if isinstance(base, type) and base.__module__.partition(".")[0] not in _LIBRARIES:
            docs |= attribute_docs(base)
    return docs | _own_docs(cls)


_LIBRARIES = ("builtins", "enum", "pydantic", "typing")


def _own_docs(cls: type) -> dict[str, str]:
    try:
        source = inspect.getsource(cls)
        # Dedenting would fail on a nested class that holds a string with no indent.
        tree = ast.parse(f"if True:\n{source}" if source[0].isspace() else source)
    except (OSError, TypeError, SyntaxError):
        return {}
    body = next((it.body for it in ast.walk(tree) if isinstance(it, ast.ClassDef)), [])
    docs = {}
    for statement, following in pairwise(body):
        match statement, following:
            case (
                ast.AnnAssign(target=ast.Name(id=name)) | ast.Assign(targets=[ast.Name(id=name)]),
                ast.Expr(value=ast.Constant(value=str(text))),
            ):
                docs[name] = inspect.cleandoc(text)
    return docs
