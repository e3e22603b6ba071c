from pathlib import Path

import polars as pl
import pytest

import bench
from reports import BadFileError
from reports.readers.inputs import Input
from reports.readers.reading import Reading
from reports.readers.seen.files import read_seen_games
from reports.readers.seen.flip_rows import FlipsFormat
from reports.readers.versions import Versions
from tests.helpers import write
from tests.people import Person, flips_of, save

PEOPLE = Person("Ann", forget=0.2), Person("Ben", capacity=3)
ROWS = flips_of([[person] for person in PEOPLE], games=3, pairs=6)
HEADER = "player,game,position,card\n"


def guesses_of(game):
    return [(seat, *cards.tolist()) for seat, cards, *_ in game.guesses.tolist()]


def read(path, reading=None, **form):
    games = read_seen_games(
        Input(Path(path)), FlipsFormat(**form), reading or Reading(), Versions(False)
    )
    return [(game.players, game.cards, game.places.tolist(), guesses_of(game)) for game in games]


def with_positions(spell):
    return [[player, game, spell(place), card] for player, game, place, card in ROWS]


def as_text(rows):
    return Path(save(rows)).read_text()


def as_parquet():
    pl.read_csv(save(ROWS)).with_columns(pl.col("position") * 1.0).write_parquet("flips.parquet")
    return "flips.parquet"


def in_utf16():
    Path("wide.txt").write_bytes(as_text(ROWS).replace(",", "\t").encode("utf-16"))
    return "wide.txt"


SAVED = {
    "semicolons": lambda: save(ROWS, delimiter=";"),
    "capitals": lambda: save(ROWS, header=[" PLAYER", "Game", "Position ", "CARD"]),
    "extra": lambda: save(
        [[7, *row, "a, b"] for row in ROWS], header=["ms", *HEADER.strip().split(","), "x"]
    ),
    "from 1": lambda: save(with_positions(lambda place: place + 1)),
    "labels": lambda: save(with_positions(lambda place: f"{'AB'[place // 11]}{place % 11}")),
    "title": lambda: write("flips.csv", "\ufeffStudy 2,,\n\n" + as_text(ROWS) + ",,,\n"),
    "parquet": as_parquet,
    "utf-16": in_utf16,
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_flips_as_experiments_save_them(saved):
    clean = read(save(ROWS, "clean.csv"))
    assert [(players, cards) for players, cards, *_ in clean[2:4]] == [
        (("Ann",), 12),
        (("Ben",), 12),
    ]
    assert read(saved()) == clean


def test_players_who_play_at_the_same_time_are_kept_apart():
    counted = [(sum(other[0] == row[0] for other in ROWS[:at]), row) for at, row in enumerate(ROWS)]
    mixed = [row for _, row in sorted(counted)]
    assert sorted(read(save(mixed))) == sorted(read(save(ROWS)))


def test_columns_of_other_names():
    path = save(ROWS, "study.csv", header=["Participant ID", "game", "slot", "card"])
    with pytest.raises(
        BadFileError, match=r"no column called 'player' or 'position'.* --map player="
    ):
        read(path)
    assert read(path, mapped={"player": "participant id", "position": "slot"}) == read(save(ROWS))


@pytest.mark.parametrize("left_out", [4, 5])
def test_a_last_game_cut_short_is_on_the_table_of_the_others(left_out):
    *whole, (_, cards, _, guesses) = read(save(ROWS[:-left_out]))
    *others, (_, _, _, every_guess) = read(save(ROWS))
    assert (whole, cards) == (others, 12)
    assert every_guess[: len(guesses)] == guesses
    assert len(guesses) < len(every_guess)


def test_with_no_whole_game_the_table_must_be_given():
    path = save(ROWS[:8])
    with pytest.raises(
        BadFileError, match=r"line 2: game 1 of Ann is not played to its end.*--pairs"
    ):
        read(path)
    with pytest.raises(BadFileError, match="more cards than a table of 2 pairs"):
        read(path, pairs=2)
    assert [cards for _, cards, *_ in read(path, pairs=6)] == [12]


@pytest.mark.parametrize(
    ("flips", "message"),
    [
        ("1,x 1,x", "line 3: in game 1, position 1 is turned twice"),
        ("1,x 2,y 1,y", "line 4: in game 1, position 1 shows y, but it showed x"),
        (
            "1,x 2,x 3,y 2,x",
            "line 5: in game 1, position 2 is turned, but its card has been matched",
        ),
        ("1,x 2,x 3,x 4,x 5,x", "line 6: in game 1, x is at more than 4 positions"),
        ("1,x NA,y", "line 3: position has no value"),
        ("1,x 2,", "line 3: card has no value"),
        ("1,x 2,y,z", "line 3: 5 cells under 4 headers"),
        ("1,x1 2,x2", "two cards match only if `card` is the same"),
    ],
)
def test_an_impossible_flip_is_refused_by_its_line(flips, message):
    path = write("flips.csv", HEADER + "".join(f"a,1,{flip}\n" for flip in flips.split()))
    with pytest.raises(BadFileError, match=message):
        read(path)


def test_an_impossible_game_may_be_skipped():
    reading = Reading(skip_bad=True)
    assert read(save([ROWS[0], *ROWS]), reading) == read(save(ROWS))[1:]
    assert [skipped["line"] for skipped in reading.skipped] == [3]


def test_games_of_two_are_not_taken_for_games_alone():
    path = save(flips_of([PEOPLE], games=3, pairs=6))
    with pytest.raises(BadFileError, match=r"Ann and Ben take turns in game 0-1.* --players 2"):
        read(path)
    assert [players for players, *_ in read(path, players=2)] == [("Ann", "Ben")] * 3
    with pytest.raises(BadFileError, match=r"line .*: in game 1, position"):
        read(save(ROWS), players=2)


def test_rows_of_guesses_may_be_in_any_order_but_none_may_be_missing():
    options = {"games": 4, "pairs": 6, "seed": 1, "advice": False, "match": "rank"}
    bench.explain("memory:forget=0.2", out=["rows.parquet", "rows.csv"], **options)
    games = read("rows.parquet")
    assert read("rows.csv") == games
    rows = pl.read_parquet("rows.parquet")
    pl.concat([rows, rows]).sort("first").write_csv("sorted.csv")
    assert sorted(read("sorted.csv")) == sorted(games)
    rows.filter(pl.col("seat") == 1).write_csv("some.csv")
    with pytest.raises(BadFileError, match=r"some.csv, line \d+: this is guess .* every guess"):
        read("some.csv")


def test_rows_of_games_are_named_as_such():
    bench.run("memory", games=2, out="games.csv")
    with pytest.raises(BadFileError, match=r"has a row for each game.* `bench explain --out`"):
        read("games.csv")
