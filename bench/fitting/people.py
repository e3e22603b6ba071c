"""Fit many players, on all the cores."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from bench.errors import Stopped
from bench.fitting import likelihood
from bench.fitting.estimates import STAGES, estimate
from bench.fitting.likelihood import Records
from bench.fitting.models import Floats
from groundwork.notices import Notify, Progress, no_progress
from reports.flips import SeenGame
from reports.stats.commands.fits import PlayerFit


def games_by_player(games: Iterable[SeenGame]) -> dict[str, list[SeenGame]]:
    """Of each player, the games in which they chose a card."""
    by_player = defaultdict(list)
    for game in games:
        choosers = set(game.guesses["seat"][~game.guesses["passed"]].tolist())
        for player in dict.fromkeys(game.players[seat] for seat in sorted(choosers)):
            by_player[player].append(game)
    return by_player


def fit_each(
    by_player: dict[str, list[SeenGame]],
    threads: int,
    notify: Notify,
    progress: Progress = no_progress,
) -> list[PlayerFit]:
    """The threads share the players; or, where those are few, each one's games."""
    likelihood.load(notify)
    total = sum(map(len, by_player.values()))
    has_large_share = max(map(len, by_player.values())) * threads > total
    stopping = threading.Event()
    counting = threading.Lock()
    done = 0

    def map_pieces(work: Callable[[Records], Floats], pieces: list[Records]) -> Iterator[Floats]:
        def unless_stopped(piece: Records) -> Floats:
            if stopping.is_set():
                raise Stopped
            return work(piece)

        shares_them = has_large_share and len(pieces) > 1
        return (for_pieces.map if shares_them else map)(unless_stopped, pieces)

    def fit_one(player: str) -> PlayerFit:
        def end_stage() -> None:
            nonlocal done
            with counting:
                done += len(by_player[player])
                progress(done // STAGES, total)

        return estimate(player, by_player[player], map_pieces, end_stage)

    progress(0, total)
    with ThreadPoolExecutor(threads) as for_pieces, ThreadPoolExecutor(threads) as for_players:
        try:
            return list(for_players.map(fit_one, by_player))
        finally:
            stopping.set()
