"""The memory into which the kernel records a batch's guesses."""

import numpy as np

from bench.kernel.jit import native
from bench.kernel.jit.processor import Processor
from bench.kernel.lanes.layout import LANES, Form, KernelState, Upkeep
from groundwork.notices import Notify
from groundwork.rules import Rules
from reports.guesses import RECORD, Guesses


def _write_recorder(form: Form, processor: Processor) -> native.Unit:
    from bench.kernel.lanes.recording import write_recorder

    return write_recorder(form, processor)


def load_recorder(form: Form, notify: Notify) -> native.Loaded:
    key = "recorder", form.of_the_passes
    return native.load(key, lambda processor: _write_recorder(form, processor), notify)


class GuessLog:
    """It has room for the longest games that the rules allow. Room that is not used stays free."""

    def __init__(self, recorder: native.Loaded, rules: Rules, games: int) -> None:
        form = Form.of(rules)
        self._recorder = recorder
        self._cards = rules.cards
        self._records = np.empty(games * rules.guess_limit, RECORD)
        self._layouts = np.empty((-(-games // LANES), form.places, LANES), np.uint8)
        self._log = np.zeros(1, form.log)
        self._log["records"] = self._records.ctypes.data
        self._log["layouts"] = self._layouts.ctypes.data

    def install(self, state: KernelState) -> None:
        [state["recorder"]] = self._recorder.addresses
        self._log["written"] = self._log["decks_kept"] = 0  # a batch may start again
        state["log"] = self._log.ctypes.data
        state["upkeep"] |= Upkeep.KNOWN | Upkeep.HINTED

    def guesses(self, games: int) -> Guesses:
        """What was recorded, once that many games have been played."""
        written = self._records[: self._log["written"][0]]
        records = written.view(np.uint8).copy().view(RECORD)  # far quicker than field by field
        by_game = self._layouts[:, : self._cards].transpose(0, 2, 1).reshape(-1, self._cards)
        return Guesses(records, by_game[:games])
