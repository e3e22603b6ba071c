"""Keep a run's rows in a folder, so that it survives being killed and can go on.

A part is written in `tmp/`, entered in the manifest, and only then moved to `rows/`. A kill at
any moment so leaves `rows/` with whole, listed parts only; a listed part that is not there is
played again.
"""

import contextlib
import dataclasses
import shutil
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import filelock
import polars as pl

from bench.errors import InputError, RunError
from bench.running.job import Job
from bench.running.part_index import Stored, read_index, write_index
from bench.running.plan import Seating
from reports.notices import Notify
from reports.readers.row_files import read_parquet
from reports.rows import Block
from reports.stats.tally import Tally
from reports.storage.files import PathLike, flush_to_disk, publish, reason
from reports.storage.manifest import MANIFEST, PART_NAME, ROWS, Manifest, checksum
from reports.storage.row_writers import WRITE_FAILURES, ParquetWriter

PART_SECONDS = 8.0
_LOCK, _TEMPORARY, _INDEX = ".lock", "tmp", "index"


class Checkpoint(contextlib.AbstractContextManager["Checkpoint"]):
    """A checkpoint folder, locked for one job. `job` has the folder's seed if `seed` is None."""

    def __init__(
        self, folder: PathLike, job: Job, seed: int | None, outputs: list[Path], notify: Notify
    ) -> None:
        self._folder, self._notify = Path(folder).expanduser(), notify
        self._loaded = job.loaded()
        self._writer: ParquetWriter | None = None
        self._part_started = 0.0
        self._part_index: dict[Seating, Stored] = {}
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

    def _refusal(self, cause: str, remedy: str) -> InputError:
        return InputError(f"--checkpoint {self._folder} {cause}. {remedy}, or use another folder.")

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
            return Manifest(job.seed, job.rules.pairs)
        for path in parts:
            if path.name not in manifest.parts:
                raise self._refusal(f"holds something else ({ROWS}/{path.name})", "Move that out")
        if seed is not None and seed != manifest.seed:
            raise self._refusal(f"has seed {manifest.seed}, not {seed}", "Leave out --seed")
        if job.rules.pairs != manifest.pairs:
            remedy = f"Add --pairs {manifest.pairs}"
            raise self._refusal(
                f"has games with {manifest.pairs} pairs, not {job.rules.pairs}", remedy
            )
        for name, strategy in self._loaded.items():
            if manifest.strategies.get(name, strategy)["fingerprint"] != strategy["fingerprint"]:
                raise self._refusal(
                    f"has games of {name}, whose code has changed since (or Python's version has)",
                    "Restore it, or give it a new name",
                )
        return manifest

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
        publish(temporary, self._folder / MANIFEST)

    def stored(self, quotas: Mapping[Seating, int], with_rows: bool) -> Iterator[Stored]:
        """Make the folder ready, then yield the wanted games that it holds."""
        parts = self._manifest.parts
        with self._writing():
            (self._folder / _TEMPORARY).mkdir(exist_ok=True)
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
            yield from self._in_part(name, quotas, with_rows)

    def _index_path(self, part: str) -> Path:
        return self._folder / _INDEX / Path(part).stem

    def _in_part(
        self, name: str, quotas: Mapping[Seating, int], with_rows: bool
    ) -> Iterator[Stored]:
        index = (
            None if with_rows else read_index(self._index_path(name), self._manifest.parts[name])
        )
        wanted = [entry for entry in index or () if entry.seating in quotas]
        if index and all(entry.games[-1].stop <= quotas[entry.seating] for entry in wanted):
            yield from wanted
            return
        path = self._folder / ROWS / name
        for block in read_parquet(path, str(path)):
            frame = block.frame.filter(pl.col("game") < quotas.get((block.p1, block.p2), 0))
            if frame.height:
                yield Stored.of(dataclasses.replace(block, frame=frame))

    def write(self, block: Block, games: range, tally: Tally, faulted: list[Seating]) -> None:
        with self._writing():
            if self._writer is None:
                self._writer = ParquetWriter(self._folder / _TEMPORARY / "part", self._loaded)
                self._part_started, self._part_index = time.monotonic(), {}
            self._writer.write(block)
        seating = block.p1, block.p2
        entry = Stored(seating, [games], tally)
        if earlier := self._part_index.get(seating):
            entry = Stored(seating, [*earlier.games, games], earlier.tally + tally)
        self._part_index[seating] = entry
        if time.monotonic() - self._part_started >= PART_SECONDS:
            self.finish_part(faulted)

    def finish_part(self, faulted: list[Seating]) -> None:
        manifest, writer, self._writer = self._manifest, self._writer, None
        manifest.faulted += [
            list(seats) for seats in faulted if list(seats) not in manifest.faulted
        ]
        with self._writing():
            if writer is None:
                return self._save_manifest()
            writer.close()
            flush_to_disk(writer.path)
            numbers = [int(found[1]) for found in map(PART_NAME.match, manifest.parts) if found]
            name = f"part-{max(numbers, default=0) + 1:06}.parquet"
            manifest.parts[name] = checksum(writer.path)
            manifest.strategies |= self._loaded
            write_index(self._index_path(name), manifest.parts[name], self._part_index.values())
            self._save_manifest()
            writer.path.replace(self._folder / ROWS / name)

    def __exit__(self, *exception: object) -> None:
        if self._writer:
            with contextlib.suppress(*WRITE_FAILURES):
                self._writer.close()
        shutil.rmtree(self._folder / _TEMPORARY, ignore_errors=True)
        self._lock.release()
