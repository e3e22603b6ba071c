"""What the library is built from: each marker stands for code that `marker_code` writes."""

from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")
NOTHING: Any = object()


class Marker(NamedTuple):
    name: str


def _marker(name: str) -> Any:
    return Marker(name)


length = _marker("length")
"""`length(items)`, also of an iterator."""
item = _marker("item")
"""`item(items, index)`, at an index in range; also of a set. A dict gives its keys."""
entry = _marker("entry")
"""`entry(table, index)`: a key and its value."""
new = _marker("new")
"""`new(kind)`: an empty list, or a tuple to be filled."""
append = _marker("append")
put = _marker("put")
"""`put(items, index, value)`, at an index in range."""
shorten = _marker("shorten")
"""`shorten(items, length)`."""
find_key = _marker("find_key")
"""`find_key(table, key)`: its index, or -1."""
same = _marker("same")
"""`same(one, other)`, as containers compare their items."""
operate = _marker("operate")
"""`operate(operator, left, right)`."""
class_of = _marker("class_of")
is_real = _marker("is_real")
rint = _marker("rint")
as_int64 = _marker("as_int64")
