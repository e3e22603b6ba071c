"""The generator of `java.util.Random`, so that a layout can equal a Java program's."""

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_MODULUS = 2**48


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) % _MODULUS

    def next_int(self, bound: int) -> int:
        """As `nextInt(bound)`: from 0 to `bound - 1`."""
        while True:
            self._state = (self._state * _MULTIPLIER + _INCREMENT) % _MODULUS
            bits = self._state >> 17
            if bound.bit_count() == 1:  # Java takes the high bits for a power of two
                return bits * bound >> 31
            if bits - bits % bound + bound <= 2**31:  # else the draw would be biased
                return bits % bound
