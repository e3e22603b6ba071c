import json
import os
from pathlib import Path

import polars as pl
import pytest

import bench
from reports import BadFileError, analyze
from reports.readers import csv_cells, ledger, parquet_rows
from tests.helpers import DATA, figures, finish, rows_of, start, write

STORED = DATA / "format-1"


@pytest.fixture
def rows():
    return rows_of("optimal:capacity=9,forget=0.01", "zwick-paterson", games=60, pairs=8)


def as_floats(rows):
    return rows.cast({pl.Int64: pl.Float64})


SAVED = {
    "semicolons": lambda rows: rows.write_csv(separator=";"),
    "tabs": lambda rows: rows.write_csv(separator="\t"),
    "quotes": lambda rows: rows.write_csv(quote_style="always"),
    "reordered": lambda rows: rows.select(rows.columns[::-1]).reverse().write_csv(),
    "extra": lambda rows: rows.with_row_index("").with_columns(note=pl.lit('a,\n"b"')).write_csv(),
    "headers": lambda rows: rows.rename(lambda name: name.replace("_", " ").title()).write_csv(),
    "empty rows": lambda rows: rows.write_csv().replace("\n", "\n\n,,,,,,,,,,,,\n"),
    "title": lambda rows: "sep=,\nMy results, 2026\n\n" + rows.write_csv(),
    "truth": lambda rows: rows.write_csv().replace("false", "FALSE").replace("true", "TRUE"),
    "floats": lambda rows: as_floats(rows).write_csv(),
    "decimal commas": lambda rows: as_floats(rows).write_csv(separator=";", decimal_comma=True),
    "exponents": lambda rows: as_floats(rows).write_csv(float_scientific=True),
    "capitals": lambda rows: rows.write_csv().upper(),
    "padding": lambda rows: rows.write_csv(separator=";").replace(";", " ; "),
    "joined": lambda rows: rows[:9].write_csv() + rows[9:].write_csv(),
    "no last newline": lambda rows: rows.write_csv().rstrip(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_csv_as_people_save_it(rows, saved, encoding, monkeypatch):
    monkeypatch.setattr(csv_cells, "_PIECE_BYTES", 2500)
    Path("saved.txt").write_text(SAVED[saved](rows), encoding, newline="\r\n")
    assert figures(analyze("saved.txt")) == figures(analyze("rows.parquet"))


def test_parquet_as_other_tools_write_it(rows, monkeypatch):
    monkeypatch.setattr(parquet_rows, "_PIECE_ROWS", 25)
    as_floats(rows).cast({"p1": pl.Categorical, "stalemate": pl.Int8}).write_parquet("other.csv")
    assert figures(analyze("other.csv")) == figures(analyze("rows.parquet"))


HEADER = (STORED / "rows.csv").read_text().splitlines()[0]
GOOD = "1,26,a,b,0,20,6,50,5,2,1,a,false"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,26,a,b,1,20,7,50,5,2,1,a,false", "20 and 7, do not add up to the 26"),
        ("1,26,a,b,1,20,6,50,5,2,2,a,false", "contradict the winner, 2"),
        ("1,26,a,b,1,20,6,50,5,2,1,b,false", "contradict the winner_label, b"),
        ("1,26,a,b,1,20,6,,5,2,1,a,false", "guesses is empty"),
        ("1,26,a,b,1,20,6,25,5,2,1,a,false", "need more than 25 guesses"),
        ("1,26,a,b,1,20,6,50,5,7,1,a,false", "p2_longest_streak is 7, with 6"),
        ("1,26,a,b,1,27,-1,50,5,2,1,a,false", "p2_matches is negative"),
        ("1,26,a,b,1,20,6,50,5,2,1,a,true", "too few of the 26 pairs for a stalemate"),
        ("1,26,a,b,1,20,6,50.5,5,2,1,a,false", "guesses is '50.5'"),
        ("1,26,a,b,1,20,6,5000000000,5,2,1,a,false", "past the limit"),
        ("1.23457E+14,26,a,b,1,20,6,50,5,2,1,a,false", "a spreadsheet has rounded it"),
        ("1,26,a,b,1,20,6,50,5,2,1,a,maybe", "write true or false"),
        ("1,26,a,b,1,20,6,50,5,2,1,a,false,9", "14 cells under 13 headers"),
        ("1,26,a,b,0,20,6,51,5,2,1,a,false", "game 0 of a v b .* another result"),
    ],
)
def test_impossible_rows_are_refused_by_line(row, message):
    write("bad.csv", f"Title\n{HEADER}\n{GOOD}\n\n{row}\n")
    with pytest.raises(BadFileError, match=f"bad.csv, line 5: .*{message}"):
        analyze("bad.csv", out="out.csv")
    assert os.listdir() == ["bad.csv"]


def test_skip_bad_leaves_out_a_row_with_extra_cells():
    write("bad.csv", f"{HEADER}\n{GOOD},9\n{GOOD}\n")
    summary = analyze("bad.csv", skip_bad=True)
    assert summary.statistics["games"] == 1
    assert [skipped["line"] for skipped in summary.skipped] == [2]


def test_files_that_are_not_whole_rows(rows):
    bench.run("memory", games=1, report=["summary.csv", "summary.parquet"])
    rows.write_parquet(
        "newer.parquet", metadata={"concentration-bench": json.dumps({"format": 99})}
    )
    Path("cut.parquet").write_bytes(Path("rows.parquet").read_bytes()[:-30])
    for name, message in {
        write("cut.csv", f"{HEADER}\n{GOOD}\n{GOOD[:15]}"): "truncated: it ends within line 3",
        write("header.csv", f"{HEADER}\n"): "no games",
        write("few.csv", rows.drop("guesses").write_csv()): "lacks columns.*: guesses",
        "summary.csv": "is a summary",
        "summary.parquet": "is a summary",
        "newer.parquet": "newer release",
        "cut.parquet": "truncated or damaged",
        "nothing.txt": "does not exist",
    }.items():
        with pytest.raises(BadFileError, match=message):
            analyze(name)


def test_a_game_read_twice_counts_once(monkeypatch):
    monkeypatch.setattr(ledger, "_IN_MEMORY_BYTES", 1000)
    rows = rows_of("memory", games=140_000, pairs=4)
    rows.sample(30_000, seed=1, with_replacement=True, shuffle=True).write_parquet("some.parquet")
    rows[60_000:70_000].write_csv("middle.csv")
    notices = []
    summary = analyze(
        ["some.parquet", "middle.csv", "rows.parquet"], out="once.csv", notify=notices.append
    )
    assert figures(summary) == figures(analyze("rows.parquet"))
    assert notices == ["Left out 40,000 duplicates: a game read twice counts once."]
    assert pl.read_csv("once.csv").sort("game").equals(rows)


def test_a_folder_with_other_seeds_sizes_and_files(cli):
    Path("all/more").mkdir(parents=True)
    bench.run("memory", games=5, seed=1, out="all/one.csv", report="all/summary.md")
    bench.run("memory", games=6, seed=2, out="all/more/two.parquet")
    bench.simulate(games=2, pairs=3, out="all/small.txt")
    tables = cli("analyze", "all", "--json").json["tables"]
    assert [(one["pairs"], one["statistics"]["games"]) for one in tables] == [(3, 2), (26, 11)]
    ran = cli("analyze", "all", "--pairs", 26, "--json", "--report", "all/summary.md")
    assert ran.json["statistics"]["games"] == 11
    assert ran.json["seed"] is None
    assert f"Skipped: {Path('all/summary.md')}" in ran.err
    assert "Left out 2 games" in ran.err
    for source in "all", "all/one.csv":
        assert "would be lost" in cli("analyze", source, "--pairs", 26, "--out", "all/one.csv").err


@pytest.mark.parametrize("name", ["games.txt", "rows.csv", "rows.parquet", "study"])
def test_format_1_still_opens(name):
    fresh = bench.run(["memory", "optimal"], games=3, seed=7, pairs=8, fixed_seats=True)
    assert figures(analyze(STORED / name)) == figures(fresh)


def test_standard_input():
    with (STORED / "rows.parquet").open("rb") as file:
        assert finish(start("analyze", "-", "--json", stdin=file)).json["statistics"]["games"] == 3


def test_games_in_order_need_no_ledger_and_a_late_repeat_is_still_found(monkeypatch, capsys):
    rows = rows_of("memory", games=90)
    for name, offset in ("a", 30), ("b", 0), ("c", 60), ("d", 45):
        rows.slice(offset, 30).write_parquet(f"{name}.parquet")
    files = [f"{name}.parquet" for name in "abcd"]
    whole = bench.analyze(files, out="once.parquet")
    assert "Left out 30 duplicates" in capsys.readouterr().err
    assert pl.read_parquet("once.parquet").sort("game").equals(rows)
    monkeypatch.setattr("reports.analysis.Ledger", None)
    assert bench.analyze(files[:3]).statistics == whole.statistics


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_skip_bad_skips_a_row_with_a_cell_that_cannot_be_read(rows, suffix):
    cells = rows.cast(pl.String)
    for row, (column, cell) in enumerate(
        {"guesses": "many", "stalemate": "?", "seed": "x"}.items()
    ):
        cells[row, column] = cell
    getattr(cells, f"write_{suffix}")(f"odd.{suffix}")
    with pytest.raises(BadFileError, match=r"guesses is 'many'.*--skip-bad"):
        analyze(f"odd.{suffix}")
    summary = analyze(f"odd.{suffix}", skip_bad=True)
    assert [skipped["cause"].split()[0] for skipped in summary.skipped] == [
        "guesses",
        "stalemate",
        "seed",
    ]
    assert summary.overall.games == len(rows) - 3
    getattr(cells[:3], f"write_{suffix}")(f"odd.{suffix}")
    with pytest.raises(BadFileError, match="no legal games"):
        analyze(f"odd.{suffix}", skip_bad=True)


def test_polars_can_count_the_rows_of_the_largest_run():
    assert pl.LazyFrame({"game": [0]}).select(pl.len()).collect_schema()["len"] == pl.UInt64
