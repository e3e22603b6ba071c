"""`simulate` and `replay`: whole games as transcripts, played by the reference engine."""

import contextlib
import itertools
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TextIO

from bench.errors import FaultError, InputError, Interrupted
from bench.game.chance import word
from bench.game.limits import MAX_GAMES, checked_games, whole_number
from bench.game.narration import heading, narrate
from bench.game.reference import Fault
from bench.game.rules import Rules
from bench.running.job import Job
from reports.notices import Notify, Progress, no_progress, to_stderr
from reports.storage.files import PathLike, check_distinct, check_output, replacing
from strategies import Catalog
from strategies.catalog import Source, SpecLike

LARGE_BYTES = 10**9
_MOST_DRAWN_GAMES, _SAMPLE_GAMES = 40, 5
_NOT_TEXT = (".csv", ".parquet", ".json", ".html")


class Simulation(NamedTuple):
    """What was written."""

    games: int
    seed: int
    p1: str
    p2: str


def check_transcript_path(path: Path, catalog: Catalog) -> None:
    if path.suffix.lower() in _NOT_TEXT:
        raise InputError(
            f"--out {path}: a transcript is plain text, so call it something like games.txt. "
            "`bench analyze games.txt --out rows.csv` turns it into rows."
        )
    check_output(path, "--out")
    check_distinct([path], map(Path, catalog.files.values()))


def _transcript(job: Job, p1: str, p2: str, number: int) -> Iterator[str]:
    game = job.game(p1, p2, number)
    yield heading(game.table, p1, p2, job.seed, number)
    yield from narrate(game.table, game.play())


def replay(
    p1: SpecLike,
    p2: SpecLike,
    *,
    seed: int,
    game: int = 0,
    pairs: int = 26,
    load: Source | Iterable[Source] = (),
) -> str:
    """The transcript of the game with this identity.

    Raises:
        FaultError: A strategy broke the rules. Its `result` is the transcript up to there.
    """
    game, catalog = whole_number("--game", game, 0, MAX_GAMES), Catalog(load)
    specs = catalog.spec(p1), catalog.spec(p2)
    job, paragraphs = Job.of(catalog, specs, seed, Rules(pairs)), []
    try:
        for paragraph in _transcript(job, specs[0].label, specs[1].label, game):
            paragraphs.append(paragraph)
    except Fault as fault:
        raise FaultError(f"Fault: {fault}.", "".join(paragraphs)) from None
    return "".join(paragraphs)


def simulate(
    p1: SpecLike = "memory",
    p2: SpecLike | None = None,
    *,
    games: int | None = None,
    seed: int | None = None,
    pairs: int = 26,
    load: Source | Iterable[Source] = (),
    mirror: bool = False,
    out: PathLike = "games.txt",
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
) -> Simulation:
    """Write the games that `run` plays with fixed seats to a transcript; `-` is standard output.

    `p2` is `unseen-first` unless it is given, or `mirror` makes it `p1`. Without `games`, the
    seed decides on 1 to 40. If it is interrupted, the file keeps the finished games.
    """
    catalog = Catalog(load)
    first = catalog.spec(p1)
    second = catalog.spec(p2 if p2 is not None else first if mirror else "unseen-first")
    if first.label == second.label and not mirror:
        raise InputError(f"Both players are {first.label}. Name two strategies, or add --mirror.")
    job = Job.of(catalog, [first, second], seed, Rules(pairs))
    games = checked_games(1 + word(job.seed, 1) % _MOST_DRAWN_GAMES if games is None else games)
    path = Path(out).expanduser()
    if str(out) != "-":
        check_transcript_path(path, catalog)

    def play(number: int) -> str:
        try:
            return "".join(_transcript(job, first.label, second.label, number))
        except Fault as fault:
            cause = job.describe_fault(fault, first.label, second.label, number)
            raise FaultError(f"Fault: {cause}") from None

    sample = list(map(play, range(min(games, _SAMPLE_GAMES))))
    if (size := sum(map(len, sample)) / len(sample) * games) > LARGE_BYTES:
        notify(
            f"Warning: this transcript will take about {size / 1e9:,.1f} GB. Ctrl-C stops it; "
            "`bench run --out games.parquet` keeps results in far less."
        )
    written = 0
    with _opened(None if str(out) == "-" else path) as file, contextlib.suppress(KeyboardInterrupt):
        for text in itertools.chain(sample, map(play, range(len(sample), games))):
            file.write(f"\n{text}" if written else text)
            progress(written := written + 1, games)
    if written < games:
        raise Interrupted(f"The first {written:,} games were written (seed {job.seed}).")
    return Simulation(games, job.seed, first.label, second.label)


@contextlib.contextmanager
def _opened(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        yield sys.stdout
    else:
        with replacing(path) as temporary, temporary.open("w", encoding="utf-8") as file:
            yield file
