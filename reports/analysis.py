"""Work out a summary from transcripts and row files alone."""

import copy
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Unpack

from groundwork.command_lines import UNKNOWN_FILE, command_line, load_flag, spell, switches
from groundwork.notices import Notify, Progress, no_progress, once, to_stderr
from groundwork.rules import STANDARD, Matchup, Rules, VariantKeywords
from groundwork.wording import counted, listed
from reports.errors import BadFileError, WriteError
from reports.forks import check_not_forked
from reports.readers.consistency import Consistency
from reports.readers.inputs import Found, Input, find_inputs, read_inputs
from reports.readers.ledger import Ledger, MayRepeat, Spans
from reports.readers.reading import Reading
from reports.readers.selection import Selection
from reports.readers.versions import Versions
from reports.results import Summary
from reports.rows import Block
from reports.stats.tally import Tallies, Tally, at_table
from reports.storage.files import Outputs, Paths, as_paths, reason
from reports.storage.manifest import MANIFEST
from reports.storage.row_writers import RowFiles
from reports.table_sweep import TableSweep


def analyze(
    files: Paths = "games.txt",
    *,
    pairs: int | None = None,
    players: int | None = None,
    columns: int | None = None,
    skip_bad: bool = False,
    pool: bool = False,
    full: bool = False,
    out: Paths = (),
    report: Paths = (),
    descriptions: Mapping[str, str] | None = None,
    notify: Notify = to_stderr,
    progress: Progress = no_progress,
    **variants: Unpack[VariantKeywords],
) -> Summary | TableSweep:
    """Summarise the games in transcripts, Parquet or CSV rows, folders, or `-` (standard input).

    Args:
        pairs: Count only games on a table of this size. Without it, each size has a summary.
        variants: Likewise for the rules, like `match`. They are also those of a foreign log.
        players: With `columns`, likewise for the seats and the width of a row.
        skip_bad: Leave out illegal games and list them, where they would be refused.
        pool: Count strategies of one name as one, even if their code or their play differs.
        full: Make `print` give every table.
        out: Files to write the games to, as rows.
        report: Files to write the summary to.
        descriptions: By name, a line on what each strategy does, for pages. Rows hold none.

    Raises:
        BadFileError: A file cannot be read, or holds something impossible.
    """
    check_not_forked()
    selection = Selection({"pairs": pairs, "players": players, "columns": columns}, variants)
    paths = as_paths(files)
    notify = once(notify)
    inputs = find_inputs(paths, notify)
    named = [source.path for source in inputs if not source.in_folder]
    of_checkpoints = [Path(source.origin, MANIFEST) for source in inputs if source.manifest]
    outputs = Outputs.checked(out, report, [*named, *of_checkpoints])
    flags = {**selection.flags, **switches(skip_bad=skip_bad, pool=pool)}
    command = command_line("analyze", map(str, paths), flags)

    def read_with(ledger: Ledger | Spans) -> _Count:
        reading = Reading(notify, selection.label or STANDARD, bool(skip_bad))
        count = _Count(copy.copy(selection), reading, Versions(pool), ledger)
        count.read(paths, inputs, outputs, command, progress)
        return count

    try:  # only a plain file can be read a second time
        count = read_with(Spans() if all(source.is_plain_file for source in inputs) else Ledger())
    except MayRepeat:
        count = read_with(Ledger())
    manifests = [source.manifest for source in inputs if source.manifest]

    def summary_at(rules: Rules, command: str) -> Summary:
        seeds = count.seeds[rules]
        culprits = (manifest.culprits.get(rules.pairs, {}) for manifest in manifests)
        return Summary(
            at_table(count.tallies, rules),
            seed=min(seeds, key=str) if len(seeds) == 1 else None,
            table=rules,
            command=command,
            loaded=count.versions.loaded,
            load_flags=dict.fromkeys(count.versions.loaded, load_flag(UNKNOWN_FILE)),
            faulty={label: why for own in culprits for label, why in own.items()},
            full=full,
            descriptions=descriptions or {},
            log_checks=count.reading.log_checks,
            skipped=count.reading.skipped if skip_bad else None,
        ).of_command(command)

    tables = sorted(count.seeds)
    result: Summary | TableSweep = summary_at(tables[0], command)
    if len(tables) > 1:
        summaries = [
            summary_at(
                rules, command_line("analyze", map(str, paths), flags | {"pairs": rules.pairs})
            )
            for rules in tables
        ]
        result = TableSweep(summaries, command=command).of_command(command)
    result.write(outputs.reports, count.problems, notify)
    return result


class _Count:
    """One reading of all the inputs, which tallies their games and writes their rows."""

    def __init__(
        self, selection: Selection, reading: Reading, versions: Versions, ledger: Ledger | Spans
    ) -> None:
        self.reading = reading
        self.versions = versions
        self._selection = selection
        self._ledger = ledger
        self.tallies = Tallies[Matchup]()
        self.seeds: dict[Rules, set[int | None]] = defaultdict(set)

    def read(
        self,
        paths: list[Path],
        inputs: list[Input],
        outputs: Outputs,
        command: str,
        progress: Progress,
    ) -> None:
        selection = self._selection
        reading = self.reading
        notify = self.reading.notify
        games = 0
        consistency = Consistency()
        with (
            self._ledger,
            RowFiles(outputs.rows, self.versions.loaded, command, notify) as row_files,
        ):
            for found in filter(selection.admits, read_inputs(inputs, outputs.paths, reading)):
                if (block := self._unseen(found)).height:
                    tally = Tally.of(block)
                    self.tallies.add(block.matchup, tally)
                    consistency.add(found, tally)
                    self.seeds[block.rules].add(block.seed)
                    row_files.write(block)
                    progress(games := games + block.height, None)
            reading.tell_of_skipped()
            if not self.tallies:
                wanted = f" for {spell(selection.flags)}" if selection.flags else ""
                names = listed([Input(path).name for path in paths] or ["an empty list of files"])
                raise BadFileError(
                    f"There are no {'legal ' if reading.skipped else ''}games{wanted} in {names}."
                )
            if not self.versions.pool:
                consistency.check(self.tallies)
            self.problems = row_files.commit()
        if repeats := self._ledger.repeats:
            notify(f"Left out {counted(repeats, 'duplicate')}: a game read twice counts once.")
        if left_out := selection.left_out:
            notify(
                f"Left out {counted(left_out, 'game')} of other pairs, rules, players or columns."
            )

    def _unseen(self, found: Found) -> Block:
        try:
            rules, seating = found.block.matchup
            version = self.versions.of(seating, rules.pairs, found.strategies, found.record_of)
            return self._ledger.unseen(found.block, found.where, version)
        except OSError as error:
            raise WriteError(
                f"Cannot keep track of repeated games in the temporary folder: "
                f"{reason(error)}. Free some space there, or set TMPDIR."
            ) from error
