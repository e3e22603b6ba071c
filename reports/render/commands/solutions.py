"""What `solve` says."""

import numpy as np
from numpy.typing import NDArray

from groundwork.command_lines import command_line, load_flag
from groundwork.wording import counted, percent
from reports.moves import Choice, Move
from reports.render.commands import maps
from reports.render.document import Chart, Document, Role, Screen, Table, Text, Verbatim
from reports.stats.commands.solutions import Goal, Place, SolutionFigures

_MOVES = {
    Move.PASS: "Two singles, which shows nothing new",
    Move.SINGLE: "An unseen card, then a single",
    Move.UNSEEN: "Two unseen cards",
}
_ALWAYS = "Every move takes a remembered pair or match first."


def _panel(solution: SolutionFigures, lead: int) -> NDArray[np.bool_]:
    """[pairs left, singles, Choice]: whether that is the best move."""
    play = solution.play
    best = play.moves[:, :, 0, play.pairs + lead]
    panel = np.zeros((*best.shape, len(Choice)), bool)
    for move in Move:
        panel[:, :, move.choice] = play.arises & (best == move)
    return panel


def chart(solution: SolutionFigures) -> Chart:
    leads = {"One match behind": -1, "Level": 0, "One match ahead": 1}
    if solution.goal is Goal.MARGIN:
        leads = {"At any score": 0}
    panels = {name: _panel(solution, lead) for name, lead in leads.items()}
    caption = f"The best move in each position, after no pass. {_ALWAYS} {maps.A_SINGLE}"
    return maps.chart(panels, caption)


def _opening(solution: SolutionFigures) -> Document:
    if solution.goal is Goal.WIN:
        answer = f"With best play on both sides, Player 1 scores {percent(solution.value, 4)}."
        goal = "for the best score, in which a tie is half a win"
    else:
        margin = f"{solution.value:+.4f} matches"
        answer = f"With best play on both sides, Player 1's mean margin is {margin}."
        goal = "for the best margin: their own matches, less the opponent's"
    recall = "have perfect recall"
    if solution.capacity is not None:
        recall = f"remember the last {counted(solution.capacity, 'card')}"
    scope = f"Both players {recall}, and play {goal}. Exact, with {solution.table.in_words}."
    return [Text(answer, Role.ANSWER), Text(scope, Role.MORE)]


def _score_in_words(lead: int) -> str:
    if not lead:
        return "a level score"
    return f"{counted(abs(lead), 'match', 'matches')} {'ahead' if lead > 0 else 'behind'}"


def _one_position(solution: SolutionFigures, place: Place) -> Screen:
    play = solution.play
    best = play.best(place)
    answer = (
        f"With {counted(place.pairs_left, 'pair')} left, {counted(place.singles, 'single')} and "
        f"{_score_in_words(place.lead)}, the best move is `{best.word}`."
    )
    if (after_a_pass := play.best(place, after_a_pass=True)) is not best:
        answer += f" If the opponent has just passed, it is `{after_a_pass.word}`."
    for_winning = solution.goal is Goal.WIN
    rows = [
        [move.word, _MOVES[move], percent(value, 4) if for_winning else f"{value:+.4f}"]
        for move, value in play.values_at(place).items()
    ]
    headers = ["Move", "What it turns", "Score" if for_winning else "Margin to come"]
    values: Document = [
        Table("What the mover can expect, with best play afterwards", headers, rows, left=(0, 1)),
        Text(f"{_ALWAYS} {maps.A_SINGLE}", Role.NOTE),
    ]
    _, scope = _opening(solution)
    return Screen([Text(answer, Role.ANSWER), scope], [values], _to_play(solution))


def _to_play(solution: SolutionFigures) -> Document:
    if not solution.saved:
        return [Text("--save solved.py writes it as a strategy file.", Role.NOTE)]
    recall = "" if solution.capacity is None else f":capacity={solution.capacity}"
    specs = [f"solved{recall}", f"memory{recall}"]
    command = command_line("run", specs, solution.table.flags, [load_flag(solution.saved)])
    return [Verbatim("To play it", command)]


def _level_map(solution: SolutionFigures) -> Verbatim:
    score = "a level score" if solution.goal is Goal.WIN else "any score"
    return maps.in_letters(_panel(solution, 0), f"The best move at {score}")


def on_screen(solution: SolutionFigures) -> Screen:
    if solution.at:
        return _one_position(solution, solution.at)
    left = min(solution.table.pairs, 8)
    singles = np.flatnonzero(solution.play.arises[left, :6])[-1]
    lead = ",lead=-2" if solution.goal is Goal.WIN and left > 2 else ""
    example = f"--at left={left},singles={singles}{lead}"
    details = [
        _level_map(solution),
        Text(f"{_ALWAYS} {maps.A_SINGLE} {example} gives the value of each move there.", Role.NOTE),
        *_to_play(solution),
    ]
    return Screen(_opening(solution), details=details)


def on_paper(solution: SolutionFigures) -> Document:
    if solution.at:
        return [*_one_position(solution, solution.at).answer_first(), chart(solution)]
    rows = [[move.word, words] for move, words in _MOVES.items()]
    moves = Table("The moves", ["Move", "What it turns"], rows, left=(0, 1))
    return [*_opening(solution), chart(solution), moves, _level_map(solution), *_to_play(solution)]
