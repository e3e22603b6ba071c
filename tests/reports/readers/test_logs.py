import io
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bench
from reports import BadFileError, analyze
from reports.readers.logs import read_guesses, read_log
from reports.readers.reading import Reading
from tests.helpers import figures, write

# Game 0: Player 1 misses; Player 2 takes one and misses; Player 1 ends it with a streak of two.
# Game 1: Player 1 misses; Player 2 ends it with a streak of three.
SHORT = """\
Memory game 0 (seed 1, 3 pairs)
Player 1: one
Player 2: two

Player 1 guesses:
AD AS OO OO OO OO

Player 2 guesses:
AD OO OO AH OO OO
Congrats! You matched the cards AD and AH!

Player 2 guesses:
XX AS 2D XX OO OO

Player 1 guesses:
XX OO 2D XX OO 2H
Congrats! You matched the cards 2H and 2D!

Player 1 guesses:
XX AS XX XX AC XX
Congrats! You matched the cards AS and AC!

Player 1 wins with 2 matches!

Memory game 1 (seed 1, 3 pairs)
Player 1: one
Player 2: two

Player 1 guesses:
2D OO AS OO OO OO

Player 2 guesses:
2D 2H OO OO OO OO
Congrats! You matched the cards 2D and 2H!

Player 2 guesses:
XX XX AS AC OO OO
Congrats! You matched the cards AS and AC!

Player 2 guesses:
XX XX XX XX AH AD
Congrats! You matched the cards AH and AD!

Player 2 wins with 3 matches!
"""
FULL = "\n".join(bench.replay("memory", "memory:capacity=9", seed=1, game=game) for game in (0, 1))
ROW = re.compile(r"(\w\w ){12}\w\w")


def results(text, notify=print):
    blocks = read_log(io.StringIO(text), "log", Reading(notify))
    return [
        row
        for block in blocks
        for row in zip(
            *(column.tolist() for column in block.results.columns().values()), strict=True
        )
    ]


def test_figures_counted_apart_from_the_code(cli):
    assert analyze(write("games.txt", SHORT)).statistics == {
        "games": 2,
        "p1_mean_matches": 1.0,
        "p2_mean_matches": 2.0,
        "most_guesses": 5,
        "fewest_guesses": 4,
        "mean_guesses": 4.5,
        "longest_streak": 3,
        "p1_wins": 1,
        "p2_wins": 1,
        "ties": 0,
        "most_wins": "tie",
        "stalemates": 0,
        "stalemate_rate": 0,
    }
    assert re.search(r"Won most games +tie", cli("analyze", "games.txt").out)


UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_as_people_save_them(encoding, newline):
    text = "Café results\n\n" + FULL.lower().replace("\n", "  \n\n")
    Path("saved.csv").write_text(text, encoding, newline=newline)
    assert figures(analyze("saved.csv")) == figures(analyze(write("clean.txt", FULL)))


@pytest.mark.parametrize("encoding", UNICODE)
def test_a_log_in_colour_is_text(encoding):
    Path("saved.txt").write_text(FULL.replace("OO", "\x1b[34mOO\x1b[0m"), encoding)
    assert figures(analyze("saved.txt")) == figures(analyze(write("clean.txt", FULL)))


SENTENCES = ["Miss", "No match", "Player1's turn", "END OF GAME 3", "17", "", "4D 4S"]
SENTENCES += ["Player 2 wins a pair!", "Player 1 passes the turn", "Player 2 won 7 games", "-----"]


@given(
    st.sampled_from([" ", "\t", "   "]),
    st.lists(st.lists(st.sampled_from(SENTENCES), max_size=2), min_size=1, max_size=5),
    st.sets(st.sampled_from(["10", "opening", "closing", "lower", "winner", "congrats"])),
)
def test_other_programs_logs(separator, chatter, habits):
    lines = []
    rows = 0
    for line in FULL.splitlines():
        if ROW.fullmatch(line):
            line = line.replace("T", "10") if "10" in habits else line
            rows += 1
            lines += [
                line.replace(" ", separator),
                *chatter[rows // 4 % len(chatter)] * (rows % 4 == 0),
            ]
        elif line.startswith("Memory"):
            lines += [separator.join(["OO"] * 13)] * 4 * ("opening" in habits)
        elif line.startswith("Congrats"):
            lines += [line] * ("congrats" in habits)
        elif " wins " in line:
            lines += [separator.join(["XX"] * 13)] * 4 * ("closing" in habits)
            lines += [line.replace("Player ", "Player")] * ("winner" in habits)
    text = "\n".join(lines)
    notices = []
    assert results(text.lower() if "lower" in habits else text, notices.append) == results(FULL)
    assert not notices


def bare(text):
    return "".join(f"{line}\n" for line in text.splitlines() if ROW.fullmatch(line))


def test_games_without_an_identity_are_never_merged():
    summary = analyze([write("log.txt", bare(FULL))] * 2, out="rows.csv", report=["r.csv", "r.md"])
    assert summary.statistics["games"] == 4
    assert summary.seed is None
    assert summary.to_dict()["pairings"] == []
    assert figures(analyze("rows.csv")) == figures(summary)
    assert "replay" not in str(summary)


@given(st.booleans(), st.floats(0.6, 0.99))
def test_a_last_game_cut_anywhere_is_left_out_with_a_warning(ours, share):
    text = FULL if ours else bare(FULL)
    notices = []
    assert results(text[: int(len(text) * share)], notices.append) == results(FULL)[:1]
    [notice] = notices
    assert "cut short" in notice


@given(st.integers(0, len(SHORT) - 1), st.text("ADHSX O2\n:1", max_size=3), st.integers(0, 3))
def test_any_damage_is_refused_or_leaves_possible_games(at, inserted, removed):
    try:
        rows = results(SHORT[:at] + inserted + SHORT[at + removed :])
    except BadFileError as error:
        assert str(error).startswith("log")  # noqa: PT017
    else:
        assert all(row[0] + row[1] == 3 for row in rows)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("XX AS 2D XX OO OO", "XX OO 2D XX AS OO", "line 13: AS changed place or appears twice"),
        ("XX AS 2D XX OO OO", "XX AC 2D XX OO OO", "line 13: .*column 2 changed from AS to AC"),
        ("AD AS OO OO OO OO", "AD AD OO OO OO OO", "line 6: AD changed place or appears twice"),
        ("AD AS OO OO OO OO", "AD OO OO OO OO OO", "line 6: .*one card was turned twice"),
        ("AD AS OO OO OO OO", "AD AS 2D OO OO OO", "line 6: 3 cards are face up"),
        ("AD AS OO OO OO OO", "AD AS OO OO OO", "line 6: this row has 5 cells, not 6"),
        ("AD AS OO OO OO OO", "AD AZ OO OO OO OO", "line 6: 'AZ' is no cell"),
        ("AD AS OO OO OO OO", "AD AS OO OO OO XX", "line 6: .*gone, but was never matched"),
        ("XX AS 2D XX OO OO", "OO AS 2D OO OO OO", "line 13: AD .* is on the table again"),
        ("cards AD and AH", "cards AD and AS", "line 10: .*their colours differ"),
        ("cards AD and AH", "cards AD and AD", "line 10: .*turned twice"),
        ("AD OO OO AH OO OO", "XX XX OO OO OO OO", "line 9: AD and AS were taken.*colours differ"),
        ("1 wins with 2", "2 wins with 2", "line 23: .*Player 1 has 2 and Player 2 has 1"),
        ("1 wins with 2", "1 wins with 3", "line 23: .*with 3 matches"),
        ("Player 1 wins with 2 matches!", "It was a tie.", "line 23: the log says it was a tie"),
        ("Player 2 guesses:\nXX AS", "Player 1 guesses:\nXX AS", "line 12: .*Player 2's turn"),
        ("Player 2 guesses:\nXX AS", "It's a tie!\nXX AS", "line 12: .*not empty"),
        ("Player 2 guesses:\nXX AS", "Memory game (3 pairs)\nXX AS", "line 12: a new game begins"),
        ("Player 2 guesses:\nAD", "Player 2 passes:\nAD", "line 9: a pass turned a pair"),
    ],
)
def test_contradictions_are_reported_with_file_line_and_cause(cli, old, new, message):
    ran = cli("analyze", write("log.txt", SHORT.replace(old, new, 1)))
    assert ran.status == 2
    assert ran.out == ""
    assert re.match(f"Error: log.txt, {message}", ran.err)


def test_an_unfinished_game_before_another_is_refused():
    tables = bare(FULL).splitlines(keepends=True)
    with pytest.raises(BadFileError, match="line 121: a new game begins"):
        results("".join(tables[:120] + tables))
    with pytest.raises(BadFileError, match="line 7: the table stops after 2 of its 4 rows"):
        results("".join([*tables[:6], "Miss\n", *tables[8:]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\x89PNG\r\n" + bytes(range(256)), "is a binary file"),
        (bytes(range(256)), "holds no games"),  # it starts as UTF-16 would
        (b"PK\x03\x04...", "zip archive or a spreadsheet"),
        (b"Dear diary,\nnothing happened.\n", "holds no games"),
        (b"x" * 100_000, "holds no games"),
        (FULL[:900].encode(), "is truncated"),
        (b"PAR1" + b"\0" * 50, "truncated or damaged Parquet"),
    ],
    ids=range(9),
)
def test_files_without_games_say_what_they_are(cli, content, message):
    Path("games.txt").write_bytes(content)
    ran = cli("analyze", "games.txt")
    assert ran.status == 2
    assert ran.err.count("\n") == 1
    assert message in ran.err


GAME = bench.replay("memory", "memory:capacity=9", seed=1, game=0)
[RESULT] = results(GAME)
WINNER = 1 + (RESULT[1] > RESULT[0])


@pytest.mark.parametrize(
    "row", ["".join, ",".join, " | ".join, str, lambda cells: f"|{'|'.join(cells)}|"]
)
def test_other_separators_and_1_for_an_ace(row):
    lines = (row(line.replace("A", "1").split()) for line in bare(GAME).splitlines())
    assert results("\n".join(lines) + "\n") == [RESULT]


def test_matched_cards_may_stay_face_up():
    faces = {}
    lines = []
    for number, line in enumerate(bare(GAME).splitlines()):
        cells = dict(enumerate(line.split(), number % 4 * 13))
        faces |= {at: cell for at, cell in cells.items() if cell not in ("OO", "XX")}
        lines.append(" ".join(faces[at] if cell == "XX" else cell for at, cell in cells.items()))
    assert results("\n".join(lines) + "\n") == [RESULT]


@pytest.mark.parametrize("opening", ["Player 2 starts.", "Player 2 goes first", "Player 2's turn"])
def test_player_2_may_start(opening):
    assert results(f"{opening}\n{bare(GAME)}")[0][:2] == RESULT[1::-1]


@pytest.mark.parametrize(
    "wording",
    [
        "The winner is Player {}",
        "PLAYER{} WON!!!",
        "Game over. P{} wins the game",
        "Winner: player {}",
        "Congratulations Player {}, you win",
    ],
)
def test_a_winners_line_is_checked_in_any_wording(wording):
    assert results(bare(GAME) + wording.format(WINNER) + "\n") == [RESULT]
    for false in wording.format(3 - WINNER), "It's a draw!":
        with pytest.raises(BadFileError, match="the log says"):
            results(f"{bare(GAME)}{false}\n")


def test_hidden_misses_and_an_empty_place_get_their_true_cause():
    tables = [bare(part) for part in GAME.split("guesses:")[1:] if "Congrats" in part]
    with pytest.raises(BadFileError, match="hides its misses"):
        results("".join(tables))
    with pytest.raises(BadFileError, match="empty place"):
        results(SHORT.replace("XX AS 2D XX OO OO", "XX AS OO XX OO OO"))


@pytest.mark.parametrize("form", [str, bare])
def test_skip_bad_keeps_the_legal_games_and_lists_the_others(cli, form):
    illegal = GAME.replace("XX", "OO", 1).replace("game 0", "game 7")
    write("log.txt", form(f"{illegal}\n{FULL}\n{illegal}"))
    assert "--skip-bad" in cli("analyze", "log.txt").err
    ran = cli("analyze", "log.txt", "--skip-bad", "--json")
    assert ran.json["statistics"] == analyze(write("clean.txt", FULL)).statistics
    assert len(ran.json["skipped"]) == 2
    for skipped in ran.json["skipped"]:
        assert f"line {skipped['line']}: {skipped['cause']}" in ran.err


def tables_of(text):
    rows = [line for line in text.splitlines() if ROW.fullmatch(line)]
    return ["\n".join(rows[start : start + 4]) + "\n\n" for start in range(0, len(rows), 4)]


def with_one_card_up(table):
    return re.sub(r"\b[^OX\s]\w", "OO", table, count=1)


def test_a_table_after_each_card_gives_the_same_games_but_hides_no_double_pick():
    tables = [shown for table in tables_of(FULL) for shown in (with_one_card_up(table), table)]
    assert results("".join(tables)) == results(FULL)
    with pytest.raises(BadFileError, match=r"line 41: only .. is face up"):
        results("".join([*tables[:9], *tables[8:]]))
    with pytest.raises(BadFileError, match="two cards are turned at once"):
        results("".join([*tables[:20], *tables[21:]]))
    tables = tables_of(FULL)
    with pytest.raises(BadFileError, match=r"line 51: only .. is face up"):
        results("".join([*tables[:10], with_one_card_up(tables[10]), *tables[10:]]))


@pytest.mark.parametrize("ruler", ["00 01 02 03", "|14|15|16|", "a  b  c  d", "Row 2:", "3"])
def test_rulers_between_rows_are_passed_over(ruler):
    assert results(ROW.sub(rf"{ruler}\n\g<0>", "".join(tables_of(FULL)))) == results(FULL)


def test_the_report_says_what_was_assumed_and_what_was_checked():
    assert "other_logs" not in analyze(write("ours.txt", FULL)).to_dict()
    named = re.sub("Memory game.*", "", FULL)
    unread = write("letters.txt", named.replace("Player 1", "Ann").replace("Player 2", "Bo"))
    report = " ".join(str(analyze(unread)).split())
    assert "Player 1 is taken to be whoever moved first:" in report
    assert "no mover's line and no winner's line could be checked" in report
    assert analyze([unread, write("named.txt", named)]).to_dict()["other_logs"] == {
        "games": 4,
        "starters_assumed": 2,
        "mover_lines": FULL.count(" guesses:"),
        "winner_lines": 2,
    }


@pytest.mark.parametrize(
    "edit",
    [r"\1 <- my best", r"# \1", r"**\1**: Player 2 wins", "\\1\nMy best so far."],
)
def test_a_note_at_a_heading_changes_nothing(edit):
    bench.simulate(players=1, games=1, seed=1)
    text = Path("games.txt").read_text("utf-8")
    noted = write("noted.txt", re.sub(r"(Memory game .*)", edit, text))
    assert figures(analyze(noted)) == figures(analyze("games.txt"))


@pytest.mark.parametrize("heading", ["", "Memory game 0 (seed 1, my best, 26 pairs, 1 player)"])
def test_a_game_alone_is_never_read_as_one_of_two(heading):
    bench.simulate(players=1, games=1, seed=1)
    text = Path("games.txt").read_text("utf-8")
    with pytest.raises(BadFileError, match="gives every guess to one player"):
        analyze(write("noted.txt", re.sub(r"Memory game .*", heading, text)))


def test_a_games_guesses_are_kept_for_those_who_ask():
    first, second = read_guesses(io.StringIO(SHORT), "log", Reading())
    turned = [(guess.seat, guess.first, guess.second) for guess in first.guesses]
    assert turned == [(0, 0, 1), (1, 0, 3), (1, 1, 2), (0, 2, 5), (0, 1, 4)]
    assert not any(guess.is_ordered for guess in first.guesses)
    assert [second.faces[position] for position in range(6)] == ["2D", "2H", "AS", "AC", "AH", "AD"]


def test_a_long_text_is_searched_for_games_before_it_is_read(monkeypatch):
    prose = "At 00:00:00 the cook took a look at the book.\n" * 24_000 + f"It cost 1{0:030}.\n"
    coloured = bare(FULL).replace("OO", "\x1b[1;34moo\x1b[0m")
    expected = analyze(write("log.txt", bare(FULL))).to_dict()["statistics"]
    assert analyze(write("late.txt", prose + coloured)).to_dict()["statistics"] == expected
    monkeypatch.delattr("reports.readers.logs._Reader")
    with pytest.raises(BadFileError, match="holds no games"):
        analyze(write("prose.txt", prose))
