"""Keep what numba compiles in the same cache as the kernel's own code.

numba's own cache would write beside the source, and would not notice an edit of a helper.
"""

import pickle

from numba.core import compiler, serialize
from numba.core.dispatcher import Dispatcher

from bench.kernel.jit.cache import COMPILING, cached
from groundwork.notices import Notify


def load_compiled(
    key: object, function: Dispatcher, signature: tuple[object, ...], notify: Notify
) -> None:
    """Make the function ready for those types. `key` must cover all that it calls."""

    def make() -> bytes:
        notify(COMPILING)
        function.compile(signature)
        return bytes(serialize.dumps(function.overloads[signature]._reduce()))

    context = function.targetctx
    context.refresh()
    stored = cached((key, context.codegen().magic_tuple()), make, notify)
    if signature not in function.overloads:
        function.add_overload(compiler.CompileResult._rebuild(context, *pickle.loads(stored)))
