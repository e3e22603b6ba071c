"""Who has entered a tournament, and who of them is out."""

import os
from collections import Counter
from collections.abc import Iterable

from bench.engines.job import FaultyGame
from bench.entrants.discretion import fit_to_hand_back
from bench.entrants.tasks import TournamentSettings, Trial, Tried, too_many
from bench.errors import RunError
from bench.processes.meters import WAITING_FACTOR, Budget, Loss
from bench.processes.workers import WorkerLost, Workers
from groundwork.command_lines import agent_flag, load_flag
from groundwork.labels import RunsAs, encodable, name_in
from groundwork.messages import Quote, parts_of
from reports.players import PlayerRecord
from reports.stats.commands.tournament import Entrant, Failing, GameName
from strategies.agents import AgentStrategy, program, with_file
from strategies.files.entries import load_entry
from strategies.files.hand_ins import HandIn, HandIns

FAILINGS = {
    Loss.ENDED: Failing.CRASH,
    Loss.COMPUTING: Failing.TIME,
    Loss.WAITING: Failing.TIME,
    Loss.MEMORY: Failing.MEMORY,
}


class Roster:
    def __init__(self, settings: TournamentSettings, hand_ins: HandIns, budget: Budget) -> None:
        self.settings = settings
        self.entrants: list[Entrant] = []
        self.skipped = [
            Entrant(file, None, reason=reason, skipped=True, student=hand_ins.student_of(file))
            for file, reason in hand_ins.skipped
        ]
        self.loaded: dict[str, PlayerRecord] = {}
        """What row files record of the files' strategies."""
        self.game_seconds: list[float] = []
        """Of a game in each trial."""
        self._hand_ins = hand_ins
        self.budget = budget
        self._entries = {encodable(entry.file): entry for entry in hand_ins.entries}
        self._lines: dict[str | None, int] = {}
        self._present = list(filter(os.path.exists, hand_ins.scripts))

    @property
    def budget_for_two(self) -> Budget:
        return self.budget._replace(megabytes=2 * self.budget.megabytes)

    def try_files(self, workers: Workers, room: int) -> None:
        """Enter each file's strategies after a trial. There is `room` for that many entrants."""
        trials = [Trial(self.settings, entry, room) for entry in self._hand_ins.entries]
        for trial, result in zip(trials, workers.answers(trials), strict=True):
            if isinstance(result, WorkerLost):
                self.entrants.append(self._new(trial.entry.file))
                place = Quote(trial.entry.file, result.status.line or 1)
                reason = place + f": {self.why_lost(result)}"
                self.put_out(self.entrants[-1], reason, FAILINGS[result.cause])
                continue
            for tried in result:
                if not (tried.empty and trial.entry.is_imported):
                    self._enter(trial.entry, tried)
        self._make_room(room)

    def _new(self, file: str, label: str | None = None, notes: int = 0) -> Entrant:
        return Entrant(file, label, notes=notes, student=self._hand_ins.student_of(file))

    def entry_of(self, entrant: Entrant) -> HandIn | None:
        return self._entries.get(entrant.file or "")

    def flag_for_own_copy(self, entrant: Entrant) -> str:
        """What an author's command needs, in a folder with their file under its first name."""
        entry = self._entries[str(entrant.file)]
        if entry.command:
            own = program(entry.name, with_file(entry.command, entry.own_name))
            return agent_flag(entry.name, own.command)
        return load_flag(f"{entry.name}={entry.own_name}")

    def flags_of_programs(self) -> dict[str, str]:
        """By name, what a command needs to find each."""
        entries = [entry for entry in self._hand_ins.entries if entry.command]
        agents = [one for entry in entries for one in load_entry(entry, self.settings.source)]
        return {
            one.name: agent_flag(one.name, one.command)
            for one in agents
            if isinstance(one, AgentStrategy)
        }

    def _enter(self, entry: HandIn, tried: Tried) -> None:
        entrant = self._new(entry.file, tried.label, tried.notes)
        self.entrants.append(entrant)
        self._lines[tried.label] = tried.line
        entrant.notices = [self.fit_to_hand_back(entrant, notice) for notice in tried.notices]
        if tried.reason:
            failing = Failing.PLAY if tried.label else Failing.LOADING
            self.put_out(entrant, tried.reason, failing, tried.fault)
        else:
            self.loaded |= tried.loaded
            self.game_seconds.append(tried.game_seconds)
            entrant.engine = self.settings.engine.name
            entrant.runs_as = tried.runs_as
            if tried.refusal:
                self.slow_down(entrant, tried.refusal)

    def _make_room(self, room: int) -> None:
        """Put out the files with the most strategies, until the rest fit."""
        sizes = Counter(entrant.file for entrant in self.playing().values())
        for file, size in sizes.most_common():
            if len(self.playing()) > room and size > 1:
                self.entrants = [entrant for entrant in self.entrants if entrant.file != file]
                self.entrants.append(self._new(self._entries[str(file)].file))
                self.put_out(self.entrants[-1], too_many(size), Failing.LOADING)

    def why_lost(self, lost: WorkerLost) -> str:
        seconds, megabytes = self.budget
        doing = "while this strategy played" if lost.status.playing else "as the file loaded"
        if lost.cause is Loss.ENDED:
            return f"the process ended {doing}. Remove whatever exits, kills or crashes it."
        if lost.cause is Loss.MEMORY:
            return (
                f"it took more than {megabytes:,} MB of memory {doing}. Look for a list or a table "
                "that never stops growing."
            )
        if lost.cause is Loss.WAITING:
            return (
                f"it waited for more than {WAITING_FACTOR * seconds:g} seconds {doing}. Remove "
                "whatever sleeps, or waits for a window or the network."
            )
        if lost.status.playing:
            return f"a game took more than {seconds:g} seconds. Look for a slow or endless loop."
        return (
            f"the file was still loading after {seconds:g} seconds. Look for a loop that never "
            'ends, and put experiments under `if __name__ == "__main__":`.'
        )

    def put_out(
        self,
        entrant: Entrant,
        reason: str,
        failing: Failing = Failing.PLAY,
        fault: FaultyGame | None = None,
    ) -> None:
        self._check_files_are_there()
        entry = self.entry_of(entrant)
        if (
            entrant.file
            and not (entry and entry.command)
            and not any(isinstance(part, Quote) for part in parts_of(reason))
        ):
            reason = Quote(entrant.file, self._lines.get(entrant.strategy, 1)) + ": " + reason
        entrant.reason = self.fit_to_hand_back(entrant, reason)
        if fault:
            entrant.replay = fault.command or None
            entrant.faulty_game = GameName(fault.seating, fault.game)
        entrant.failing = failing

    def _check_files_are_there(self) -> None:
        for path in self._present:
            if not os.path.exists(path):
                raise RunError(
                    f"{path} was removed while the tournament ran. No entry is to blame. Leave the "
                    "class's files and the temporary folder alone, and run it again."
                )

    def slow_down(self, entrant: Entrant, refusal: str) -> None:
        entrant.runs_as = RunsAs.PYTHON.value
        entrant.refusal = self.fit_to_hand_back(entrant, refusal)

    def fit_to_hand_back(self, entrant: Entrant, text: str) -> str:
        return encodable(fit_to_hand_back(text, self.entry_of(entrant), self._hand_ins))

    def playing(self, *ways: RunsAs) -> dict[str, Entrant]:
        return {
            entrant.strategy: entrant
            for entrant in self.entrants
            if entrant.strategy and not entrant.reason and (not ways or entrant.runs_as in ways)
        }

    def why_python_among(self, labels: Iterable[str]) -> dict[str, str]:
        """By name, why Python runs those of them that it does."""
        in_python = self.playing(RunsAs.PYTHON)
        return {
            name_in(label): in_python[label].refusal or "" for label in in_python.keys() & labels
        }
