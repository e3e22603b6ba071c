"""Who has entered a tournament, and who of them is out."""

import re
from collections.abc import Iterable
from pathlib import Path

from bench.entrants.children import Children, Lost
from bench.entrants.tasks import Contest, Trial, Tried
from bench.kernel.seats import RunsAs
from reports.notices import Progress
from reports.stats.tournament import Entrant
from strategies.entries import imported_by_others


class Roster:
    def __init__(self, contest: Contest, files: dict[str, Path], timeout: float) -> None:
        self.contest, self.entrants = contest, list[Entrant]()
        self.loaded: dict[str, object] = {}
        """What row files record of the files' strategies."""
        self._files, self._timeout, self._lines = files, timeout, dict[str | None, int]()

    def try_files(self, children: Children, progress: Progress) -> None:
        trials = [Trial(self.contest, name, path) for name, path in self._files.items()]
        imported = imported_by_others(list(self._files.values()))
        for done, (trial, result) in enumerate(children.results(trials), 1):
            if isinstance(result, Lost):
                result = [Tried(None, self._why_lost(trial.path.name, result, result.marker.line))]
            for tried in result:
                if not (tried.empty and trial.path in imported):
                    self._enter(trial.path.name, tried)
            progress(done, len(trials))

    def _enter(self, file: str, tried: Tried) -> None:
        entrant = Entrant(file, tried.label, notes=tried.notes)
        self.entrants.append(entrant)
        self._lines[tried.label] = tried.line
        if tried.reason:
            self.put_out(entrant, tried.reason, tried.command)
        else:
            self.loaded |= tried.loaded
            entrant.engine = self.contest.engine.name
            entrant.runs_as = tried.runs_as
            if tried.refusal:
                self.slow_down(entrant, tried.refusal)

    def _why_lost(self, file: str, lost: Lost, line: int) -> str:
        place, seconds = f"{file}, line {line or 1}", f"{self._timeout:g} seconds"
        if not lost.timed_out:
            doing = "while this strategy played" if lost.marker.playing else "as the file loaded"
            return (
                f"{place}: the process ended {doing}. Remove whatever exits, kills or crashes it."
            )
        if not lost.marker.playing:
            return (
                f"{place}: the file was still loading after {seconds}. Look for a loop that never "
                'ends, and put experiments under `if __name__ == "__main__":`.'
            )
        return f"{place}: a few games took more than {seconds}. Look for a slow or endless loop."

    def lose(self, entrant: Entrant, lost: Lost) -> None:
        self.put_out(
            entrant,
            self._why_lost(
                entrant.file or str(entrant.strategy), lost, self._lines.get(entrant.strategy, 1)
            ),
        )

    def put_out(self, entrant: Entrant, reason: str, command: str | None = None) -> None:
        if entrant.file and not re.search(r", line \d", reason):
            reason = f"{entrant.file}, line {self._lines.get(entrant.strategy, 1)}: {reason}"
        entrant.reason, entrant.replay = self._fit_to_hand_back(entrant, reason), command

    def slow_down(self, entrant: Entrant, refusal: str) -> None:
        entrant.runs_as = RunsAs.PYTHON.value
        entrant.refusal = self._fit_to_hand_back(entrant, refusal)

    def _fit_to_hand_back(self, entrant: Entrant, text: str) -> str:
        """Files go by their names, and no line of another file is quoted."""
        for path in self._files.values():
            for spelling in dict.fromkeys([str(path), str(path.resolve())]):
                if path.name != entrant.file:
                    text = re.sub(
                        rf"({re.escape(spelling)}, line \d+).*", r"\1, which this file uses.", text
                    )
                text = text.replace(spelling, path.name)
        return text

    def playing(self, runs_as: RunsAs | None = None) -> dict[str, Entrant]:
        return {
            each.strategy: each
            for each in self.entrants
            if each.strategy and not each.reason and runs_as in (None, each.runs_as)
        }

    def are_in(self, labels: Iterable[str]) -> bool:
        return set(labels) <= self.playing().keys()
