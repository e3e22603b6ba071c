import io
import os
import random
import re
import signal
from collections import Counter
from pathlib import Path

import pytest

import bench
from bench.table_games import board
from bench.table_games.cards import play_cards
from bench.table_games.solitaire import JavaRandom
from tests.helpers import GREEDY, start, write


@pytest.fixture
def play(cli, monkeypatch):
    def play(lines, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        return cli("play", *arguments)

    return play


@pytest.mark.parametrize(
    "layout", ["1 2 2 1 3 3", "3 4 1 5 4 5 2 1 2 3", "3 3 5 8 4 4 5 8 2 7 2 6 1 7 6 1"]
)
def test_the_shuffle_equals_javas(layout):
    """From OpenJDK 17, with `new Random(123)`."""
    cards = bench.generate_cards(len(layout.split()) // 2)
    assert bench.shuffle_cards(cards) is None
    assert " ".join(map(str, cards)) == layout


def test_next_int_rejects_biased_draws_as_java_does():
    """From OpenJDK 17. Nearly half of all draws are rejected at this bound."""
    generator = JavaRandom(123)
    assert [generator.next_int(2**30 + 1) for _ in range(4)] == [
        509477450,
        647624789,
        543942795,
        555943837,
    ]


def test_generate_and_display(capsys):
    assert bench.generate_cards(5) == [1, 2, 3, 4, 5, 1, 2, 3, 4, 5]
    bench.display_cards([1, -1, 2, 1, -1, 2], 0, 5)
    assert capsys.readouterr().out == "1 * - - * 2\n"


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (0, 3, ""),
        (0, 4, "Position 4 is out of range: choose from 0 to 3.\n"),
        (-1, 0, "Position -1 is out of range: choose from 0 to 3.\n"),
        (1, 9, "Position 9 is out of range: choose from 0 to 3.\n"),
        (0, 2, "The card at position 2 is already taken.\n"),
        (0, 0, "That is the same position twice: choose two different cards.\n"),
    ],
)
def test_is_valid_guess(capsys, x, y, message):
    assert bench.is_valid_guess([1, -1, -1, 1], x, y) is (not message)
    assert capsys.readouterr().out == message


def test_solitaire_to_its_end(play):
    ran = play(["0", "lots", "3", "0 1", "0,3", "0 1", "x", "9 1", "1 , 2", "4 5"], "solitaire")
    assert "seed 123" in ran.out.splitlines()[0]
    assert "\n1 - - 1 - -\n" in ran.out
    assert "\n* 2 2 * - -\n" in ran.out
    assert ran.status == 0
    assert ran.out.splitlines()[-1] == "You found every pair. It took 4 guesses."


def test_solitaire_shows_each_card_under_its_position(play):
    lines = play(["2 10"], "solitaire", "--pairs", 8).out.splitlines()
    assert lines[4] == " 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15"
    assert lines[5] == " -  -  5  -  -  -  -  -  -  -  2  -  -  -  -  -"


def test_a_terminal_cuts_a_long_row_of_solitaire_into_tens(play, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    lines = play([], "solitaire", "--pairs", 26).out.splitlines()
    assert [ruler.split()[0] for ruler in lines[1:7:2]] == ["0", "20", "40"]
    assert [len(faces.split()) for faces in lines[2:7:2]] == [20, 20, 12]


@pytest.mark.parametrize("game", ["solitaire", "letters", "cards"])
@pytest.mark.parametrize("lines", [[], ["Q"], ["1", "a1", "q"]])
def test_q_and_the_end_of_input_leave_cleanly(play, game, lines):
    ran = play(lines, game)
    assert ran.status == 0
    assert ran.err == ""
    assert ran.out.splitlines()[-1] == "Left before the end."


def test_the_deal_shows_the_deck_before_every_attempt(cli):
    lines = cli("deal", "--seed", 1).out.splitlines()
    assert lines[0].startswith("The deck before each draw")
    assert lines[-5].startswith("The grid")
    decks = lines[1:-6]
    grid = lines[-4:]
    assert decks[0] == "A A B B C C D D E E F F G G H H"
    assert len(decks) > 16
    assert len(set(decks)) == 16
    assert len(decks[-1].split()) == 1
    assert {len(deck) for deck in decks} == {31}
    assert sorted(" ".join(grid).split()) == decks[0].split()
    assert cli("deal", "--seed", 1, "--quiet").out.splitlines() == grid
    assert [row.split() for row in grid] == bench.deal_letters(seed=1)
    assert len(set(cli("deal", "--size", 6, "--quiet").out.split())) == 18
    assert [cli("deal", "--size", size).status for size in (0, 3, 8)] == [2, 2, 2]


def test_the_deal_is_uniform():
    layouts = Counter(str(bench.deal_letters(2, seed)) for seed in range(3000))
    assert len(layouts) == 6
    assert all(abs(count - 500) < 80 for count in layouts.values())


def test_letters_to_its_end(play):
    places = {}
    for row, letters in enumerate(bench.deal_letters(seed=3)):
        for column, letter in enumerate(letters):
            places.setdefault(letter, []).append((row, column))
    ways = [lambda r, c: f"{'ABCD'[r]}{c + 1}", lambda r, c: f"{r + 1},{c + 1}"]
    names = {
        key: [way(*at) for way, at in zip(ways, both, strict=True)] for key, both in places.items()
    }
    lines = [*names["A"], "e1", "0 1", "1 5", "", names["A"][0], names["B"][0], names["B"][0]]
    lines += [names["C"][0], *(name for letter in "BCDEFGH" for name in names[letter])]
    ran = play(lines, "letters", "--seed", 3)
    assert ran.out.endswith("Player 1: 1   Player 2: 7\nPlayer 2 wins with 7 pairs!\n")
    assert ran.out.count("Name a row") == 4
    assert ran.out.count("is taken") == 1
    assert ran.out.count("up already") == 1
    assert "\x1b" not in ran.out


EVERY_GUESS = [
    f"a{n}" for _ in range(40) for i in range(1, 9) for j in range(i + 1, 9) for n in (i, j)
]


@pytest.mark.parametrize("against", ["memory:capacity=7", "greedy", "optimal"])
def test_cards_to_its_end_and_through_the_analyser(play, against):
    flags = ("--against", against, "--load", write("mine.py", GREEDY), "--out", "game.txt")
    ran = play(EVERY_GUESS, "cards", "--pairs", 4, "--seed", 2, *flags)
    mine, theirs = re.findall(r"\(you\): (\d+) .*: (\d+)", ran.out)[-1]
    summary = bench.analyze(["game.txt", "game.txt"])
    [seating] = summary.seatings.to_dicts()
    assert summary.seed is None
    assert seating["p1"] == "human"
    assert seating["p2"] == against
    assert seating["games"] == 2
    assert seating["p1_mean_matches"] == int(mine)
    assert seating["p2_mean_matches"] == int(theirs)


@pytest.mark.parametrize("line", ["a1 a2", "A1,a2", "a1a2", "1 1 1 2", "1,1, a 2"])
def test_both_cards_may_stand_on_one_line(play, line):
    turned = re.compile("turned .*")
    apart = play(["a1", "a2"], "cards", "--seed", 1)
    together = play([line], "cards", "--seed", 1)
    assert "(a1)" in turned.findall(apart.out)[0]
    assert turned.findall(together.out) == turned.findall(apart.out)


@pytest.mark.parametrize(
    ("lines", "problem"),
    [
        (["a1 a1"], "same card twice"),
        (["a1 z9"], "Name a row"),
        (["1 11 2"], "Name a row"),
        (["a1", "a2 a3"], "Name only the second"),
    ],
)
def test_a_bad_line_of_two_cards_turns_neither(play, lines, problem):
    ran = play(lines, "cards", "--seed", 1)
    assert problem in ran.out
    assert "turned" not in ran.out
    assert ("second card" in ran.out) == (len(lines) == 2)


def test_a_person_may_pass_and_so_agree_to_a_stalemate(play):
    source = GREEDY.replace("view.pairs or", "-2**63 if view.can_pass else view.pairs or")
    flags = ("--against", "greedy", "--load", write("mine.py", source), "--seed", 1)
    ran = play(["pass", "a1", "a2", "pass"], "cards", *flags, "--out", "game.txt")
    assert ran.out.count("Name a row") == 1
    assert Path("game.txt").read_text().endswith("Both players passed.\nIt was a tie.\n")


@pytest.mark.linux
@pytest.mark.parametrize("no_color", ["", "1"])
@pytest.mark.sampled(every=2)
def test_on_a_terminal_a_miss_is_really_hidden(no_color):
    ours, theirs = pytest.importorskip("pty", exc_type=ImportError).openpty()
    env = {"TERM": "xterm", "NO_COLOR": no_color}
    process = start("play", "cards", "--seed", 1, stdin=theirs, stdout=theirs, env=env)
    os.close(theirs)

    def screen_at(prompt, then):
        text = ""
        while prompt not in text:
            text += os.read(ours, 4096).decode()
        os.write(ours, then.encode())
        return text.rpartition(board._CLEAR)[2]

    def faces(screen):
        return re.findall(r"[A2-9TJQK][DHSC]\b", screen)

    try:
        assert not faces(screen_at("first card", then="a1\n"))
        assert len(faces(screen_at("second card", then="a2\n"))) == 1
        mine = screen_at("Press Enter", then="\n")
        assert "Player 1 (you): 0" in mine
        assert ("107m" in mine) == (not no_color)
        screen_at("Press Enter", then="\n")
        assert not faces(screen_at("first card", then=""))
        process.send_signal(signal.SIGINT)
        screen_at(board._LEAVE, then="")
        assert process.wait(20) == 130
        assert process.stderr.read() == "Interrupted.\n"
    finally:
        process.kill()
        os.close(ours)


def test_after_cards_the_person_hears_what_they_held(monkeypatch, capsys):
    held = []

    def choose(board, may_pass):
        table = board._table
        held.clear()
        for guess in table.guesses:
            turned = [guess.first, guess.second]
            kept = [place for place in held if place not in turned]
            held[:] = (kept + turned * (not guess.matched))[-5:]
        firsts = held if table.face_up is None else [table.face_up]
        good = [a for a in held for b in firsts if a != b and table.is_pair(a, b)]
        return chance.choice(good or sorted(table.face_down - set(held)))

    chance = random.Random(1)
    monkeypatch.setattr(board.Board, "choose_or_pass", choose)
    monkeypatch.setattr(board.Board, "reveal", lambda board, guess: None)
    table = play_cards("memory:capacity=2", seed=1, out="me.txt", report="me.html")
    memory, missed, even, more = capsys.readouterr().out.splitlines()[-4:]
    assert memory == "You held about 5 cards."
    shown = set()
    outcomes = []
    for guess in table.guesses:
        if guess.seat == 0 and any(table.is_pair(guess.first, at) for at in shown - {guess.first}):
            outcomes.append(guess.matched)
        shown |= {guess.first, guess.second}
    assert missed.startswith(f"You missed {outcomes.count(False)} of the {len(outcomes)} matches")
    assert even.endswith("bench play cards --against memory:capacity=5")
    assert "bench fit" in more
    assert '"label":"human","isAgent":true' in Path("me.html").read_text("utf-8")
    assert bench.fit("me.txt").people[0].capacity.value == 5
