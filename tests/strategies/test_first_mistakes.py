import pytest

from tests.helpers import GREEDY, write

BARE = "def first(v):\n    return v.table if {} else v.unseen or v.table\nsecond = first\n"


def test_the_hint_for_an_unknown_name_has_the_file_of_that_name(cli):
    write("entry.py", GREEDY)
    assert "add --load entry.py." in cli("run", "entry", "memory").err


def test_a_line_to_copy_stands_alone(cli):
    write("entry.py", BARE.format("len(v.singles)"))
    lines = cli("run", "entry", "--load", "entry.py", "--games", 2).err.splitlines()
    assert "    return v.table if count(v.singles) else v.unseen or v.table" in lines
    assert "To see the game up to there:" in lines


@pytest.mark.parametrize(
    ("test", "is_noticed"),
    [
        ("v.singles >= 3", True),
        ("2 < v.unseen", True),
        ("v.pairs == 1", True),
        ("v.singles >= 1", False),
        ("v.singles > 0", False),
        ("v.my_score >= 3", False),
        ("v.singles & 3", False),
    ],
)
def test_comparing_a_set_with_a_count_gets_a_notice(cli, test, is_noticed):
    write("entry.py", BARE.format(test))
    ran = cli("replay", "entry", "--load", "entry.py", "--pairs", 3, "--seed", 1)
    assert ran.status == 0
    assert ("entry.py, line 2: this does not compare how many" in ran.err) == is_noticed


def test_a_run_gives_that_notice_once_and_names_count(cli):
    write("entry.py", BARE.format("v.singles >= 3"))
    assert (
        cli("run", "entry", "--load", "entry.py", "--games", 2).err.count("count(v.singles)") == 1
    )
