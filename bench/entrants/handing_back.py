"""Write a tournament's feedback, and see that no output takes the place of a student's file."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from bench.entrants.roster import Roster
from bench.errors import InputError, RunError, Stopped
from bench.processes.workers import Workers
from bench.running.session import Session
from groundwork.messages import Option
from reports.render.commands.feedback import Debriefing, write_feedback
from reports.render.commands.feedback_folder import checked_folder, page_names
from reports.results import Tournament
from reports.storage.files import Outputs, PathLike, as_paths, check_distinct
from strategies.files.hand_ins import HandIns


def check_spares_the_class(
    outputs: Outputs, feedback: PathLike | None, hand_ins: HandIns, path: Path
) -> None:
    present = filter(Path.exists, outputs.paths)
    check_distinct(outputs.paths, filter(hand_ins.belongs_to_a_student, present))
    for folder in as_paths(feedback):
        if folder.resolve() == path.resolve() or hand_ins.belongs_to_a_student(folder / "-"):
            raise InputError(
                Option("feedback", folder)
                + " holds the hand-ins, which pages could replace. Choose a folder of its own, "
                "like feedback."
            )


class Pages(NamedTuple):
    folder: Path
    names: Mapping[str, str]
    """By owner."""

    @classmethod
    def checked(cls, folder: PathLike, outputs: Outputs, hand_ins: HandIns) -> "Pages":
        skipped = (file for file, _ in hand_ins.skipped)
        names = page_names((entry.file for entry in hand_ins.entries), skipped)
        return cls(checked_folder(folder, outputs.paths, names), names)

    def write(
        self, result: Tournament, session: Session, roster: Roster, workers: Workers
    ) -> list[str]:
        """Returns a message for each thing that went wrong, which must not cost the ranking."""
        from bench.entrants.debriefing import debrief

        should_stop = session.runner.should_stop
        debriefing = Debriefing({}, {}, {}, {})
        problems = []
        if not should_stop():
            session.notify("Playing some games again, for the feedback.")
            try:
                with contextlib.suppress(Stopped):
                    debriefing = debrief(result, roster, workers, should_stop)
            except RunError as error:
                problems.append(str(error))
        if should_stop():
            return [*problems, f"No feedback was written to {self.folder}."]
        return problems + write_feedback(
            result, debriefing, self.folder, self.names, session.notify
        )
