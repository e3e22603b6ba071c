"""A page for each file of a tournament, to hand back to its author."""

from collections import defaultdict
from pathlib import Path

from reports.errors import BadFileError, WriteError
from reports.render.document import Document, Heading, Table, Text, Verbatim
from reports.render.markdown import render_markdown
from reports.stats.tournament import Entrant, TournamentFigures
from reports.storage.files import PathLike, as_paths, check_output, reason, replacing
from reports.wording import interval, percent, replay_command, table_flags, table_words


def check_feedback_folder(folder: PathLike | None, outputs: list[Path]) -> Path | None:
    for path in as_paths(folder):
        if any(
            each.resolve().parent == path.resolve() and each.suffix == ".md" for each in outputs
        ):
            raise BadFileError(
                f"--feedback {path}: a page could replace the Markdown report. Put that elsewhere."
            )
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadFileError(
                f"--feedback {path}: cannot make that folder ({reason(error)}). Choose another."
            ) from None
        check_output(path / "page.md", "--feedback")
        return path
    return None


def _lost_game(result: TournamentFigures, label: str, by_score: list[str]) -> Document:
    """If possible against an opponent that is no classmate, as the author has no copy of those."""
    classmates = {each.strategy for each in result.entrants if each.file}
    for other in sorted(by_score, key=classmates.__contains__):
        if game := result.lost_games.get((label, other)):
            command = replay_command(
                result.seed, table_flags(result.pairs, result.rules), *game, result.load_flags
            )
            return [Verbatim(f"A game that it lost to {other}", command)]
    return [Text("It lost no game.")]


def _about(result: TournamentFigures, entrant: Entrant) -> Document:
    label = entrant.strategy
    if entrant.reason:
        replay = [Verbatim("The game, up to the fault", entrant.replay)] if entrant.replay else []
        return [
            Text(f"{label or entrant.file} is out.", "answer"),
            Verbatim("The reason", entrant.reason),
            *replay,
        ]
    if not label or label not in result.ranks:
        return [Text(f"{label} passed its trial, but had no opponent.", "answer")]
    score = result.ranking[result.ranks[label] - 1].score
    scores = {each.opponent_of(label): each.score_of(label) for each in result.counted[label]}
    hardest_first = sorted(scores, key=scores.__getitem__)
    rows = [
        [other, percent(scores[other].value), interval(scores[other])] for other in hardest_first
    ]
    slow = "It played fewer games, as Python, for this reason"
    return [
        Text(f"{label} has rank {result.ranks[label]} of {len(result.ranking)}.", "answer"),
        Text(
            f"It scores {percent(score.value)} (95% interval {interval(score)}). A tie is half a "
            f"win."
        ),
        *([Verbatim(slow, entrant.refusal)] if entrant.refusal else []),
        Table(f"Scores of {label}", ["Opponent", "Score", "95% interval"], rows),
        Heading("To replay"),
        *_lost_game(result, label, hardest_first),
    ]


def write_feedback(result: TournamentFigures, folder: Path) -> list[str]:
    """Returns a message for each page that could not be written."""
    pages: dict[str, Document] = defaultdict(list)
    for entrant in result.entrants:
        if entrant.file:
            pages[entrant.file] += _about(result, entrant)
    problems, names = [], set()
    for file, blocks in pages.items():
        name = file[:-3]
        while name.lower() in names:  # some systems ignore case
            name += "_"
        names.add(name.lower())
        scope = Text(
            f"The tournament had {table_words(result.pairs, result.rules)}, seed {result.seed}."
        )
        try:
            with replacing(folder / f"{name}.md") as temporary:
                temporary.write_text(
                    render_markdown([*blocks, scope], f"Feedback on {file}"), "utf-8"
                )
        except WriteError as error:
            problems.append(str(error))
    return problems
