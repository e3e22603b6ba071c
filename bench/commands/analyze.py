"""`analyze`, told what the built-in strategies do, which `reports` cannot know."""

import functools

from reports import analysis
from strategies.builtin import BUILT_IN

_DESCRIPTIONS = {strategy.name: strategy.description for strategy in BUILT_IN}

analyze = functools.update_wrapper(
    functools.partial(analysis.analyze, descriptions=_DESCRIPTIONS), analysis.analyze
)
