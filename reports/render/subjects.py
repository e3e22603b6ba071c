"""What each kind of result is about, for the top of a page and for a figure that stands alone."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

from groundwork.labels import name_in, sort_key, versus
from groundwork.wording import counted, listed
from reports.render.commands.exact_findings import table_in_words
from reports.render.summary import findings

if TYPE_CHECKING:
    from reports.stats.commands.exact import ExactFigures
    from reports.stats.commands.explanation import ExplanationFigures
    from reports.stats.commands.replies import ReplyFigures
    from reports.stats.commands.searches import TuningFigures
    from reports.stats.commands.sequential import ComparisonFigures
    from reports.stats.commands.solutions import SolutionFigures
    from reports.stats.commands.tournament import TournamentFigures
    from reports.stats.summary import SummaryFigures


class Subject(NamedTuple):
    title: str
    scope: str
    """The games, the table and the seed."""
    labels: Collection[str] = ()
    descriptions: Mapping[str, str] = {}
    """By name, what each strategy does."""


def _field(labels: Collection[str]) -> str:
    """Those who played, in a few words."""
    in_order = sorted(labels, key=sort_key)
    names = list(dict.fromkeys(map(name_in, in_order)))
    if len(labels) <= 2:
        return listed(in_order)
    if len(names) == len(labels):
        return listed(names)
    return f"{len(labels):,} settings of {listed(names)}"


def _meeting(labels: Collection[str]) -> str:
    """Those who played games of two."""
    if len(labels) == 1:
        return f"{_field(labels)} against itself"
    return versus(tuple(sorted(labels, key=sort_key))) if len(labels) == 2 else _field(labels)


def _partial(complete: bool, scope: str) -> str:
    return scope if complete else f"PARTIAL. {scope}"


def of_summary(summary: SummaryFigures) -> Subject:
    labels = summary.labels
    opponent = summary.model.common_opponent
    if summary.model.pool:
        opponent = listed(summary.model.pool)
    who = f"{_field(summary.model.challengers)} against {opponent}" if opponent else _field(labels)
    if summary.players == 1:
        title = f"Playing alone: {who}"
    elif summary.players > 2:
        title = f"At a table of {summary.players}: {who}"
    elif len(labels) > 1 and not summary.model.mixed:
        title = f"Self-play: {who}"
    else:
        title = f"Who wins: {who if opponent else _meeting(labels)}"
    scope = _partial(summary.complete, findings.scope(summary))
    return Subject(title, scope, labels, summary.descriptions)


def of_tournament(result: TournamentFigures) -> Subject:
    if not result.tallies:
        return Subject("A tournament without standings", f"Seed {result.seed}.")
    shared = result.recall_in_words
    scope = _partial(result.complete, findings.scope(result) + shared)
    labels = [standing.strategy for standing in result.ranking]
    title = f"A tournament of {counted(len(labels), 'entrant')}"
    return Subject(title, scope, labels, result.descriptions)


def of_comparison(result: ComparisonFigures) -> Subject:
    scope = f"{counted(result.games, 'game')}, {result.table.in_words}, seed {result.seed}."
    title = f"Which is better: {result.a} or {result.b}?"
    labels = result.a, result.b
    return Subject(title, _partial(result.complete, scope), labels, result.descriptions)


def of_exact(results: ExactFigures) -> Subject:
    labels = {label for seating in results.values for label in seating}
    who = _field(labels) if results.players == 1 else _meeting(labels)
    scope = f"Exact, with {table_in_words(results)}."
    return Subject(f"Exact results: {who}", scope, labels, results.descriptions)


def of_tuning(tuning: TuningFigures) -> Subject:
    company = " alone" if tuning.is_alone else f" against {listed(tuning.against)}"
    scope = f"{counted(tuning.games, 'game')}, {tuning.table.in_words}, seed {tuning.seed}."
    title = f"Tuning {name_in(tuning.best)}{company}"
    labels = tuning.best, *tuning.against
    return Subject(title, _partial(tuning.complete, scope), labels, tuning.descriptions)


def of_reply(reply: ReplyFigures) -> Subject:
    table = reply.table.in_words
    title = f"The best reply to {reply.opponent}"
    scope = f"Exact, with {table}."
    if reply.learning:
        title = f"A learned reply to {reply.opponent}"
        scope = f"{counted(reply.learning.games, 'game')}, {table}, seed {reply.learning.seed}."
    return Subject(title, _partial(reply.complete, scope), [reply.opponent], reply.descriptions)


def of_solution(solution: SolutionFigures) -> Subject:
    recall = "perfect recall"
    if solution.capacity is not None:
        recall = f"a memory of {counted(solution.capacity, 'card')}"
    scope = f"Exact, with {solution.table.in_words}."
    return Subject(f"Best play for the {solution.goal.value}, with {recall}", scope)


def of_explanation(result: ExplanationFigures) -> Subject:
    summary = result.summary
    if summary.players == 1:
        company = f"alone, beside {result.against}" if result.against else "alone"
    else:
        company = f"against {result.against}"
    scope = _partial(summary.complete, findings.scope(summary))
    labels = [side.strategy for side in result.sides]
    return Subject(f"How {result.strategy} plays {company}", scope, labels, summary.descriptions)
