"""A strategy's notes, as its Python functions get them."""

import numbers
from typing import Any, NoReturn


class Notes(list[int]):
    """A list that keeps its length, and holds whole numbers only."""

    def __setitem__(self, index: Any, value: Any) -> None:
        if isinstance(index, slice):
            self._keep_length()
        if not isinstance(value, numbers.Integral) and type(value).__name__ != "bool":
            raise TypeError(f"notes hold whole numbers only, not {value!r}")
        super().__setitem__(index, int(value))

    def _keep_length(self, *arguments: Any, **options: Any) -> NoReturn:
        raise TypeError("notes keep their length and order; assign to one, as in notes[0] = 7")

    append = extend = insert = pop = remove = clear = sort = reverse = _keep_length
    __delitem__ = __iadd__ = __imul__ = _keep_length
