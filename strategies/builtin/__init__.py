"""The strategies that come with the product."""

from strategies.builtin.optimal import OPTIMAL, ZWICK_PATERSON
from strategies.builtin.simple import MEMORY, RANDOM, RANDOM_THEN_MEMORY, UNSEEN_FIRST

BUILT_IN = (RANDOM, UNSEEN_FIRST, RANDOM_THEN_MEMORY, MEMORY, ZWICK_PATERSON, OPTIMAL)
