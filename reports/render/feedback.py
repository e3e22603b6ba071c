"""A page for each file of a tournament, to hand back to its author."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath

from reports.command_lines import load_flag, replay_command
from reports.errors import BadFileError, WriteError
from reports.labels import name_in
from reports.render.document import Document, Heading, Role, Table, Text, Verbatim
from reports.render.markdown import render_markdown
from reports.stats.tournament import Entrant, GameName, TournamentFigures
from reports.storage.files import PathLike, as_paths, check_output, reason, replacing
from reports.wording import interval, percent

_MOST_NAME_BYTES = 200


def check_feedback_folder(folder: PathLike | None, outputs: list[Path]) -> Path | None:
    for path in as_paths(folder):
        if any(
            output.resolve().parent == path.resolve() and output.suffix == ".md"
            for output in outputs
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


def _replays(result: TournamentFigures, entrant: Entrant, caption: str, game: GameName) -> Document:
    """The commands that replay a game.

    The author has no copy of the class, so also gets one that needs only their own file.
    """
    seating, number = game
    table = result.setup.flags
    name = name_in(entrant.strategy or "")
    # An entrant that failed its trial is not among the result's `load_flags`.
    command = entrant.replay or replay_command(
        result.seed, table, seating, number, result.load_flags
    )
    blocks: Document = [Verbatim(caption, command)]
    opponents = set(map(name_in, seating)) - {name}
    if not opponents & result.load_flags.keys():
        suffix = ".ipynb" if str(entrant.file).lower().endswith(".ipynb") else ".py"
        own_copy = {name: load_flag(f"{name.partition('.')[0]}=entry{suffix}")}
        alone = replay_command(result.seed, table, seating, number, own_copy)
        blocks.append(Verbatim("The same with your own copy, whose path goes after the =", alone))
    return blocks


def _lost_game(result: TournamentFigures, entrant: Entrant, by_score: list[str]) -> Document:
    """A game that an entrant lost. If possible to no classmate: the author has no copy."""
    classmates = {other.strategy for other in result.entrants if other.file}
    for other in sorted(by_score, key=classmates.__contains__):
        if game := result.lost_games.get((str(entrant.strategy), other)):
            caption = f"A game that it lost to {result.short_label(other)}"
            return _replays(result, entrant, caption, game)
    return [Text("It lost no game.")]


def _about(result: TournamentFigures, entrant: Entrant) -> Document:
    label = entrant.strategy
    name = result.short_label(label) if label else entrant.file
    if entrant.reason:
        caption = "The game, up to the fault"
        game = entrant.faulty_game
        replay = _replays(result, entrant, caption, game) if game else []
        return [
            Text(f"{name} is {entrant.status}.", Role.ANSWER),
            Verbatim("The reason", entrant.reason),
            *replay,
        ]
    if not label or label not in result.ranks:
        return [Text(f"{name} passed its trial, but had no opponent.", Role.ANSWER)]
    score = result.ranking[result.ranks[label] - 1].score
    scores = {
        pairing.opponent_of(label): pairing.score_of(label) for pairing in result.counted[label]
    }
    hardest_first = sorted(scores, key=scores.__getitem__)
    rows = [
        [result.short_label(other), percent(scores[other].value), interval(scores[other])]
        for other in hardest_first
    ]
    slow = "It played fewer games, as Python, for this reason"
    return [
        Text(f"{name} has rank {result.ranks[label]} of {len(result.ranking)}.", Role.ANSWER),
        Text(
            f"It scores {percent(score.value)} (95% interval {interval(score)}). A tie is half a "
            f"win."
        ),
        *([Verbatim(slow, entrant.refusal)] if entrant.refusal else []),
        Table(f"Scores of {name}", ["Opponent", "Score", "95% interval"], rows),
        Heading("To replay"),
        *_lost_game(result, entrant, hardest_first),
    ]


def _page_name(file: str) -> str:
    """The name of a file's feedback page.

    A student's folder or zip has one page for all that is in it.
    """
    owner = PurePosixPath(file).parts[0]
    name = owner if "/" in file else re.sub(r"(?i)(\.py)?\.\w+$", "", owner)
    name = re.sub(r"(?i)\.zip$", "", name).replace("\\", "_")
    return name.encode()[:_MOST_NAME_BYTES].decode(errors="ignore")


def write_feedback(result: TournamentFigures, folder: Path) -> list[str]:
    """Returns a message for each page that could not be written."""
    pages: dict[str, Document] = defaultdict(list)
    names = {}
    for entrant in result.entrants:
        if entrant.file:
            owner = entrant.file.partition("/")[0]
            pages[owner] += _about(result, entrant)
            names[owner] = _page_name(entrant.file)
    shared = f" All played with {result.recall}." if result.recall else ""
    table = result.setup.in_words
    scope = Text(f"The tournament had {table}, seed {result.seed}.{shared}")
    problems = []
    taken = set()
    for owner, blocks in pages.items():
        name = names[owner]
        while name.lower() in taken:  # some systems ignore case
            name += "_"
        taken.add(name.lower())
        try:
            with replacing(folder / f"{name}.md") as temporary:
                page = render_markdown([*blocks, scope], f"Feedback on {owner}")
                temporary.write_text(page, "utf-8")
        except WriteError as error:
            problems.append(str(error))
    return problems
