import math

import pytest

import bench
from strategies import PASS, Spec, Strategy, count, lowest
from strategies.builtin.simple import match_else_unseen, pair_else_unseen
from tests.helpers import CAREFUL, SIX, answer_in, exact_values, write


def mirror(spec, pairs):
    [values] = bench.exact(spec, pairs=pairs).values.values()
    return values


@pytest.mark.parametrize("pairs", [3, 8, 26])
@pytest.mark.sampled(every=3)
def test_every_known_value_to_ten_digits(cli, pairs):
    seatings = cli("exact", *SIX[:5], "--pairs", pairs, "--json").json["seatings"]
    assert len(seatings) == 25
    for seating in seatings:
        for key, value in exact_values()[pairs, seating["p1"], seating["p2"]].items():
            assert float(f"{seating[key]:.10g}") == pytest.approx(value, rel=1e-12, abs=0), seating


def test_mean_guesses_from_outside():
    assert mirror("random", 11).guesses == pytest.approx(11**2)  # a sum of geometric waits
    # TopCoder's problem PerfectMemory.
    for pairs, guesses in (2, 8 / 3), (3, 13 / 3), (8, 12.392984792984793):
        assert mirror("memory", pairs).guesses == pytest.approx(guesses, rel=1e-13)
    # Velleman and Warrington, "What to expect in a game of memory", for large tables.
    asymptote = (3 - 2 * math.log(2)) * 40 + 7 / 8 - 2 * math.log(2)
    assert mirror("memory", 40).guesses == pytest.approx(asymptote, abs=0.002)


def test_values_of_optimal_play():
    # From the solver in taulantkoka/memory-game.
    for pairs, margin in {8: -0.033, 10: -0.038, 12: -0.020, 16: -0.018, 20: -0.012}.items():
        exact = mirror("zwick-paterson", pairs)
        assert exact.p1_matches - exact.p2_matches == pytest.approx(margin, abs=5e-4)
    exact = mirror("zwick-paterson", 26)
    assert exact.p1_matches - exact.p2_matches == pytest.approx(-0.0097020, abs=5e-8)
    # Computed apart from this code.
    assert exact.stalemate == pytest.approx(0.9973, abs=5e-5)
    exact = mirror("optimal", 26)
    assert exact.p1_win - exact.p2_win == pytest.approx(-0.00085575852, abs=5e-12)


@pytest.mark.parametrize("pairs", [2, 5, 12])
def test_optimal_scores_at_least_a_half_against_every_other(pairs):
    values = bench.exact(SIX, pairs=pairs).values
    for other in SIX:
        first = values["optimal", other]
        second = values[other, "optimal"]
        assert first.p1_win - first.p2_win + second.p2_win - second.p1_win >= -1e-12


def moody_first(view):
    if view.can_pass and view.my_score > view.their_score + 1:
        return PASS
    if view.pairs != 0 and count(view.singles) % 2:
        return view.pairs | view.singles
    return view.table & ~view.singles or -1


def moody_second(view):
    if view.face_up_was_unseen and view.my_score == 1:
        return view.table - view.unseen or view.table
    return view.match + view.unseen if view.their_score == 2 else view.match or view.unseen


def test_a_users_strategy_that_reads_the_score_agrees_with_simulation():
    moody = Strategy("moody", moody_first, moody_second)
    summary = bench.run([moody, "zwick-paterson"], pairs=7, games=200_000, seed=1, exact=True)
    for row in summary.seatings.iter_rows(named=True):
        assert row["p1_wins"] / row["games"] == pytest.approx(row["exact_p1_win_rate"], abs=0.006)
        assert row["stalemate_rate"] == pytest.approx(row["exact_stalemate_rate"], abs=0.006)
        assert row["mean_guesses"] == pytest.approx(row["exact_mean_guesses"], abs=0.04)
    assert "Exact" in str(summary)


@pytest.mark.parametrize(
    ("first", "reason"),
    [
        (lambda view: view.table if view.coin < 0.5 else view.unseen, "reads view.coin"),
        (lambda view: lowest(view.table), "depends on position"),
        (lambda view: view.table & 0b11 or view.table, "depends on position"),
        (lambda view: view.unseen if view.table == 0b111100 else view.table, "depends on position"),
        (lambda view: view.table & ~view.last_guess or view.table, "depends on position"),
    ],
)
def test_where_the_chain_does_not_apply_it_says_why(first, reason):
    with pytest.raises(bench.InputError, match=f"{reason}.*bench run") as caught:
        bench.exact([Strategy("mine", first, match_else_unseen), "memory"], pairs=4)
    assert list(caught.value.result.values) == [("memory", "memory")]


def test_endless_games_limited_recall_and_faults(cli):
    def idle(view):
        return view.singles or view.table

    with pytest.raises(bench.InputError, match="may never end"):
        bench.exact(Strategy("idle", idle, idle), pairs=4)
    with pytest.raises(bench.FaultError, match="names no card"):
        bench.exact(Strategy("lost", pair_else_unseen, lambda view: view.match), pairs=4)
    ran = cli("exact", "memory:forget=0.1")
    assert ran.status == 2
    assert "forgets by chance" in ran.err
    assert "bench run" in ran.err
    ran = cli("run", "memory", "memory:forget=0.1", "--mirror", "--exact", "--games", 9, "--json")
    exact = [pairing["exact_mean_guesses"] for pairing in ran.json["pairings"]]
    assert exact == [pytest.approx(41.44352361), None, None]


def test_an_error_is_a_fault_only_if_real_cards_raise_it_too():
    def checks_the_type(view):
        assert isinstance(view.table, int)
        return view.table

    with pytest.raises(bench.InputError, match="depends on position"):
        bench.exact(Strategy("checks", checks_the_type, checks_the_type), pairs=3)
    measures = Strategy("measures", lambda view: len(view.table), lambda view: view.table)
    with pytest.raises(bench.FaultError, match="'int' has no len"):
        bench.exact(measures, pairs=3)


def test_the_scores_are_solved_as_the_two_fields_are():
    def leading(is_ahead):
        def second(view):
            return view.match or (is_ahead(view) and view.singles) or view.unseen

        strategy = Strategy("leading", lambda view: view.pairs or view.unseen, second)
        return bench.exact([strategy, "memory"], pairs=5).to_dict()

    by_fields = leading(lambda view: view.my_score > view.their_score)
    assert leading(lambda view: view.scores[0] > view.scores[view.players - 1]) == by_fields
    assert leading(lambda view: False) != by_fields


def test_a_player_alone_needs_the_published_numbers_of_guesses(cli):
    solved = cli("exact", "memory", "random", "--players", 1, "--pairs", "2..8", "--json").json
    guesses = {(row["p1"], row["pairs"]): row["guesses"] for row in solved["seatings"]}
    assert solved["players"] == 1
    assert guesses["memory", 2] == pytest.approx(8 / 3, rel=1e-13)
    assert guesses["memory", 3] == pytest.approx(13 / 3, rel=1e-13)
    assert guesses["memory", 8] == pytest.approx(12.392984792984793, rel=1e-13)
    assert guesses["random", 8] == pytest.approx(8**2, rel=1e-13)
    for pairs in "8", "2..8":
        ran = cli("exact", "memory", "--players", 1, "--pairs", pairs, "--report", "r.svg")
        assert "12.3930" in ran.out


def test_alone_the_solver_and_the_kernel_show_a_strategy_the_same_view():
    def first(view):
        return PASS if view.can_pass else view.pairs or view.unseen

    def second(view):
        is_sloppy = view.scores[-1] + view.their_score + view.columns < 5 * view.players
        return view.table if is_sloppy else view.match or view.unseen

    options = {"players": 1, "pairs": 6, "columns": 3, "extra_turn": False, "seed": 1}
    [row] = bench.run(Strategy("mine", first, second), exact=True, **options).seatings.to_dicts()
    assert row["exact_mean_guesses"] == pytest.approx(row["mean_guesses"], abs=0.03)
    assert row["exact_mean_guesses"] > mirror("memory", 6).guesses + 1


def test_three_players_have_no_exact_answer(cli):
    refused = cli("exact", "memory", "--players", 3)
    assert refused.status == 2
    assert "the solver takes one or two" in refused.err
    ran = cli("run", "memory", "--players", 3, "--games", 9, "--exact")
    assert ran.status == 0
    assert "the solver takes one or two" in ran.err


@pytest.mark.parametrize(
    ("capacity", "pairs", "as_p1", "as_p2"),
    [
        (3, 26, 0.4126774002, 0.4112019228),
        (7, 26, 0.6542879808, 0.6532092441),
        (10, 26, 0.6363437465, 0.6356130504),
        (7, 8, 0.4605907320, 0.5011435713),
    ],
)
def test_values_at_one_capacity_known_from_a_separate_program(capacity, pairs, as_p1, as_p2):
    careful = f"careful:capacity={capacity}"
    memory = f"memory:capacity={capacity}"
    values = bench.exact([careful, memory], pairs=pairs, load=write("mine.py", CAREFUL)).values
    assert values[careful, memory].p1_score == pytest.approx(as_p1, abs=1e-10)
    assert 1 - values[memory, careful].p1_score == pytest.approx(as_p2, abs=1e-10)


def wayward_first(view):
    if view.can_pass and not view.pairs and view.my_score > view.their_score + 1:
        return PASS
    return view.pairs or (view.table if view.my_score % 2 else view.singles or view.unseen)


def wayward_second(view):
    return view.match or (view.table if view.face_up_was_unseen else view.unseen)


@pytest.mark.parametrize("capacity", [0, 1, 2, 3, 5])
@pytest.mark.parametrize("extra_turn", [True, False])
@pytest.mark.sampled(every=3)
def test_every_way_to_forget_agrees_with_simulation(capacity, extra_turn):
    wayward = Spec(Strategy("wayward", wayward_first, wayward_second), {"capacity": capacity})
    specs = [wayward, f"memory:capacity={capacity}"]
    summary = bench.run(specs, pairs=7, extra_turn=extra_turn, games=200_000, seed=1, exact=True)
    for row in summary.seatings.iter_rows(named=True):
        assert row["p1_wins"] / row["games"] == pytest.approx(row["exact_p1_win_rate"], abs=0.006)
        assert row["mean_guesses"] == pytest.approx(row["exact_mean_guesses"], rel=0.005)


def test_a_capacity_of_none_is_random_play_and_a_player_alone_may_have_one():
    assert mirror("memory:capacity=0", 9) == pytest.approx(mirror("random", 9))
    [alone] = bench.exact("memory:capacity=4", players=1, pairs=8).values.values()
    assert alone.guesses == pytest.approx(14.350, abs=0.012)  # from a separate simulator


@pytest.mark.parametrize(
    ("specs", "reason"),
    [
        ("random:capacity=7", "random:capacity=7 does not always take a match"),
        ("random-then-memory:capacity=7", "memory:capacity=7 does not always take a pair"),
        ("memory:capacity=7 memory:capacity=6", "their recall differs"),
        ("memory:capacity=7 memory", "their recall differs"),
    ],
)
def test_under_a_capacity_a_refusal_says_what_does_not_hold(cli, specs, reason):
    ran = cli("exact", *specs.split(), "--pairs", 8)
    assert ran.status == 2
    assert reason in " ".join(ran.err.split())


def test_the_margin_is_in_the_json(cli):
    [seating] = cli("exact", "zwick-paterson", "--json").json["seatings"]
    assert seating["p1_margin"] == pytest.approx(-0.0097020, abs=5e-8)


def test_the_verdict_is_over_both_seats():
    known = exact_values()
    first = known[26, "memory", "random-then-memory"]
    second = known[26, "random-then-memory", "memory"]
    score = (first["p1_win"] + first["tie"] / 2 + second["p2_win"] + second["tie"] / 2) / 2
    results = bench.exact(["random-then-memory", "memory"])
    [pairing] = results.to_dict()["pairings"]
    assert pairing["better"] == pairing["a"] == "memory"
    assert pairing["a_score"] == pytest.approx(score, abs=1e-9)
    assert answer_in(results).startswith(
        f"memory beats random-then-memory: over both seats it scores {score:.4%}"
    )


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ("random unseen-first --pairs 5", "random and unseen-first are level: each scores 50%"),
        ("--pairs 5", "memory is the strongest: it beats each of the other 3"),
        ("memory --pairs 2", "In self-play of memory, Player 1 scores 33.3333%."),
        ("memory random --pairs 1..5", "The verdict is the same on 4 of the 5 tables."),
        ("--pairs 1", "Every pairing is level"),
        ("memory random --players 1 --pairs 2", "memory needs the fewest guesses: 2.6667"),
        ("optimal --pairs 8", "of the games end in stalemate"),
    ],
)
def test_each_kind_of_result_has_its_answer(cli, arguments, answer):
    assert answer in answer_in(cli("exact", *arguments.split()).out)


def test_the_figure_draws_what_was_asked_for():
    specs = ["memory", "optimal", "random"]

    def curves(**options):
        lines = bench.exact(specs, pairs="3..4", **options).plot().axes[0].lines
        return {line.get_label(): line.get_ydata()[-1] for line in lines[1:]}

    every = curves()
    assert len(every) == 9
    assert curves(self_play=True) == {f"{one} v {one}": every[f"{one} v {one}"] for one in specs}
    over_both_seats = {
        label: (every[f"{label} v memory"] + 1 - every[f"memory v {label}"]) / 2
        for label in specs[1:]
    }
    assert curves(against="memory") == pytest.approx(over_both_seats)
    assert "Against memory, optimal has" in str(bench.exact(specs, pairs=4, against="memory"))
