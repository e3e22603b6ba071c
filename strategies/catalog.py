"""The strategies that specs may name: the built-in ones and the user's."""

import difflib
import os
from collections.abc import Iterable
from pathlib import Path

from strategies.builtin.optimal import OPTIMAL, ZWICK_PATERSON
from strategies.builtin.simple import MEMORY, RANDOM, RANDOM_THEN_MEMORY, UNSEEN_FIRST
from strategies.entries import NoStrategy, entry_files, imported_by_others, load_entry
from strategies.loading import load_strategies
from strategies.specs import MAX_SPECS, Spec, expand_settings
from strategies.strategy import Strategy, StrategyError, canonical_name

BUILT_IN = (RANDOM, UNSEEN_FIRST, RANDOM_THEN_MEMORY, MEMORY, ZWICK_PATERSON, OPTIMAL)
DEFAULTS = BUILT_IN[:4]

SpecLike = str | Strategy | Spec
Source = str | os.PathLike[str] | Strategy


class Catalog:
    """The built-in strategies, and those in `load`: paths of Python files, or Strategy objects.

    A folder stands for its files as a tournament names them. Each is run only when it is named.
    """

    def __init__(self, load: Source | Iterable[Source] = ()) -> None:
        self.strategies = {strategy.name: strategy for strategy in BUILT_IN}
        self.files: dict[str, str] = {}
        """The file that each loaded strategy came from, by name."""
        self._entries: dict[str, tuple[Path, str]] = {}
        read: set[str] = set()
        for source in [load] if isinstance(load, str | os.PathLike | Strategy) else load:
            if isinstance(source, Strategy):
                self._add(source)
            elif os.path.isdir(source):
                files = entry_files(Path(source), [each.name for each in BUILT_IN])
                self._entries |= {name: (path, os.fspath(source)) for name, path in files.items()}
            elif (real_path := os.path.realpath(source)) not in read:
                read.add(real_path)
                for strategy in load_strategies(source):
                    if self._add(strategy, os.fspath(source)):
                        self.files[strategy.name] = os.fspath(source)

    @property
    def loaded(self) -> list[Strategy]:
        return [strategy for strategy in self.strategies.values() if strategy not in BUILT_IN]

    def open_folders(self) -> None:
        """Run every file of the folders, for a command that names no strategy."""
        helpers = imported_by_others([path for path, _ in self._entries.values()])
        for name, (path, _) in list(self._entries.items()):
            try:
                self._open_entry(name)
            except StrategyError as error:
                if not (isinstance(error, NoStrategy) and path in helpers):
                    raise StrategyError(
                        f"{error}\n`bench tournament` leaves out the files that fail."
                    ) from error

    def _open_entry(self, name: str) -> None:
        path, folder = self._entries.pop(name)
        for strategy in load_entry(name, path):
            self._add(strategy, str(path))
            self.files[strategy.name] = folder

    def _add(self, strategy: Strategy, file: str = "") -> bool:
        holder = self.strategies.get(strategy.name)
        if holder is not None and holder is not strategy:
            owner = "a built-in strategy" if holder in BUILT_IN else "another strategy"
            where = f" in {self.files[holder.name]}" if holder.name in self.files else ""
            raise StrategyError(
                f"The name {strategy.name!r} is taken by {owner}{where}. "
                f"Give {f'the one in {file}' if file else 'yours'} another."
            )
        self.strategies[strategy.name] = strategy
        return holder is None

    def expand(self, spec: SpecLike) -> list[Spec]:
        """The specs that one spec stands for: several where it has a range."""
        if not isinstance(spec, SpecLike):
            raise StrategyError(f"{spec!r} is not a spec. Give a name or a Strategy.")
        if not isinstance(spec, str):
            spec = Spec(spec) if isinstance(spec, Strategy) else spec
            self._add(spec.strategy)
            return [spec]
        name, colon, settings = spec.partition(":")
        strategy = self._find(name)
        try:
            return expand_settings(strategy, settings) if colon else [Spec(strategy)]
        except StrategyError as error:
            raise StrategyError(f"In {spec!r}: {error}") from None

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
                        f"{spec.label} is given twice. Name it once; --mirror adds self-play."
                    )
            if len(by_label) > MAX_SPECS:
                raise StrategyError(f"The limit is {MAX_SPECS:,} strategies a run. Give fewer.")
        return list(by_label.values())

    def _find(self, name: str) -> Strategy:
        wanted = canonical_name(name)
        if wanted.partition(".")[0] in self._entries:
            self._open_entry(wanted.partition(".")[0])
        if wanted in self.strategies:
            return self.strategies[wanted]
        if wanted.endswith(".py"):
            hint = f"To use the strategies in a file, write --load {name}."
        elif nearest := difflib.get_close_matches(
            wanted, [*self.strategies, *self._entries], n=1, cutoff=0.5
        ):
            hint = f"Did you mean {nearest[0]!r}?"
        else:
            hint = f"Choose from {', '.join(self.strategies)}, or add yours with --load."
        raise StrategyError(f"Unknown strategy {name!r}. {hint}")
