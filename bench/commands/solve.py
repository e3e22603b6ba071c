"""`solve`: best play by two players with the same recall."""

import re
from collections.abc import Mapping
from typing import Unpack

from bench.errors import InputError
from bench.game.limits import checked_rules, whole_number
from bench.solver.best_play import best_play
from bench.solver.guesses import why_unknown
from bench.solver.plan_file import PlanFile, steps_of
from groundwork.command_lines import command_line
from groundwork.messages import Option
from groundwork.notices import Notify, to_stderr
from groundwork.rules import Rules, VariantKeywords
from groundwork.wording import counted
from reports.solution import Solution
from reports.stats.commands.solutions import Goal, Place
from reports.storage.files import Outputs, Paths, as_paths, check_distinct, check_output

_MOST_CAPACITY = 10**6
_AT_KEYS = "left", "singles", "lead"
_AT_SETTING = re.compile(r"\s*(\w+)\s*=\s*([+-]?[0-9]{1,9})\s*")


def solve(
    *,
    capacity: int | None = None,
    goal: str = "win",
    at: str | Mapping[str, int] | None = None,
    save: Paths | None = None,
    pairs: int = 26,
    players: int = 2,
    columns: int = 13,
    report: Paths = (),
    notify: Notify = to_stderr,
    **variants: Unpack[VariantKeywords],
) -> Solution:
    """The best of `pass`, `single` and `unseen` in every position, and the value of each.

    Args:
        capacity: The cards that each player remembers. By default, all.
        goal: "win" or "margin": the flag --for.
        at: Keep one position, like "left=8,singles=5,lead=0". The lead is 0 if left out.
        save: A .py file for that play, as a strategy named `solved`.
    """
    outputs = Outputs.checked((), report)
    rules = checked_rules(pairs, players, columns, variants, needs_two="solve")
    if cause := why_unknown(rules):
        learning = command_line("best-reply", ["memory"], Rules(label=rules.label).flags)
        raise InputError(f"No exact best play: {cause}. `{learning}` learns a reply.")
    if capacity is not None:
        capacity = whole_number("capacity", capacity, 0, _MOST_CAPACITY)
    aim = _checked_goal(goal)
    place = None if at is None else _checked_place(at, rules, capacity)
    saved = as_paths(save)
    for path in saved:
        check_output(path, "save", [".py"])
    check_distinct([*saved, *outputs.paths])

    play = best_play(rules, capacity, aim)
    title = "Best play for winning" if aim is Goal.WIN else "Best play for the margin"
    remark = "It is meant for two players with perfect recall."
    if capacity is not None:
        remark = f"It is meant for two players of one capacity: play it as solved:{capacity=}."
    written, problems = PlanFile("solved", title, remark, rules, steps_of(play.by_score())).save(
        saved
    )
    result = Solution(rules, capacity, aim, play, place, written)
    position = None if at is None else ",".join(f"{k}={v}" for k, v in _settings_of(at).items())
    flags = {"capacity": capacity, "goal": aim.value, "at": position, **rules.flags}
    result.of_command(command_line("solve", [], flags)).write(outputs.reports, problems, notify)
    return result


def _checked_goal(goal: str) -> Goal:
    try:
        return Goal(str(goal).strip().lower())
    except ValueError:
        raise InputError(Option("goal") + f" must be win or margin, not {goal!r}.") from None


def _settings_of(at: str | Mapping[str, int]) -> dict[str, int]:
    if isinstance(at, Mapping):
        settings = list(at.items())
    else:
        found = map(_AT_SETTING.fullmatch, str(at).lower().split(","))
        settings = [(one[1], int(one[2])) if one else ("", 0) for one in found]
    keys = [key for key, _ in settings]
    if sorted(keys) not in (sorted(_AT_KEYS), sorted(_AT_KEYS[:2])):
        raise InputError(
            Option("at") + f" takes a position like left=8,singles=5,lead=0; not {at!r}."
        )
    return dict(settings)


def _checked_place(at: str | Mapping[str, int], rules: Rules, capacity: int | None) -> Place:
    settings = _settings_of(at)
    on_the_table = "With " + Option("pairs", rules.pairs) + ", " + Option("at") + "'s"
    left = whole_number(on_the_table + " left", settings["left"], 1, rules.pairs)
    lead = whole_number(on_the_table + " lead", settings.get("lead", 0), -rules.pairs, rules.pairs)
    limit = f"With {counted(left, 'pair')} left"
    most_singles = left
    if capacity is not None and capacity < left:
        limit = "With " + Option("capacity", capacity)
        most_singles = capacity
    singles = whole_number(
        limit + ", " + Option("at") + "'s singles", settings["singles"], 0, most_singles
    )
    return Place(left, singles, lead)
