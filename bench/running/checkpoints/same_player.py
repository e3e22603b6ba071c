"""Tell whether a job's strategy is the player that made a checkpoint's games."""

from collections.abc import Callable, Collection
from pathlib import Path

from bench.engines.job import Job
from bench.running.checkpoints.stored_games import replayed, sample
from groundwork.labels import Seating
from reports.players import PLAY, PlayerRecord, is_pooled, same_code, same_play, shares_play
from reports.readers.parquet_rows import read_parquet
from strategies import Catalog, StrategyError
from strategies.fingerprints.digests import READS_ENVIRONMENT

_GAMES_TO_REPLAY = 20

Parts = tuple[Collection[Seating], Collection[Path]]
"""The seatings of a strategy, and whole files with games of them."""


def change_in(
    name: str, stored: PlayerRecord, now: PlayerRecord, job: Job, parts: Callable[[], Parts]
) -> str:
    """How it differs, in words that follow its name; or nothing. `parts` is seldom needed."""
    if is_pooled(stored):
        return "of several versions that were pooled"
    # Releases that recorded no play had the environment's values in a fingerprint.
    is_comparable = PLAY in stored or READS_ENVIRONMENT not in now
    if is_comparable and not same_code(stored, now):
        if any(spec.label == name and spec.is_agent for spec in job.specs.values()):
            return "whose code has changed since, or a file that its command names"
        older = "" if "source_fingerprint" in stored else " (or Python's version has)"
        return f"whose code has changed since{older}"
    lacks_play = PLAY in now and not shares_play(stored, now)
    if not same_play(stored, now) or (lacks_play and not _plays_its_rows(job, *parts())):
        return (
            "which now plays differently: something that it reads has changed, or it does not "
            "repeat its games"
        )
    return ""


def _plays_its_rows(job: Job, seatings: Collection[Seating], paths: Collection[Path]) -> bool:
    """Whether a sample comes out the same, of the games whose other players are at hand."""
    catalog = Catalog(spec.strategy for spec in job.specs.values())
    at_hand = {seating for seating in seatings if _are_known(seating, catalog)}
    blocks = (block for path in paths for block in read_parquet(path, str(path)))
    games = 1 + _GAMES_TO_REPLAY // max(len(at_hand), 1)
    rows = sample((block for block in blocks if block.seating in at_hand), games)
    return all(game.agrees for game in replayed(rows, catalog, job.move_timeout))


def _are_known(seating: Seating, catalog: Catalog) -> bool:
    try:
        catalog.specs(set(seating))
    except StrategyError:
        return False
    return True
