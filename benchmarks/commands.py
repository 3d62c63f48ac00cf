"""Times each command at its usual size and at ten times that, and prints a table of seconds and peak memory. Unix only.

python benchmarks/commands.py
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from harness import BUILT

# The usual size, what it counts, and the command. Each may use what those before it made.
COMMANDS = [
    (40, "pictures", "form noise -o noise --items {n} --signal 8"),
    (40, "pictures", "form print noise -o booklet.pdf"),
    (40, "pictures", "detector run {noise}"),
    (40, "pictures", "score noise --report gallery.html"),
    (15, "faces, 6 pictures each", "gan generate -o scenes --count {n}"),
    (90, "pictures", "form import scenes -o imported"),
    (90, "photographs, 5 powers each", "form blend scenes -o blends"),
    (90, "scenes", "gan prepare --scenes scenes -o set --train {n}"),
    (30, "steps", "gan train set -o run --steps {n}"),
    (90, "pictures", "gan translate {scenes} --weights run/shade-lambda10-seed1/generator.safetensors -o translated"),
    (2, "people a group, 50 detectors each", "emulate few -o emulated.csv"),
    (20, "people a group", "simulate study --people {n}"),
    (20, "people a group", "analyze study --report report.html"),
    (20, "people a group", "evaluate study --positive DLB --report accuracy.html"),
    (20, "people a group", "fit study --positive DLB -o model.json"),
    (20, "people a group", "identify study --model model.json --adaptive"),
    (20, "people a group", "export study --format csv -o trials.csv"),
    (20, "people a group", "export study --format xlsx -o trials.xlsx"),
    (20, "people a group", "export study --format bids -o bids"),
    (20, "people a group", "export study --format redcap -o redcap.csv"),
    (20, "people a group", "import empty trials.xlsx"),
    (20, "people a group", "backup study -o backup"),
]


def measure(command: str, folder: Path) -> str:
    start = time.perf_counter()
    arguments = [str(BUILT / "pareido"), *command.split()]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"pareido {command:.200}: {process.communicate()[1].decode()}")
    return f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss // 1024} MB"


def column(scale: int, folder: Path) -> list[str]:
    for command in ("init study", "init empty", "init few", f"simulate few --people {2 * scale}"):
        measure(command, folder)
    cells = []
    for usual, _, command in COMMANDS:
        # A contact sheet is far larger than a form's pictures, and is none of them.
        (folder / "scenes" / "contact-sheet.png").unlink(missing_ok=True)
        (folder / "noise" / "contact-sheet.png").unlink(missing_ok=True)
        pictures = {name: " ".join(map(str, (folder / name).glob("*.png"))) for name in ("noise", "scenes")}
        cells.append(measure(command.format(n=usual * scale, **pictures), folder))
    return cells


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        rows = zip(COMMANDS, column(1, Path(small)), column(10, Path(large)), strict=True)
        print("| Command | Usual size | Usual | Ten times |\n|---|---|---|---|")
        for (usual, unit, command), *cells in rows:
            words = command.split()
            name = " ".join(words[:2]) if words[0] in ("form", "gan", "detector") else words[0]
            name += f" --format {words[3]}" if name == "export" else ""
            print(f"| `{name}` | {usual} {unit} | {' | '.join(cells)} |")
        print(f"\ndemo: {measure('demo demo', Path(small))}")
