"""Play a run that has a checkpoint: count what it holds, play the rest, and store that."""

from collections import defaultdict
from collections.abc import Mapping

from bench.engines.engine import ReferenceEngine
from bench.errors import EngineMismatchError, UnrepeatableError
from bench.running.batches import Keep
from bench.running.checkpoints.folder import Checkpoint
from bench.running.plan import Wanted, missing
from bench.running.session import Session
from groundwork.labels import versus
from groundwork.notices import Progress
from groundwork.rules import Matchup
from groundwork.wording import listed
from reports.stats.tally import Tallies
from reports.storage.files import PathLike


class Resumption:
    """A session and its checkpoint. Once this is made, the session's job has the folder's seed."""

    def __init__(self, session: Session, folder: PathLike, seed: int | None, pool: bool) -> None:
        store = Checkpoint(folder, session.job, seed, session.outputs.paths, session.notify, pool)
        session.has_checkpoint = True
        store.by_reference = session.engine_class is ReferenceEngine
        session.job = store.job
        self._store = session.enter_context(store)
        self._session = session
        self._held: dict[Matchup, list[range]] = defaultdict(list)
        self._untrusted: dict[Matchup, list[range]] = defaultdict(list)
        """Games of the kernel, which the reference engine plays again."""
        self._claimed = Tallies[Matchup]()
        """What the checkpoint says of those."""

    def play(self, quotas: Mapping[Matchup, int], progress: Progress) -> None:
        session = self._session
        runner = session.runner
        self._store.command = session.command
        self._store.admit(session.loaded)
        self._count_stored(quotas)
        session.loaded.update(self._store.players)
        wanted = {matchup: missing(quota, self._held[matchup]) for matchup, quota in quotas.items()}
        planned = _games_in(wanted) + _games_in(self._untrusted)
        if reused := sum(quotas.values()) - planned:
            session.notify(
                f"The checkpoint holds {reused:,} of these games; {planned:,} are left to play."
            )
        session.show_progress(progress, planned)
        replayed = Tallies[Matchup]()
        completed: set[Matchup] = set()
        can_be_trusted = True
        try:
            for played in session.play(self._untrusted):
                assert played.tally
                replayed.add(played.batch.matchup, played.tally)
            for played in session.play(wanted, keep=Keep.ROWS):
                self._store.write(played, lambda: runner.faults)
            if not runner.stopped:
                completed = {matchup for matchup, games in wanted.items() if games}
        except (EngineMismatchError, UnrepeatableError):
            can_be_trusted = False
            raise
        finally:
            if can_be_trusted:
                self._store.finish_part(runner.faults, completed)
        if not runner.stopped:
            self._discard_wrong(replayed)

    def _count_stored(self, quotas: Mapping[Matchup, int]) -> None:
        session = self._session
        for entry, is_trusted in self._store.stored(quotas, bool(session.outputs.rows)):
            if session.runner.should_stop():
                break
            self._held[entry.matchup] += entry.games
            if is_trusted:
                session.runner.tallies.add(entry.matchup, entry.tally)
                if entry.block:
                    session.rows.write(entry.block)
            else:
                self._claimed.add(entry.matchup, entry.tally)
                self._untrusted[entry.matchup] += entry.games
        if self._claimed:
            session.notify(
                "The kernel may have played games of this checkpoint, so they are played again."
            )

    def _discard_wrong(self, replayed: Tallies[Matchup]) -> None:
        wrong = [matchup for matchup, tally in replayed.items() if tally != self._claimed[matchup]]
        if wrong:
            self._store.discard(wrong)
            seatings = [versus(seating) for _, seating in wrong]
            self._session.notify(
                f"The checkpoint's rows of {listed(seatings)} differed from the "
                "reference engine's, and are removed. The same command stores the right ones."
            )


def _games_in(wanted: Wanted) -> int:
    return sum(len(games) for ranges in wanted.values() for games in ranges)
