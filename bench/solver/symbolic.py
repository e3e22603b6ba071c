"""Stand-ins for a View's fields, which let a strategy speak for every layout at once.

A stand-in set knows which kinds of card it holds and how many, but not where they lie. Whatever
would need positions raises, so an answer that comes back is right for all layouts.
"""

from enum import IntEnum
from typing import Any, NoReturn


class Kind(IntEnum):
    """A kind of card. Every bit of a set is of exactly one."""

    UNSEEN = 0
    SINGLE = 1
    PAIRED = 2
    MATCH = 3  # the face-up card's remembered partner
    FACE_UP = 4
    TAKEN = 5
    OFF_TABLE = 6  # the endless bits past the last position


class Unknowable(BaseException):
    """The strategy used what the chain does not track. Its own `except Exception` won't hide it."""


class ScoreRead(Unknowable):
    """The strategy must be asked again for each score."""


_OPERATORS = (  # noqa: SIM905
    "add sub mul truediv floordiv mod divmod pow lshift rshift and or xor "
    "radd rsub rmul rtruediv rfloordiv rmod rdivmod rpow rlshift rrshift rand ror rxor "
    "lt le eq ne gt ge neg pos abs invert bool int float index round floor ceil trunc "
    "hash str format array getattr"
).split()


refusals: list[Unknowable] = []
"""What stand-ins have raised since this was last emptied. A bare `except:` cannot hide these."""


class Unknown:
    """A value that raises `error` on any use."""

    def __init__(self, error: Unknowable) -> None:
        self.error = error

    def refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        refusals.append(self.error)
        raise self.error.with_traceback(None)


for _operator in _OPERATORS:
    setattr(Unknown, f"__{_operator}__", Unknown.refuse)


class UnknownList(Unknown):
    __getitem__ = __iter__ = __len__ = __contains__ = Unknown.refuse


class KindSet(Unknown):
    """A set of cards made of whole kinds. `kinds` has a bit for each; `sizes` their counts."""

    error = Unknowable(
        "makes a choice that depends on position (it must combine whole sets of the View with "
        "&, | and ~, and measure them with count)"
    )

    def __init__(self, kinds: int, sizes: tuple[int, ...], present: int) -> None:
        self.kinds = kinds & present
        self.sizes = sizes
        self._present = present

    @classmethod
    def everything(cls, *sizes: int) -> "KindSet":
        present = sum(1 << kind for kind, size in enumerate((*sizes, 1)) if size)
        return cls(present, sizes, present)

    def only(self, kinds: int) -> "KindSet":
        return KindSet(kinds, self.sizes, self._present)

    def example(self) -> int:
        """A real set, from the layout in which the kinds lie one after another."""
        cards = 0
        start = 0
        for kind, size in enumerate(self.sizes):
            if self.kinds >> kind & 1:
                cards |= (2**size - 1) << start
            start += size
        return cards

    def kinds_of(self, other: object) -> int:
        """The kinds in another set. A plain integer must hold all of the positions, or none."""
        if isinstance(other, KindSet):
            return other.kinds
        if isinstance(other, Unknown):
            other.refuse()
        whole_table = 2 ** sum(self.sizes) - 1
        if not hasattr(other, "__index__") or int(other) & whole_table not in (0, whole_table):
            self.refuse()
        beyond = 1 << Kind.OFF_TABLE
        kinds = beyond - 1 if int(other) & whole_table else 0
        kinds |= beyond if int(other) & ~whole_table else 0
        return kinds & self._present

    def _definite(self) -> int:
        """The kinds, where the bits past the table make no difference."""
        if self.kinds >> Kind.OFF_TABLE:
            self.refuse()
        return self.kinds

    def __and__(self, other: object) -> "KindSet":
        return self.only(self.kinds & self.kinds_of(other))

    def __or__(self, other: object) -> "KindSet":
        return self.only(self.kinds | self.kinds_of(other))

    def __xor__(self, other: object) -> "KindSet":
        return self.only(self.kinds ^ self.kinds_of(other))

    def __add__(self, other: object) -> "KindSet":
        return self.refuse() if self & other else self.__or__(other)

    def __sub__(self, other: object) -> "KindSet":
        return self.refuse() if ~self & other else self.__xor__(other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__
    __radd__ = __add__

    def __invert__(self) -> "KindSet":
        return self.only(~self.kinds)

    def __bool__(self) -> bool:
        return bool(self.kinds & ~(1 << Kind.OFF_TABLE) or self._definite())

    def __eq__(self, other: object) -> bool:
        return self._definite() == self.kinds_of(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __gt__(self, other: object) -> bool:
        return bool(self._definite()) if type(other) is int and other == 0 else self.refuse()

    def __le__(self, other: object) -> bool:
        return not self > other

    __hash__ = Unknown.refuse

    def bit_count(self) -> int:
        kinds = self._definite()
        return sum([size for kind, size in enumerate(self.sizes) if kinds >> kind & 1])
