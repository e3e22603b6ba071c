"""`verify FILE`: stored rows against today's code."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.errors import InputError, RunError
from bench.game.faults import Fault
from bench.running.checkpoints.stored_games import Replayed, replayed, sample
from groundwork.command_lines import command_line, provenance
from groundwork.labels import name_in, printable
from groundwork.messages import Option
from groundwork.notices import Notify, Progress
from groundwork.rules import Matchup
from groundwork.wording import counted, listed, wrap
from reports.rows import Block
from reports.stats.frames import Figures
from strategies import Catalog


@dataclass(frozen=True)
class FileVerification:
    """How many stored rows were played again, and how many came out differently."""

    files: list[str]
    seatings: int
    games: int
    differing: int
    made_by: str

    def to_dict(self) -> Figures:
        counts = {"seatings": self.seatings, "games": self.games, "differing": self.differing}
        making = provenance(self.made_by, {"json": True})
        return {"agree": not self.differing, "files": self.files, **counts, **making}

    def __str__(self) -> str:
        verdict = "Each came out as its row says."
        if self.differing:
            verdict = f"{self.differing:,} came out otherwise."
        return wrap(
            f"Played {counted(self.games, 'game')} of {printable(listed(self.files))} again, over "
            f"{counted(self.seatings, 'seating')}. {verdict}"
        )


def verify_files(
    paths: list[Path],
    games: int,
    catalog: Catalog,
    move_timeout: float,
    notify: Notify,
    progress: Progress,
) -> FileVerification:
    files = list(map(str, paths))
    rows = sample(_blocks_in(paths, notify), games)
    if not rows:
        raise InputError(
            f"No game in {listed(files)} has a seed and a number, so none can be played again. "
            "`bench analyze` checks that such games are legal."
        )
    names = sorted({name_in(label) for row in rows for label in row.seating})
    if unknown := [name for name in names if not catalog.has(name)]:
        raise InputError(
            f"There are games of {listed(unknown)} in {listed(files)}. Add the "
            + Option("load")
            + " or "
            + Option("agent")
            + " with which they were played."
        )
    different = []
    load_flags: dict[str, str] = {}
    for done, game in enumerate(replayed(rows, catalog, move_timeout), 1):
        different += [] if game.agrees else [game]
        load_flags |= game.job.load_flags
        progress(done, len(rows))
    command = command_line("verify", files, {"games": games}, load_flags.values())
    seatings = len({row.seating for row in rows})
    result = FileVerification(files, seatings, len(rows), len(different), command)
    if different:
        raise RunError(_first_difference(different[0]), result)
    return result


def _blocks_in(paths: list[Path], notify: Notify) -> Iterator[Block]:
    from reports.readers.inputs import find_inputs, read_inputs
    from reports.readers.reading import Reading

    for found in read_inputs(find_inputs(paths, notify), [], Reading(notify)):
        yield found.block


def _first_difference(game: Replayed) -> str:
    row = game.row
    outcome = game.outcome
    now = f"a fault: {outcome}" if isinstance(outcome, Fault) else outcome.in_words()
    return (
        f"Today's code does not make these rows. The first to differ is {row.name}:\n"
        f"  stored: {row.result.in_words()}\n"
        f"  today:  {now}\n"
        "A strategy or the file has changed, or an agent does not repeat its games. To see "
        f"today's game:\n  {game.job.replay_command(Matchup(row.rules, row.seating), row.game)}"
    )
