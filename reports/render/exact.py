"""Exact results as text."""

from reports.render.tables import Table
from reports.render.terminal import render_table
from reports.stats.exact import ExactFigures
from reports.wording import counted, percent, wrap


def _chance(chance: float) -> str:
    return f"{100 * chance:.1e}%" if 0 < chance < 5e-7 else percent(chance, 4)


def render_exact(results: ExactFigures) -> str:
    stalemates = any(exact.stalemate for exact in results.values.values())
    chances, means = [], []
    for seating, exact in results.values.items():
        name = " v ".join(seating)
        chances.append([name, *map(_chance, exact[:3])])
        means.append([name, *(f"{mean:.4f}" for mean in exact[3:6])])
        means[-1] += [percent(exact.stalemate)] if stalemates else []
    mean_headers = ["P1 v P2", "Matches\nP1", "Matches\nP2", "Guesses"]
    mean_headers += ["Stale-\nmates"] if stalemates else []
    parts = [
        wrap(
            f"Exact results with {counted(results.pairs, 'pair')} of cards. Player 1 (P1) starts."
        ),
        render_table(Table("Chances", ["P1 v P2", "P1 wins", "Tie", "P2 wins"], chances)),
        render_table(Table("Means", mean_headers, means)),
    ]
    return "\n\n".join(parts)
