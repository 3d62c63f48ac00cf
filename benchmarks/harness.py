"""What a benchmark case is made of. A module in `cases/` lists its cases in `CASES`."""

import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"


@dataclass(frozen=True)
class Seconds:
    """Returned by a job that times itself."""

    value: float


Job = Callable[[], object]
"""Does the work once. It is called once to warm up, and then timed in every round."""


@dataclass(frozen=True)
class Side:
    """One contender. It runs in a process of its own, with `environment` added."""

    name: str
    set_up: Callable[[Path], Job]
    """Given the case's scratch folder. It is not timed; import heavy libraries here."""
    environment: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Case:
    """The same work done by Pareido and by its peers, the fastest of which is the one compared."""

    name: str
    work: str
    ours: Side
    peers: Sequence[Side] = ()
    prepare: Callable[[Path], object] = lambda scratch: None
    """Puts inputs in the scratch folder, once, before any side starts."""


def pareido(*arguments: object) -> str:
    """Runs the built program and returns its output."""
    command = [str(part) for part in (BUILT / "pareido", *arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} failed: {done.stderr}")
    return done.stdout


def start_timer(command: Sequence[object], environment: Mapping[str, str] = {}) -> Callable[[], Seconds]:
    """Starts a program that answers each line of its input by doing its work and printing the seconds taken."""
    parts = [str(part) for part in command]
    process = subprocess.Popen(
        parts, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env={**os.environ, **environment}
    )

    def job() -> Seconds:
        assert process.stdin and process.stdout
        print(file=process.stdin, flush=True)
        answer = process.stdout.readline()
        if not answer:
            raise RuntimeError(f"{' '.join(parts)} stopped")
        return Seconds(float(answer))

    return job
