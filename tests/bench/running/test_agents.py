import json
import os
import re
import signal
from pathlib import Path

import polars as pl
import psutil
import pytest

import bench
from bench.engines.agents.game import AgentGame
from bench.engines.agents.idle import IdlePrograms
from bench.engines.job import catalog_with_agents
from groundwork.rules import Rules
from strategies import Agent, StrategyError
from tests.helpers import PROGRAM, REMEMBERER, agent_flag, finish, start, wait_for, write

SMALL = "--pairs", 4, "--seed", 1


def lines_of(path):
    return Path(path).read_text("utf-8").splitlines()


def logged(name="spy"):
    """The flag for PROGRAM, which also writes what it is sent to NAME.log."""
    return agent_flag(name, write("program.py", PROGRAM), f"{name}.log")


def processes_here():
    here = os.getcwd()
    found = psutil.process_iter(["cwd", "cmdline", "status"])
    return [
        process
        for process in found
        if process.info["cwd"] == here
        and process.info["status"] != psutil.STATUS_ZOMBIE
        and any("bad.py" in word for word in process.info["cmdline"] or ())
        and "--agent" not in process.info["cmdline"]
    ]


def test_the_protocol_tells_what_the_transcript_shows(cli):
    ran = cli("replay", "random", "spy", "--agent", logged(), *SMALL, "--columns", 8)
    first, *events, last, _ = map(str.split, lines_of("spy.log"))
    assert first[:6] == ["game", "4", "8", "2", "2", "standard"]
    assert 0 <= int(first[6]) < 2**31
    guesses = re.findall(r"Player (\d) guesses:\n(.*)\n(Congrats)?", ran.out)
    shown = [event[1:] for event in events if event[0] == "shown"]
    assert len(shown) == 2 * len(guesses)
    for number, (seat, row, _) in enumerate(guesses):
        for who, position, kind, face in shown[2 * number : 2 * number + 2]:
            assert who == seat
            assert row.split()[int(position)] == face
            assert kind == {"AD": "0", "AH": "0", "AS": "1", "AC": "1"}.get(face, kind)
    takers = [event[1] for event in events if event[0] == "taken"]
    assert takers == [seat for seat, _, congrats in guesses if congrats]
    assert last == ["end", str(takers.count("1")), str(takers.count("2"))]
    picks = [event[1] for event in events if event[0] == "pick"]
    assert picks == ["1", "2"] * sum(seat == "2" for seat, _, _ in guesses)
    assert "may differ from its row" in ran.err


def test_its_input_is_the_same_for_deals_that_differ_only_in_unshown_cards():
    catalog = catalog_with_agents((), logged())
    specs = catalog.specs(["spy", "optimal"])

    def play(game, guesses):
        Path("spy.log").unlink(missing_ok=True)
        playing = game.play()
        for _ in range(guesses):
            next(playing)
        playing.close()
        return lines_of("spy.log")

    for number in range(3):
        game = AgentGame(1, Rules(12), specs, number, IdlePrograms(10))
        told = play(game, 7)
        turned = {place for guess in game.state.guesses for place in (guess.first, guess.second)}
        unshown = sorted(set(range(24)) - turned)
        other = AgentGame(1, Rules(12), specs, number, IdlePrograms(10))
        for place, source in zip(unshown, unshown[1:] + unshown[:1], strict=True):
            other.state.cards[place] = game.state.cards[source]
        assert other.state.cards != game.state.cards
        assert len(told) > 10
        assert play(other, 7) == told


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [{}, {"match": "rank", "extra_turn": False}, {"players": 3, "columns": 4}, {"players": 1}],
)
def test_an_agent_that_remembers_everything_scores_as_memory_does(rules):
    options = {"pairs": 6, "seed": 1, "fixed_seats": True, **rules}
    others = ["random-then-memory"] * (rules.get("players", 2) - 1)
    load = write("mine.py", REMEMBERER)
    played = bench.run(["rememberer", *others], games=600, load=load, out="a.csv", **options)
    bench.run(["memory", *others], games=50_000, out="b.csv", **options)
    ours, theirs = pl.read_csv("a.csv"), pl.read_csv("b.csv")
    assert ours.columns == theirs.columns
    for column in "guesses", "p1_matches":
        error = theirs[column].std() / 600**0.5
        assert ours[column].mean() == pytest.approx(theirs[column].mean(), abs=4 * error + 1e-9)
    assert played.runs_as["rememberer"] == "agent"
    assert bench.analyze("a.csv").statistics == played.statistics


@pytest.mark.slow
def test_rows_depend_on_neither_threads_nor_engine_and_a_replay_gives_the_row(cli):
    run = "run", "rememberer", "--mirror", "--load", write("mine.py", REMEMBERER), *SMALL
    cli(*run, "--games", 40, "--threads", 1, "--out", "one.csv")
    ran = cli(*run, "--games", 40, "--threads", 3, "--engine", "reference", "--out", "three.csv")
    rows = pl.read_csv("one.csv").sort("game")
    assert rows.equals(pl.read_csv("three.csv").sort("game"))
    assert ran.status == 0
    transcript = bench.replay("rememberer", load="mine.py", pairs=4, seed=1, game=33)
    assert transcript.count(" guesses:") == rows["guesses"][33]


def test_one_process_plays_many_games_and_ends_when_its_input_does(cli):
    flags = "--agent", logged(), "--threads", 1, "--games", 20, "--full"
    ran = cli("run", "spy", "memory", "random", *flags, *SMALL)
    events = [line.split()[0] for line in lines_of("spy.log")]
    assert events.count("game") == events.count("end") == 40
    assert events.count("goodbye") == 1
    assert ran.status == 0


def test_an_agent_passes_only_where_it_is_offered():
    class Passer(Agent):
        def game(self, pairs, *_):
            self.places = list(range(2 * pairs))

        def taken(self, seat, *positions):
            self.places = [place for place in self.places if place not in positions]

        def pick(self, card, may_pass):
            return "pass" if may_pass else self.places[card - 1]

    summary = bench.run(Passer, self_play=True, games=20, seed=1)
    assert summary.overall.stalemates == 20
    assert bench.replay(Passer(), seed=1).endswith("Both players passed.\nIt was a tie.\n")


def test_an_agent_need_not_repeat_and_a_slow_one_shows_each_game():
    slow = REMEMBERER.replace("random.choice", "time.sleep(0.02) or random.SystemRandom().choice")
    done = []
    options = {"pairs": 3, "games": 6, "progress": lambda games, _: done.append(games)}
    bench.run(
        "rememberer", self_play=True, load=write("mine.py", f"import time\n{slow}"), **options
    )
    assert done == [1, 2, 3, 4, 5, 6]


MISDEEDS = {
    "exits": (
        "sys.exit('out of cheese')",
        "exited with status 1.*standard error:\n  out of cheese",
    ),
    "is silent": ("time.sleep(99)", "did not answer within 2 seconds"),
    "floods": ("while True: os.write(1, b'0\\n' * 99)", "more than one short line"),
    "floods one line": ("while True: print(end='x' * 99)", "more than one short line"),
    "floods its errors": ("while True: print('e' * 99, file=sys.stderr)", "did not answer"),
    "talks nonsense": ("print('\\x1b[2Jseven', flush=True)", r"answered '\\x1b\[2Jseven'"),
    "is not UTF-8": ("os.write(1, b'\\xff\\n')", "which is no position"),
    "names no card": ("print(8, flush=True)", "positions run from 0 to 7"),
    "passes": ("print('pass', flush=True)", "passed"),
    "leaves a child": ("subprocess.Popen([sys.executable, 'bad.py', 'x']); os._exit(0)", ""),
}


def misbehaving(deed):
    source = (
        "import os, signal, subprocess, sys, time\n"
        "signal.signal(signal.SIGTERM, signal.SIG_IGN)\n"
        "if sys.argv[1:]: time.sleep(99)\n"
        "while not input().startswith('pick'): pass\n"
        f"{deed}\n"
        "time.sleep(99)\n"
    )
    return agent_flag("bad", write("bad.py", source))


@pytest.mark.parametrize(
    ("deed", "words"),
    [
        pytest.param(deed, words, id=name, marks=[pytest.mark.linux] * (name == "leaves a child"))
        for name, (deed, words) in MISDEEDS.items()
    ],
)
@pytest.mark.sampled(every=3)
def test_misconduct_is_a_fault_and_leaves_no_process(cli, deed, words):
    ran = cli("replay", "bad", "memory", "--agent", misbehaving(deed), *SMALL, "--move-timeout", 2)
    assert ran.status == 1
    assert "bad, as Player 1 at guess 1" in ran.err
    assert re.search(words, ran.err, re.S)
    assert "  > pick 1\n" in ran.err
    assert "\x1b" not in ran.err
    assert len(ran.err) < 3_000_000
    assert not processes_here()


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("def pick(self, card, may_pass): return 0", "0, which is face up already"),
        ("def pick(self, card, may_pass): return None", "answered 'None'"),
        ("def pick(self, card, may_pass): return 1 / 0", "mine.py.*line 3.*ZeroDivisionError"),
        ("def pick(self): pass\n  def __init__(self): 1 / 0", "did not start.*ZeroDivisionError"),
    ],
)
@pytest.mark.sampled(every=3)
def test_the_fault_of_a_python_agent_says_where(method, words):
    source = f"from strategies import Agent\nclass Mine(Agent):\n  {method}\n"
    with pytest.raises(bench.FaultError, match=f"(?s){words}"):
        bench.replay("mine", "memory", load=write("mine.py", source), seed=1)


def test_the_other_pairings_finish(cli):
    agents = "--agent", misbehaving("print(-1, flush=True)"), "--agent", "absent=no-such-program"
    ran = cli("run", *agents, "--agent", logged(), "--games", 6, *SMALL, "--json")
    assert ran.status == 1
    assert len(json.loads(ran.out)["pairings"]) == 10
    assert "absent, as Player" in ran.err
    assert "did not start" in ran.err
    assert re.search("--agent .bad=", ran.err)
    assert not processes_here()


@pytest.mark.linux
@pytest.mark.parametrize(
    ("command", "sent"),
    [("run", "SIGINT"), ("run", "SIGKILL"), ("simulate", "SIGINT"), ("simulate", "SIGTERM")],
)
@pytest.mark.sampled(every=3)
def test_no_process_is_left_after_a_signal(command, sent):
    deed = "subprocess.Popen([sys.executable, 'bad.py', 'x']); open('asked', 'w')"
    process = start(command, "bad", "memory", "--agent", misbehaving(deed), "--move-timeout", 99)
    wait_for(Path("asked").exists, process)
    assert processes_here()
    process.send_signal(getattr(signal, sent))
    assert finish(process).status == (-9 if sent == "SIGKILL" else 130)
    wait_for(lambda: not processes_here())


def test_a_command_may_have_spaces_and_quotes_and_gets_the_users_environment(cli):
    write("my folder/helper.py", PROGRAM)
    script = write("my folder/it's mine.py", "import helper")
    flag = agent_flag("spy", script, "a b.log")
    assert cli("run", "spy", "memory", "--agent", flag, "--games", 2, *SMALL).status == 0
    assert lines_of("a b.log")


@pytest.mark.slow
def test_compare_explain_and_simulate_take_agents(cli):
    flags = "--load", write("mine.py", REMEMBERER), *SMALL
    assert cli("compare", "rememberer", "random", *flags, "--json").json["better"] == "rememberer"
    explained = cli("explain", "rememberer", "--games", 50, *flags, "--json").json
    assert explained["habits"][0]["shown_matches_missed"] == 0
    assert explained["advice"] is None
    assert cli("simulate", "rememberer", "--games", 7, *flags).status == 0
    assert bench.analyze("games.txt").overall.games == 7


@pytest.mark.slow
def test_a_checkpoint_resumes_unless_the_program_has_changed(cli):
    run = "run", "spy", "memory", *SMALL, "--checkpoint", "study", "--agent"
    flag = agent_flag("spy", write("program.py", PROGRAM), os.devnull)
    assert cli(*run, flag, "--games", 4).status == 0
    assert cli(*run, flag, "--games", 8, "--json").json["statistics"]["games"] == 8
    write("program.py", PROGRAM + "# changed")
    assert cli(*run, flag, "--games", 12).status == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run a:capacity=7 memory --agent a=x", "does its own remembering"),
        ("exact a --agent a=x", "it is an agent"),
        ("run a memory --agent a=x --scheduler tcp://localhost:1", "Leave out --scheduler"),
        ("best-reply rememberer --load mine.py", "Agents play in run"),
        ("verify rememberer --load mine.py", "Agents play in run"),
        ("run --agent java", "NAME=COMMAND"),
        ("run --agent a=", "give a command"),
        ('run --agent a="x', "mend the quotes"),
        ("run --agent memory=x", "is taken"),
        ("run --agent a=x --agent a=y", "is taken"),
        ("run --agent 1=x", "cannot name"),
        ("run --move-timeout 0", "above 0"),
    ],
)
def test_refusals_give_the_reason(cli, command, message):
    write("mine.py", REMEMBERER)
    ran = cli(*command.split())
    assert ran.status == 2
    assert message in " ".join(ran.err.split())


def test_an_agent_that_cannot_be_copied_is_refused_with_the_remedy():
    class Holder(Agent):
        generator = (place for place in range(4))

        def pick(self, card, may_pass):
            return next(self.generator)

    with pytest.raises(StrategyError, match="__init__"):
        bench.run([Holder, "memory"])


def test_nothing_is_said_of_what_an_agent_remembered(cli, without_charts):
    flags = "--agent", agent_flag("spy", write("spy.py", PROGRAM), "log"), *SMALL
    outputs = "--out", "g.csv", "--out", "g.parquet", "--report", "r.html", "--report", "r.json"
    ran = cli("explain", "spy", "--against", "memory:capacity=3", "--games", 20, *flags, *outputs)
    assert re.search(r"Matches forgotten +unknown +\d", ran.out)
    assert re.search(r"Matches missed +\d", ran.out)
    agent, other = json.loads(Path("r.json").read_text())["habits"]
    for habit in "lucky_matches", "gifts", "pairs_ignored", "matches_declined", "matches_forgotten":
        assert agent[habit] is None
        assert other[habit] is not None
    rows = pl.read_parquet("g.parquet")
    assert rows.equals(pl.read_csv("g.csv", schema=rows.schema))
    by_the_agent = (pl.col("seat") == 1) == (pl.col("p1") == "spy")
    for column in "first_was", "second_was", "singles":
        assert rows.select((pl.col(column).is_null() == by_the_agent).all()).item()
    missed = rows.filter(by_the_agent, ~pl.col("matched"), pl.col("partner_lag").is_not_null())
    assert agent["shown_matches_missed"] == pytest.approx(len(missed) / 20)

    assert cli("replay", "spy", *flags, "--report", "game.html").status == 0
    remarks = re.findall('"remark":"(.*?)"', Path("game.html").read_text("utf-8"))
    assert "A miss." in remarks
    assert not re.search("remember|forgot|knew", " ".join(remarks))


def test_a_blank_line_is_never_a_fault(cli):
    blanks = "print(flush=True); time.sleep(0.002)\n            "
    source = PROGRAM.replace("print(places", f"{blanks}print('\\n', places").replace(
        "sys\n", "sys, time\n", 1
    )
    agent = agent_flag("gaps", write("gaps.py", source.replace("\\r\\n", "\\n \\n")), os.devnull)
    assert cli("run", "gaps", "memory", "--agent", agent, "--pairs", 3, "--games", 2).status == 0
