"""The ways of running PyTorch that are tried. Nothing here imports it until a side is set up."""

import importlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from harness import Job, Side

AVX2 = {
    "PAREIDO_SIMD": "avx2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
}
# Without these, glibc returns each large tensor's memory to the system, and PyTorch loses time getting it back.
KEEP_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**34), "MALLOC_MMAP_MAX_": "0", "THP_MEM_ALLOC_ENABLE": "1"}


@dataclass(frozen=True)
class Setup:
    """All are channels-last, with fused Adam."""

    bf16: bool = False
    compiled: bool = False
    side_by_side: bool = False
    """Each thread takes a picture of its own, in place of a share of every picture."""

    @property
    def name(self) -> str:
        extras = " compiled" * self.compiled + " side by side" * self.side_by_side
        return f"PyTorch {'bf16' if self.bf16 else 'f32'}{extras}"


F32 = (Setup(), Setup(compiled=True))
BF16 = (Setup(bf16=True), Setup(bf16=True, compiled=True))
SIDE_BY_SIDE = tuple(replace(setup, side_by_side=True) for setup in BF16)


def pytorch(job: str, setups: Sequence[Setup], *arguments: object, environment: Mapping[str, str] = {}) -> list[Side]:
    """A side for each set-up. `job` names a function of the set-up and `arguments`, as `module.function`."""

    def set_up(setup: Setup, _scratch: Path) -> Job:
        module, function = job.split(".")
        made: Job = getattr(importlib.import_module(f"peers.{module}"), function)(setup, *arguments)
        return made

    return [Side(setup.name, partial(set_up, setup), {**KEEP_MEMORY, **environment}) for setup in setups]
