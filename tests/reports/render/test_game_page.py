"""The page of `replay --report`, as far as it can be judged without a browser."""

import html
import json
import pickle
import re
from pathlib import Path

import pytest

import bench
from reports.guesses import Facts
from reports.render.media.game_page import remark
from tests.helpers import GREEDY, write


def data_of(page):
    [content] = re.findall(r'type="application/json">(.*?)</script>', page)
    return json.loads(content)


@pytest.mark.parametrize(
    ("facts", "opening"),
    [
        ("matched", "A lucky match:"),
        ("matched knew_second knew_match_of_first", "A match: it remembered where"),
        ("matched knew_first knew_second knew_match_of_first", "A match: it remembered both"),
        ("knew_match_of_second", "A gift:"),
        ("passed knew_first knew_second", "A pass:"),
        ("knew_second", "A miss: it already knew"),
        ("knew_a_pair", "A miss. It ignored a pair"),
        ("knew_match_of_first", "A miss. It remembered the match"),
        ("match_was_shown", "A miss. The match of the first card had been shown"),
    ],
)
def test_a_remark_names_what_the_guess_was(facts, opening):
    guess = Facts(*(name in facts.split() for name in Facts._fields))
    assert remark(guess).startswith(opening)


def test_the_result_is_still_text_and_a_notebook_gets_the_page():
    result = bench.replay("optimal", "memory:capacity=3", seed=1, pairs=6, report="game.html")
    assert isinstance(result, str)
    assert result.startswith("Memory game 0 (seed 1")
    assert pickle.loads(pickle.dumps(result)) == result
    for _ in range(2):
        [framed] = re.findall(r'srcdoc="([^"]*)"', result._repr_html_())
        assert html.unescape(framed) == Path("game.html").read_text("utf-8")


def test_a_faulty_game_is_written_up_to_its_fault_which_stays_text(cli):
    fault = "view.match or view.unseen if view.guesses < 3 else int('</script><b>')"
    write("broken.py", GREEDY.replace("view.match or view.unseen", fault))
    ran = cli("replay", "greedy", "--load", "broken.py", "--seed", 1, "--report", "game.html")
    page = Path("game.html").read_text("utf-8")
    data = data_of(page)
    assert ran.status == 1
    assert len(data["guesses"]) == 3
    assert data["faceUp"] is not None
    assert "</script><b>" in data["ending"]
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("path", "cause"), [("game.md", "end the name in"), ("no/game.html", "does not exist")]
)
def test_a_bad_path_is_refused_before_the_game(cli, path, cause):
    ran = cli("replay", "memory", "--seed", 1, "--report", path)
    assert ran.status == 2
    assert ran.out == ""
    assert cause in ran.err


@pytest.mark.parametrize("table", [{"pairs": 6}, {"pairs": 28, "players": 3, "match": "rank"}])
def test_a_transcript_becomes_a_page_that_claims_no_order_of_cards(cli, table):
    bench.simulate(*["memory:capacity=3"] * table.get("players", 2), games=3, seed=1, **table)
    played = bench.replay("memory:capacity=3", seed=1, game=2, report="played.html", **table)
    ran = cli("replay", "games.txt", "--game", 2, "--report", "read.html")
    assert (ran.out, ran.err) == ("", "Wrote read.html.\n")
    assert len(cli("replay", "games.txt", "--game", 2).out) == len(played)
    ordered, read = (
        data_of(Path(f"{name}.html").read_text("utf-8")) for name in ("played", "read")
    )
    assert (read["faces"], read["ending"]) == (ordered["faces"], ordered["ending"])
    turned = [[seat, *sorted(cards)] for seat, *cards, _, _ in ordered["guesses"]]
    assert [guess[:3] for guess in read["guesses"]] == turned
    assert not any(kind["isOrdered"] for kind in read["kinds"])
    assert "has no game 3" in cli("replay", "games.txt", "--game", 3).err
    assert "give specs and their --seed" in cli("replay", "memory").err
