"""Choose the engine that plays a job."""

from bench.engines.engine import Engine, ReferenceEngine
from bench.engines.kernel import KernelEngine
from bench.errors import InputError
from groundwork.messages import Option
from groundwork.rules import Rules

ENGINES = KernelEngine, ReferenceEngine
GPU = "gpu"
_GPU_SERVES = "run, compare and tune, on this machine"


def choose_engine(name: str, *tables: Rules, may_be_gpu: bool = False) -> type[Engine]:
    """The one of that name; or the reference engine, for what that cannot play."""
    engines: dict[str, type[Engine]] = {engine.name: engine for engine in ENGINES}
    wanted = str(name).lower()
    if wanted == GPU:
        engines[GPU] = _gpu_engine(may_be_gpu)
    if (engine := engines.get(wanted)) is None:
        names = [*engines, GPU] if may_be_gpu else list(engines)
        choices = f"{', '.join(names[:-1])} or {names[-1]}"
        raise InputError(Option("engine") + f" must be {choices}, not {name!r}.")
    return ReferenceEngine if any(map(engine.cannot_play, tables)) else engine


def _gpu_engine(is_allowed: bool) -> type[Engine]:
    if not is_allowed:
        raise InputError(Option("engine", GPU) + f" serves only {_GPU_SERVES}. Leave it out.")
    from bench.engines.gpu.engine import GpuEngine

    GpuEngine.check_is_available()
    return GpuEngine
