import shlex

from groundwork.command_lines import command_line, load_flag, replay_command, switches
from groundwork.rules import Rules


def test_a_zero_is_a_value_and_a_switch_that_is_off_is_not():
    flags = {"seed": 0, **switches(mirror=False, exact=True), "against": None, "advice": False}
    assert command_line("run", ["memory"], flags) == "bench run memory --seed 0 --exact --no-advice"


def test_a_shell_reads_back_the_same_words():
    awkward = "it's $HOME; really.py"
    command = command_line("run", [awkward], {"against": awkward}, [load_flag(awkward)])
    assert shlex.split(command)[2:] == [awkward, "--against", awkward, "--load", awkward]


def test_a_replay_loads_only_its_own_players_and_each_file_once():
    files = {"one": "both.py", "two": "both.py", "three": "other.py"}
    load_flags = {name: load_flag(file) for name, file in files.items()}
    command = replay_command(5, Rules(4, "rank").flags, ("one:k=1", "two"), 0, load_flags)
    assert command == (
        "bench replay one:k=1 two --seed 5 --game 0 --pairs 4 --match rank --load both.py"
    )
