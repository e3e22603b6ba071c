"""The table games, for people to play in a terminal."""

from bench.table_games.letters import deal_letters
from bench.table_games.solitaire import display_cards, generate_cards, is_valid_guess, shuffle_cards

__all__ = ["deal_letters", "display_cards", "generate_cards", "is_valid_guess", "shuffle_cards"]
