#!/usr/bin/env python3
"""Times Pareido beside its peers, taking turns, and prints the ratios as a Markdown table.

Build first: cargo build --release --bins --examples
"""

import argparse
import contextlib
import fnmatch
import importlib
import os
import platform
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import Case, Seconds, Side, start_timer

# Thread pools spin for a moment after their work, which must not count against the next side.
SETTLE_S = 0.1


def all_cases() -> dict[str, Case]:
    paths = sorted((Path(__file__).parent / "cases").glob("[!_]*.py"))
    return {case.name: case for path in paths for case in importlib.import_module(f"cases.{path.stem}").CASES}


def serve(side: Side, scratch: Path) -> None:
    """The other end of `start_timer`."""
    answers = sys.stdout
    with contextlib.redirect_stdout(sys.stderr):
        job = side.set_up(scratch)
        for _ in sys.stdin:
            start = time.perf_counter()
            result = job()
            seconds = result.value if isinstance(result, Seconds) else time.perf_counter() - start
            print(seconds, file=answers, flush=True)


def measure(case: Case, options: argparse.Namespace) -> str:
    """The case's row of the table."""
    peers = [peer for peer in case.peers if not any(word in peer.name for word in options.skip)]
    with tempfile.TemporaryDirectory() as scratch:
        case.prepare(Path(scratch))
        timers = {}
        for side in (case.ours, *peers):
            command = [sys.executable, __file__, "--serve", case.name, side.name, scratch]
            timers[side.name] = start_timer(command, side.environment)
            timers[side.name]()
        times: dict[str, list[float]] = {name: [] for name in timers}
        for _ in range(options.rounds):
            for name, timer in timers.items():
                time.sleep(SETTLE_S)
                times[name].append(timer().value)
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    ours = medians.pop(case.ours.name)
    ranked = sorted(medians, key=medians.__getitem__)
    ratio = f"{medians[ranked[0]] / ours:.2f}" if ranked else ""
    others = "; ".join(f"{name} {duration(medians[name])}" for name in ranked)
    return f"| `{case.name}` | {case.work} | {duration(ours)} | {others} | {ratio} |"


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def processor() -> str:
    info = Path("/proc/cpuinfo")
    found = re.findall(r"^(?:cpu family|model name)\s*: (.*)", info.read_text() if info.exists() else "", re.MULTILINE)
    name = f"{found[1]} (family {found[0]})" if len(found) > 1 else platform.processor()
    return f"{name}, {os.cpu_count()} threads"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=["*"], help="names or patterns such as 'thesis-*' (default: all)")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    parser.add_argument("--rounds", type=int, default=5, help="turns that each side gets; the median is reported")
    parser.add_argument("--skip", action="append", default=[], metavar="WORD", help="leave out peers named with it")
    parser.add_argument("--serve", nargs=3, help=argparse.SUPPRESS)
    options, cases = parser.parse_args(), all_cases()
    if options.serve:
        case, name, scratch = options.serve
        serve(next(side for side in (cases[case].ours, *cases[case].peers) if side.name == name), Path(scratch))
        return
    if options.rounds < 1 or not all(fnmatch.filter(cases, pattern) for pattern in options.cases):
        parser.error(f"give at least one round, and cases from: {', '.join(cases)}")
    chosen = [cases[name] for pattern in options.cases for name in fnmatch.filter(cases, pattern)]
    if options.list:
        print("\n".join(f"{case.name:24} {case.work}" for case in chosen))
        return
    print(f"{processor()}\n\n| Case | Work | Pareido | Peers, fastest first | Ratio |\n|---|---|---|---|---|")
    for case in chosen:
        print(measure(case, options), flush=True)


if __name__ == "__main__":
    main()
