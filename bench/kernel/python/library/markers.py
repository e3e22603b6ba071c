"""What the library is built from: each marker stands for code that `primitives` writes."""

from typing import Any

NOTHING: Any = object()


def primitive(name: str) -> Any:
    """A marker, under which `primitives` files the code."""
    return type(name, (), {})


length, item, entry = primitive("length"), primitive("item"), primitive("entry")
new, append, put = primitive("new"), primitive("append"), primitive("put")
shorten, kind_of, element_kind = (
    primitive("shorten"),
    primitive("kind_of"),
    primitive("element_kind"),
)
rint, multiply_add, find_key = primitive("rint"), primitive("multiply_add"), primitive("find_key")
check_order, axes = primitive("check_order"), primitive("axes")


def never() -> bool:
    return False
