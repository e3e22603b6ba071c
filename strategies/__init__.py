"""How a player chooses: the View, the built-in strategies, agents, specs and users' files."""

from strategies.agents import Agent, Policy
from strategies.builtin import BUILT_IN
from strategies.cards import at, each, neighbours, newest, oldest, position
from strategies.catalog import Catalog
from strategies.files.loading import load_strategies
from strategies.specs import Spec
from strategies.strategy import Strategy, StrategyError
from strategies.view import PASS, Cards, View, count, lowest

__all__ = [
    "BUILT_IN",
    "PASS",
    "Agent",
    "Cards",
    "Catalog",
    "Policy",
    "Spec",
    "Strategy",
    "StrategyError",
    "View",
    "at",
    "count",
    "each",
    "load_strategies",
    "lowest",
    "neighbours",
    "newest",
    "oldest",
    "position",
]
