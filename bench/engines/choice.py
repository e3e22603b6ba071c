"""Choose the engine that plays a job."""

from bench.engines.engine import Engine, ReferenceEngine
from bench.engines.kernel import KernelEngine
from bench.errors import InputError
from groundwork.messages import Option
from groundwork.rules import Rules

ENGINES = KernelEngine, ReferenceEngine


def choose_engine(name: str, *tables: Rules) -> type[Engine]:
    """The one of that name; or the reference engine, for what that cannot play."""
    engines: dict[str, type[Engine]] = {engine.name: engine for engine in ENGINES}
    if (engine := engines.get(str(name).lower())) is None:
        raise InputError(Option("engine") + f" must be {' or '.join(engines)}, not {name!r}.")
    return ReferenceEngine if any(map(engine.cannot_play, tables)) else engine
