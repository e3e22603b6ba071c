"""The strategies that specs may name: the built-in ones and the user's."""

import difflib
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from groundwork.messages import Option
from strategies.agents import AgentStrategy, PythonAgent, python_agent
from strategies.builtin import BUILT_IN
from strategies.builtin.simple import MEMORY, RANDOM, RANDOM_THEN_MEMORY, UNSEEN_FIRST
from strategies.entry_names import legal_name
from strategies.files.archives import is_zip
from strategies.files.entries import load_entry, named_after
from strategies.files.hand_ins import HandIn, HandIns
from strategies.files.loading import NoStrategy, read_file
from strategies.specs import MAX_SPECS, Spec, expand_settings
from strategies.strategy import Strategy, StrategyError, canonical_name

DEFAULTS = (RANDOM, UNSEEN_FIRST, RANDOM_THEN_MEMORY, MEMORY)

SpecLike = str | Strategy | Spec | PythonAgent | type
"""The type is a subclass of Agent or Policy."""
Source = str | os.PathLike[str] | Strategy | PythonAgent | type
_UNPACKED: list[HandIns] = []
"""Kept until the process ends, as a strategy may outlive its Catalog and read files beside it."""


def as_sources(load: Source | Iterable[Source]) -> list[Source]:
    if isinstance(load, str | os.PathLike | Strategy | PythonAgent | type):
        return [load]
    return list(load)


class Catalog:
    """The built-in strategies, and those in `load`: paths of Python files, or Strategy objects.

    A folder or a zip stands for its entries as a tournament names them. Each is run only when it
    is named. `NAME=FILE` gives a file's strategies the names that they would have as NAME's entry.
    """

    def __init__(self, load: Source | Iterable[Source] = ()) -> None:
        self.strategies = {strategy.name: strategy for strategy in BUILT_IN}
        self.files: dict[str, str] = {}
        """What `load` had for each loaded strategy, by name."""
        self._entries: dict[str, tuple[HandIn, str]] = {}
        self._after_their_files: dict[str, list[tuple[Strategy, str]]] = defaultdict(list)
        """The loaded files' strategies again, by the names that a tournament gives them."""
        self._read: set[str] = set()
        self._scripts: list[Path] = []
        for source in as_sources(load):
            if isinstance(source, Strategy | PythonAgent | type):
                self.expand(source)
            elif os.path.isdir(source) or is_zip(Path(source)):
                hand_ins = HandIns(
                    Path(source).absolute(), [strategy.name for strategy in BUILT_IN]
                )
                _UNPACKED.append(hand_ins)
                self._scripts += hand_ins.scripts
                self.add_entries(hand_ins.entries, os.fspath(source))
            else:
                self._add_file(os.fspath(source))

    @property
    def loaded(self) -> list[Strategy]:
        return [strategy for strategy in self.strategies.values() if strategy not in BUILT_IN]

    def inputs(self) -> set[Path]:
        """The files that the loaded strategies are known to need. No output may replace one."""
        files = set(self._scripts)
        for strategy in self.loaded:
            files |= strategy.home.files if strategy.home else set()
            if isinstance(strategy, AgentStrategy):
                files |= {Path(strategy.folder, word) for word in strategy.words}
        return set(filter(os.path.isfile, files))

    def add_entries(self, entries: Iterable[HandIn], source: str) -> None:
        self._entries |= {entry.name: (entry, source) for entry in entries}

    def open_folders(self) -> None:
        """Run every entry of the folders, for a command that names no strategy."""
        for name, (entry, _) in list(self._entries.items()):
            try:
                self._open_entry(name)
            except StrategyError as error:
                if not (isinstance(error, NoStrategy) and entry.is_imported):
                    raise StrategyError(
                        str(error) + "\n`bench tournament` leaves out the files that fail."
                    ) from error

    def _open_entry(self, name: str) -> None:
        entry, source = self._entries.pop(name)
        for strategy in load_entry(entry, source):
            self._add(strategy, entry.file)
            self.files[strategy.name] = source

    def _add_file(self, source: str) -> None:
        name, _, path = source.partition("=")
        if os.path.exists(source) or not path or legal_name(name) != canonical_name(name):
            if os.path.realpath(source) in self._read:
                return
            self._read.add(os.path.realpath(source))
            loaded = read_file(Path(source))
            offered = loaded.strategies
            for strategy in named_after(loaded.name, loaded.own):
                self._after_their_files[strategy.name].append((strategy, source))
        else:
            offered = named_after(legal_name(name), read_file(Path(path)).own)
        for strategy in offered:
            if self._add(strategy, source):
                self.files[strategy.name] = source

    def _add(self, strategy: Strategy, file: str = "") -> bool:
        holder = self.strategies.get(strategy.name)
        if holder is not None and holder is not strategy:
            owner = "a built-in strategy" if holder in BUILT_IN else "another strategy"
            where = f" in {self.files[holder.name]}" if holder.name in self.files else ""
            remedy = "Give yours another."
            if file:
                remedy = (
                    f"Give the one in {file} another, or write "
                    + Option("load", f"NAME={file}")
                    + "."
                )
            raise StrategyError(f"The name {strategy.name!r} is taken by {owner}{where}. " + remedy)
        self.strategies[strategy.name] = strategy
        return holder is None

    def expand(self, spec: SpecLike) -> list[Spec]:
        """The specs that one spec stands for: several where it has a range."""
        if not isinstance(spec, SpecLike):
            raise StrategyError(f"{spec!r} is not a spec. Give a name or a Strategy.")
        if isinstance(spec, PythonAgent | type):
            spec = self._of_an_agent(spec)
        if not isinstance(spec, str):
            spec = Spec(spec) if isinstance(spec, Strategy) else spec
            self._add(spec.strategy)
            return [spec]
        name, colon, settings = spec.partition(":")
        strategy = self._find(name)
        try:
            return expand_settings(strategy, settings) if colon else [Spec(strategy)]
        except StrategyError as error:
            raise StrategyError(f"In {spec!r}: " + str(error)) from None

    def _of_an_agent(self, agent: object) -> Strategy:
        made = python_agent(agent)
        known = self.strategies.get(made.name)
        return known if isinstance(known, AgentStrategy) and known.python is agent else made

    def spec(self, spec: SpecLike) -> Spec:
        """One spec, where a range makes no sense."""
        first, *others = self.expand(spec)
        if others:
            raise StrategyError(f"{spec!r} is a range, but one strategy is needed here.")
        return first

    def specs(self, specs: Iterable[SpecLike]) -> list[Spec]:
        """A list of specs with its ranges expanded. None may appear twice."""
        by_label: dict[str, Spec] = {}
        for written in specs:
            for spec in self.expand(written):
                if by_label.setdefault(spec.label, spec) is not spec:
                    raise StrategyError(
                        f"{spec.label} is given twice. Name it once; "
                        + Option("mirror", True)
                        + " adds self-play."
                    )
            if len(by_label) > MAX_SPECS:
                raise StrategyError(f"The limit is {MAX_SPECS:,} strategies a run. Give fewer.")
        return list(by_label.values())

    def has(self, name: str) -> bool:
        wanted = canonical_name(name)
        is_an_entry = wanted.partition(".")[0] in self._entries
        return is_an_entry or wanted in self.strategies or wanted in self._after_their_files

    def _find(self, name: str) -> Strategy:
        wanted = canonical_name(name)
        if wanted.partition(".")[0] in self._entries:
            self._open_entry(wanted.partition(".")[0])
        if wanted not in self.strategies:
            for strategy, source in self._after_their_files.get(wanted, ()):
                self._add(strategy, source)
                self.files[wanted] = source
        if wanted in self.strategies:
            return self.strategies[wanted]
        if wanted.endswith(".py"):
            hint: str = "To use the strategies in a file, write " + Option("load", name) + "."
        elif file := _file_called(name):
            hint = f"To use the strategy in {file}, add " + Option("load", file) + "."
        elif nearest := difflib.get_close_matches(
            wanted, [*self.strategies, *self._entries], n=1, cutoff=0.5
        ):
            hint = f"Did you mean {nearest[0]!r}?"
        else:
            hint = (
                f"Choose from {', '.join(self.strategies)}, or add yours with "
                + Option("load")
                + "."
            )
        raise StrategyError(f"Unknown strategy {name!r}. " + hint)


def _file_called(name: str) -> str | None:
    return next(filter(os.path.isfile, [f"{name}.py", f"{name}.ipynb"]), None)
