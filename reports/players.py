"""What stored games record of a loaded strategy, and whether two records are of one player."""

from collections.abc import Mapping
from typing import Any

PlayerRecord = Mapping[str, Any]
"""Its `params` with their defaults, fingerprints of its code, and perhaps its `play`."""
PLAY = "play"
"""By label, two hexadecimal digits for each of some fixed games."""
_ON = " on "
_POOLED = "pooled"


def same_code(one: PlayerRecord, other: PlayerRecord) -> bool:
    """Whether two records are of one strategy's code, by the fullest fingerprints that both have.

    The bytecode's differs between versions of Python, and the source's may be absent.
    """
    if is_pooled(one) or is_pooled(other):
        return False
    keys = ["fingerprint", "source_fingerprint"]
    if "fingerprint_2" in one and "fingerprint_2" in other:
        keys = ["fingerprint_2", "source_fingerprint_2"]
    return any(key in one and one[key] == other.get(key) for key in keys)


def same_play(one: PlayerRecord, other: PlayerRecord) -> bool:
    """Whether all the fixed games that both have played came out alike."""
    games = one.get(PLAY, {})
    other_games = other.get(PLAY, {})
    return all(
        games[label].startswith(other_games[label]) or other_games[label].startswith(games[label])
        for label in games.keys() & other_games.keys()
    )


def with_play_of(record: PlayerRecord, other: PlayerRecord) -> PlayerRecord:
    """A record with the fixed games of another of the same player too."""
    games = dict(record.get(PLAY, {}))
    for label, digits in other.get(PLAY, {}).items():
        games[label] = max(digits, games.get(label, ""), key=len)
    return {**record, PLAY: games} if games else dict(record)


def with_its_table(record: PlayerRecord, pairs: int) -> PlayerRecord:
    """Its fixed games were played on so many pairs. Only those of one table can be compared."""
    games = {
        label if _ON in label else f"{label}{_ON}{pairs} pairs": digits
        for label, digits in record.get(PLAY, {}).items()
    }
    return {**record, PLAY: games} if games else record


def shares_play(one: PlayerRecord, other: PlayerRecord) -> bool:
    """Whether both have played some of the same fixed games."""
    return bool(one.get(PLAY, {}).keys() & other.get(PLAY, {}).keys())


def pooled(record: PlayerRecord) -> PlayerRecord:
    """The record for games of several versions. It matches no other."""
    return {"params": record["params"], "fingerprint": _POOLED}


def is_pooled(record: PlayerRecord) -> bool:
    return record.get("fingerprint") == _POOLED


def is_well_formed(record: PlayerRecord) -> bool:
    return all(isinstance(digits, str) for digits in record.get(PLAY, {}).values())
