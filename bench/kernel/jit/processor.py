"""The processor to compile for, and what it is good at."""

import functools
import os
from typing import NamedTuple

import llvmlite.binding as llvm


class Processor(NamedTuple):
    triple: str
    name: str = "generic"
    features: str = ""

    def has(self, *features: str) -> bool:
        return {f"+{feature}" for feature in features} <= set(self.features.split(","))

    @property
    def wide_vectors(self) -> bool:
        """Whether it can shuffle and count 64 bytes at once: Ice Lake, Zen 4 and later."""
        return self.has("avx512vbmi", "avx512bitalg")

    @property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86")

    @property
    def is_gpu(self) -> bool:
        return self.triple.startswith("nvptx")

    @property
    def words(self) -> int:
        """The 64-bit words that the kernel handles at once."""
        return 8 if self.wide_vectors else 4

    def machine(self) -> llvm.TargetMachine:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        family = llvm.Target.from_triple(self.triple)
        if self.is_gpu:
            return family.create_target_machine(cpu=self.name, opt=3)
        return family.create_target_machine(
            cpu=self.name,
            # Without this, LLVM works out a lookup's index one lane at a time.
            features=self.features + (",+fast-gather" if self.has("avx2") else ""),
            opt=3,
            reloc="static" if self.is_x86 else "default",
            codemodel="jitdefault",
            jit=True,
        )


GPU = Processor("nvptx64-nvidia-cuda", "sm_60")
"""Its code is PTX, which the driver translates for any NVIDIA GPU from 2016 on."""


@functools.cache
def _host() -> Processor:
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list the features of some processors
        features = ""
    return Processor(llvm.get_process_triple(), llvm.get_host_cpu_name(), features)


def target() -> Processor:
    """This processor, or a plainer one if BENCH_PORTABLE asks for it."""
    host = _host()
    portable = os.environ.get("BENCH_PORTABLE", "0").lower()
    if portable == "avx2" and host.has("avx2"):
        features = host.features.replace("+avx512", "-avx512").replace("+avx10", "-avx10")
        return host._replace(features=features)
    return host if portable in ("", "0") else Processor(host.triple)
