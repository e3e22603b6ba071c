import pytest
from hypothesis import given
from hypothesis import strategies as st

from strategies import PASS, Catalog, Strategy, StrategyError, View, count, lowest
from strategies.builtin.simple import MEMORY, any_card


def tuned(view, risk, depth):
    return view.table


def catalog():
    return Catalog([Strategy("Tuned_One", tuned, tuned, params={"risk": 0.5, "depth": 3})])


@pytest.mark.parametrize(
    ("written", "label"),
    [
        ("Unseen_First", "unseen-first"),
        ("memory:forget=0.10, CAPACITY=07", "memory:capacity=7,forget=0.1"),
        ("memory:forget=0", "memory"),
        ("memory:forget=1.0", "memory:forget=1"),
        ("memory:forget=1e-7", "memory:forget=0.0000001"),
        ("memory:capacity=1e2", "memory:capacity=100"),
        ("tuned-one:risk=0.5,depth=3.0", "tuned-one"),
        ("tuned-one:risk=-0,depth=-2", "tuned-one:depth=-2,risk=0"),
    ],
)
def test_labels_are_canonical(written, label):
    assert catalog().spec(written).label == label


@given(st.floats(-1e14, 1e14), st.floats(0, 1))
def test_a_label_reads_back_as_the_same_spec(risk, forget):
    spec = catalog().spec(f"tuned-one:risk={risk!r},forget={forget!r}")
    again = catalog().spec(spec.label)
    assert again.label == spec.label
    assert again.arguments(26) == (risk, 3)
    assert again.forget == forget


def test_ranges_have_clean_steps_and_include_their_ends():
    labels = [spec.label for spec in Catalog().expand("memory:forget=0..0.08..0.02")]
    assert labels == ["memory", *(f"memory:forget=0.0{digit}" for digit in "2468")]
    assert len(Catalog().expand("memory:capacity=1..20,forget=0..1..0.5")) == 60


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("memroy", "Did you mean 'memory'"),
        ("zzz", "Choose from random"),
        ("mine.py", "--load mine.py"),
        ("memory:", "key=value"),
        ("memory:size=3", "no parameter 'size'; use capacity, forget"),
        ("memory:capacity=-1", "whole number from 0"),
        ("memory:capacity=1.5", "whole number from 0"),
        ("memory:forget=1.1", "from 0 to 1"),
        ("memory:forget=nan", "not a number"),
        ("memory:forget=1e999", "keep values"),
        ("memory:capacity=1,capacity=2", "set twice"),
        ("memory:capacity=5..1", "low to high"),
        ("memory:capacity=1...5", "not a number"),
        ("memory:capacity=1..5..0", "step above 0"),
        ("memory:forget=0..0.2", "never land on 0.2"),
        ("memory:capacity=1..1000000000000", "1,000 values, the limit"),
        ("memory:forget=0..1..1e-900", "1,000 values, the limit"),
        ("memory:capacity=1..100,forget=0..1..0.01", "1,000 values, the limit"),
        ("tuned-one:depth=0.5", "declare it as 3.0"),
    ],
)
def test_bad_specs_name_the_cause(written, message):
    with pytest.raises(StrategyError, match=message):
        catalog().expand(written)


def test_two_spellings_of_one_spec_are_refused():
    with pytest.raises(StrategyError, match="memory is given twice"):
        Catalog().specs(["MEMORY", "memory:forget=0"])


@pytest.mark.parametrize(
    ("name", "function", "options", "message"),
    [
        ("=cmd()", any_card, {}, "cannot name a strategy"),
        ("a:b", any_card, {}, "cannot name a strategy"),
        ("Tie", any_card, {}, "taken"),
        ("mine", any_card, {"params": {"capacity": 1}}, "cannot name a parameter"),
        ("mine", any_card, {"params": {"risk": "high"}}, "finite number"),
        ("mine", any_card, {"params": {"risk": 1}}, r"function of \(view, risk\)"),
        ("mine", tuned, {"params": {"depth": 1, "risk": 1}}, "in the order of params"),
        ("mine", None, {}, r"function of \(view\)"),
    ],
)
def test_bad_declarations_are_refused(name, function, options, message):
    with pytest.raises(StrategyError, match=message):
        Strategy(name, function, function, **options)


def test_a_view_can_be_built_by_keyword():
    assert MEMORY.first(View(unseen=0b1100, pairs=0b0011)) == 0b0011
    assert MEMORY.second(View(unseen=0b1000)) == 0b1000
    assert count(0b10110) == 3
    assert lowest(0b10110) == 0b10
    assert lowest(0) == 0
    assert PASS == -(2**63)
