"""Keep a run's rows in a folder, so that it survives being killed and can go on.

A part is written in `tmp/`, entered in the manifest, and only then moved to `rows/`. A kill at
any moment so leaves `rows/` with whole, listed parts only; a listed part that is not there is
played again.
"""

import contextlib
import dataclasses
import functools
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

import filelock

from bench.engines.job import FaultyGame, Job
from bench.errors import InputError, RunError
from bench.running.batches import Played
from bench.running.checkpoints.part_index import Stored, read_index, write_index
from bench.running.checkpoints.same_player import Parts, change_in
from bench.running.lineups import orders_of
from groundwork.command_lines import (
    provenance,
)
from groundwork.labels import Seating, name_in
from groundwork.messages import Option, joined
from groundwork.notices import Notify
from groundwork.rules import Matchup, Rules, variant_options
from groundwork.wording import counted
from reports.forks import check_not_forked
from reports.players import (
    PlayerRecord,
    is_pooled,
    pooled,
    with_its_table,
    with_play_of,
)
from reports.readers.parquet_rows import read_parquet
from reports.rows import LoadedStrategies, RowSource
from reports.storage.files import PathLike, flush_to_disk, publish, reason
from reports.storage.manifest import MANIFEST, PART_NAME, ROWS, Manifest, checksum
from reports.storage.row_formats import WRITE_FAILURES, ParquetWriter, RowKind

PART_SECONDS = 8.0
_LOCK = ".lock"
_TEMPORARY = "tmp"
_INDEX = "index"


class Checkpoint(contextlib.AbstractContextManager["Checkpoint"]):
    """A checkpoint folder, locked for one job. `job` has the folder's seed if `seed` is None."""

    def __init__(
        self,
        folder: PathLike,
        job: Job,
        seed: int | None,
        outputs: list[Path],
        notify: Notify,
        pool: bool = False,
    ) -> None:
        check_not_forked()
        self._pool = pool
        self.by_reference = False
        """Whether the reference engine plays the games that are written."""
        self.command = ""
        """That of the run, without its outputs."""
        self._folder = Path(folder).expanduser()
        self._notify = notify
        self._loaded: LoadedStrategies = {}
        self._changed: list[str] = []
        """The strategies that are not those of which it has a record."""
        self._writer: ParquetWriter | None = None
        self._part_started = 0.0
        self._part_index: dict[Matchup, Stored] = {}
        self._lock = filelock.FileLock(self._folder / _LOCK, timeout=0)
        for path in outputs:
            ours = path.resolve() == (self._folder / MANIFEST).resolve()
            if ours or path.resolve().parent in {self._place(ROWS), self._place(_TEMPORARY)}:
                raise InputError(f"{path} would be among the checkpoint's own files. Move it out.")
        try:
            # Look before locking too: a refusal must leave no lock file behind.
            self._inspect(job, seed)
            self._folder.mkdir(exist_ok=True)
            self._lock.acquire()
            self._manifest = self._inspect(job, seed)
        except filelock.Timeout:
            raise self._refusal("is in use by another process", "Wait for it to end") from None
        except OSError as error:
            raise self._refusal(f"cannot be used: {reason(error)}", "Check the path") from None
        self.job = dataclasses.replace(job, seed=self._manifest.seed)

    def _place(self, name: str) -> Path:
        return (self._folder / name).resolve()

    def _source(self, strategies: LoadedStrategies) -> RowSource:
        return RowSource(strategies, self._making())

    def _making(self) -> dict[str, str]:
        return provenance(self.command, {"checkpoint": str(self._folder)})

    def _refusal(self, cause: str, remedy: str) -> InputError:
        return InputError(
            Option("checkpoint", self._folder) + f" {cause}. " + remedy + ", or use another folder."
        )

    def _inspect(self, job: Job, seed: int | None) -> Manifest:
        """The folder's manifest, or a new one, if the job may use the folder. Writes nothing."""
        # Listed first: another process enters each part in the manifest before it appears here.
        parts = list((self._folder / ROWS).glob("[!.]*"))
        manifest = Manifest.read(self._folder)
        if manifest is None:
            # A kill during the very first write leaves just these.
            ours = {(_LOCK, False), (_TEMPORARY, True), (f"{_TEMPORARY}/{MANIFEST}", False)}
            for path in self._folder.rglob("*"):
                if (path.relative_to(self._folder).as_posix(), path.is_dir()) not in ours:
                    raise self._refusal(f"holds something else ({path.name})", "Empty it")
            _, label, players, columns = job.tables[0]
            pairs = [table.pairs for table in job.tables]
            return Manifest(job.seed, pairs, rules=label, players=players, columns=columns)
        for path in parts:
            if path.name not in manifest.parts:
                raise self._refusal(f"holds something else ({ROWS}/{path.name})", "Move that out")
        if seed is not None and seed != manifest.seed:
            raise self._refusal(
                f"has seed {manifest.seed}, not {seed}", "Leave out " + Option("seed")
            )
        wanted = job.tables[0]
        if len(job.tables) > 1 or len(manifest.pairs) > 1:
            wanted = wanted._replace(pairs=manifest.table.pairs)
            _add_tables(manifest, job)
        self._check_rules(manifest.table, wanted)
        return manifest

    def admit(self, players: LoadedStrategies) -> None:
        """Refuse the job if a player is not the one that made the stored games. Writes nothing."""
        if len(self._manifest.pairs) > 1:
            pairs = max(self.job.tables).pairs
            players = {name: with_its_table(record, pairs) for name, record in players.items()}
        self._loaded = players
        known = self._manifest.strategies
        for name in sorted(players.keys() & known.keys()):
            parts = functools.partial(self._whole_parts, name)
            if not (change := change_in(name, known[name], players[name], self.job, parts)):
                continue
            if self._pool or not self._scored_parts(name):
                self._changed.append(name)
            else:
                raise self._refusal(
                    f"has games of {name}, {change}",
                    "Restore it, give it a new name, add "
                    + Option("pool", True)
                    + " to count all as one strategy",
                )

    def _scored_parts(self, name: str) -> dict[Seating, str]:
        """For each seating of a strategy that has had no fault, a part with games of it."""
        dropped = self._manifest.dropped
        return {
            seating: part
            for part in self._manifest.parts
            for _, seating in self._matchups_in(part) - dropped
            if _plays(name, seating)
        }

    def _whole_parts(self, name: str) -> Parts:
        parts = self._scored_parts(name)
        whole = [
            part for part in set(parts.values()) if self._manifest.is_whole(self._folder, part)
        ]
        return parts.keys(), [self._folder / ROWS / part for part in whole]

    def _check_rules(self, stored: Rules, wanted: Rules) -> None:
        for name in "pairs", "players", "columns":
            has = getattr(stored, name)
            if has != getattr(wanted, name):
                cause = f"has games with {counted(has, name[:-1])}, not {getattr(wanted, name)}"
                raise self._refusal(cause, "Add " + Option(name, has))
        if wanted.label != stored.label:
            remedy = "Leave out " + joined(" and ", variant_options())
            if options := [variant.option for variant in stored.variants]:
                remedy = "Give " + joined(" ", options) + " alone"
            raise self._refusal(
                f"has games of the {stored.label} rules, not {wanted.label}", remedy
            )

    def _matchups_in(self, part: str) -> set[Matchup]:
        if index := self._index_of(part):
            return {entry.matchup for entry in index}
        path = self._folder / ROWS / part
        whole = self._manifest.is_whole(self._folder, part)
        return {block.matchup for block in read_parquet(path, str(path))} if whole else set()

    def discard(self, matchups: Collection[Matchup]) -> None:
        """Remove their rows. A kill in between leaves a part that counts as damaged."""
        manifest = self._manifest
        temporary = self._folder / _TEMPORARY / "part"
        for name in list(manifest.parts):
            if self._matchups_in(name) & set(matchups):
                path = self._folder / ROWS / name
                with self._writing():
                    kind = RowKind.of_games(manifest.table)
                    writer = ParquetWriter(temporary, self._source(manifest.strategies), kind)
                    writer.close()
                    writer.copy_without(matchups, path, temporary)
                    flush_to_disk(temporary)
                    manifest.parts[name] = checksum(temporary)
                    self._save_manifest()
                    temporary.replace(path)

    @property
    def players(self) -> dict[str, PlayerRecord]:
        """The records of the job's strategies, for its stored games and its new ones together."""
        records = {}
        for name, now in self._loaded.items():
            stored = self._manifest.strategies.get(name, now)
            records[name] = pooled(now) if is_pooled(stored) else with_play_of(now, stored)
        return records

    def _forgive(self, matchups: Collection[Matchup]) -> None:
        manifest = self._manifest
        for rules, seating in manifest.dropped.intersection(matchups):
            faulted = manifest.faulted[rules.pairs]
            faulted.remove(list(seating))
            still = {label for seats in faulted for label in seats}
            culprits = manifest.culprits.get(rules.pairs, {})
            manifest.culprits[rules.pairs] = {
                label: why for label, why in culprits.items() if label in still
            }

    def _start_afresh_with_mended(self) -> None:
        """Forget the games of strategies whose code has been mended.

        A strategy whose games all ended in a fault may come back with other code.
        """
        manifest = self._manifest
        mended = [*self._changed, *(self._loaded.keys() - manifest.strategies.keys())]
        matchups = [
            matchup
            for matchup in sorted(manifest.dropped)
            if any(_plays(name, matchup.seating) for name in mended)
        ]
        for name in self._changed:
            stored = manifest.strategies.pop(name)
            if self._scored_parts(name):
                manifest.strategies[name] = pooled(stored)
        if matchups:
            self.discard(matchups)
        self._forgive(matchups)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except WRITE_FAILURES as error:
            raise RunError(
                f"Could not write to {self._folder}: {reason(error)}. The finished parts are "
                "safe: free some space, and the same command will go on from there."
            ) from error

    def _save_manifest(self) -> None:
        temporary = self._folder / _TEMPORARY / MANIFEST
        temporary.write_text(self._manifest.to_json(), "utf-8")
        flush_to_disk(temporary)
        publish(temporary, self._folder / MANIFEST)

    def stored(
        self, quotas: Mapping[Matchup, int], with_rows: bool
    ) -> Iterator[tuple[Stored, bool]]:
        """Make the folder ready. Yield its wanted games, and if this engine may trust them."""
        parts = self._manifest.parts
        with self._writing():
            (self._folder / _TEMPORARY).mkdir(exist_ok=True)
            self._start_afresh_with_mended()
            self._save_manifest()
            (self._folder / ROWS).mkdir(exist_ok=True)
        for name in list(parts):
            path = self._folder / ROWS / name
            with self._writing():
                if not self._manifest.is_whole(self._folder, name):
                    self._notify(f"{path} is damaged or missing; its games will be played again.")
                    path.unlink(missing_ok=True)
                    del parts[name]
                    self._save_manifest()
                    continue
            trusted = not self.by_reference or name in self._manifest.reference_parts
            yield from ((entry, trusted) for entry in self._in_part(name, quotas, with_rows))

    def _index_path(self, part: str) -> Path:
        return self._folder / _INDEX / Path(part).stem

    def _index_of(self, part: str) -> list[Stored] | None:
        manifest = self._manifest
        return read_index(self._index_path(part), manifest.parts[part], manifest.table)

    def _in_part(
        self, name: str, quotas: Mapping[Matchup, int], with_rows: bool
    ) -> Iterator[Stored]:
        index = None if with_rows else self._index_of(name)
        wanted = [entry for entry in index or () if entry.matchup in quotas]
        if index and all(entry.games[-1].stop <= quotas[entry.matchup] for entry in wanted):
            yield from wanted
            return
        path = self._folder / ROWS / name
        for block in read_parquet(path, str(path)):
            block = block.only(block.games < quotas.get(block.matchup, 0))
            if block.height:
                yield Stored.of(block)

    def write(self, played: Played, faults: Callable[[], list[FaultyGame]]) -> None:
        matchup, games = played.batch
        block = played.block
        tally = played.tally
        assert block
        assert tally
        with self._writing():
            if self._writer is None:
                self._writer = ParquetWriter(
                    self._folder / _TEMPORARY / "part",
                    self._source(self._loaded),
                    RowKind.of(block),
                )
                self._part_started = time.monotonic()
                self._part_index = {}
            self._writer.write(block)
        entry = Stored(matchup, [games], tally)
        if earlier := self._part_index.get(matchup):
            entry = Stored(matchup, [*earlier.games, games], earlier.tally + tally)
        self._part_index[matchup] = entry
        if time.monotonic() - self._part_started >= PART_SECONDS:
            self.finish_part(faults())

    def finish_part(self, faults: list[FaultyGame], completed: Collection[Matchup] = ()) -> None:
        """`completed` matchups have been played to their end in this run, and without a fault."""
        manifest = self._manifest
        writer = self._writer
        self._writer = None
        self._forgive(completed)
        for fault in faults:
            seatings = map(list, orders_of(fault.seating))
            pairs = fault.matchup.rules.pairs
            faulted = manifest.faulted.setdefault(pairs, [])
            faulted += [seating for seating in seatings if seating not in faulted]
            earlier = manifest.culprits.get(pairs, {})
            manifest.culprits[pairs] = dict.fromkeys(fault.culprits, fault.reason) | earlier
        if writer or faults:
            manifest.strategies |= self.players
            manifest.invocation = self._making()["invocation"]
        part = self._folder / _TEMPORARY / "part"
        with self._writing():
            if writer is None:
                return self._save_manifest()
            writer.close()
            flush_to_disk(part)
            numbers = [int(found[1]) for found in map(PART_NAME.match, manifest.parts) if found]
            name = f"part-{max(numbers, default=0) + 1:06}.parquet"
            manifest.parts[name] = checksum(part)
            others = [part for part in manifest.reference_parts if part != name]
            manifest.reference_parts = [*others, name] if self.by_reference else others
            write_index(self._index_path(name), manifest.parts[name], self._part_index.values())
            self._save_manifest()
            part.replace(self._folder / ROWS / name)

    def __exit__(self, *exception: object) -> None:
        if self._writer:
            with contextlib.suppress(*WRITE_FAILURES):
                self._writer.close()
        shutil.rmtree(self._folder / _TEMPORARY, ignore_errors=True)
        self._lock.release()


def _plays(name: str, seating: Seating) -> bool:
    return name in (name_in(label) for label in seating)


def _add_tables(manifest: Manifest, job: Job) -> None:
    if len(manifest.pairs) == 1:
        for name, record in manifest.strategies.items():
            manifest.strategies[name] = with_its_table(record, manifest.table.pairs)
    manifest.pairs += [table.pairs for table in job.tables if table.pairs not in manifest.pairs]
