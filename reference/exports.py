"""Checks `pareido export` with the tools that read it: the BIDS validator, and pandas for CSV and xlsx.

python reference/exports.py target/release/pareido
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

# Ids that collide as BIDS labels, have no Latin letter, or would be a number or a formula in a spreadsheet.
AWKWARD_IDS = ["P-1", "P1", "p1", "007", "7", "山田", "=1+1", 'a "b", c']


def main(program: str) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str) -> str:
            return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

        row = {"response": "yes", "truth": "signal", "rt_ms": 812.5, "duration": "long", "simulated": 1}
        awkward = pd.DataFrame([{"participant": name, **row} for name in AWKWARD_IDS])
        awkward.to_csv(Path(folder, "awkward.csv"), index=False)
        for line in ["init study", "simulate study --people 2 --visits 2", "import study awkward.csv --distinct-ids"]:
            run(program, *line.split())
        for kind, output in [("bids", "bids"), ("csv", "trials.csv"), ("xlsx", "trials.xlsx")]:
            run(program, "export", "study", "--format", kind, "-o", output)

        issues = json.loads(run("bids-validator-deno", "bids", "--json"))["issues"]["issues"]
        errors = [issue for issue in issues if issue["severity"] == "error"]
        assert not errors, errors
        sessions = [pd.read_csv(path, sep="\t") for path in Path(folder, "bids").glob("sub-*/*/beh/*_beh.tsv")]
        text = pd.read_csv(Path(folder, "trials.csv"), dtype={"participant": str})
        workbook = pd.read_excel(Path(folder, "trials.xlsx"), dtype={"participant": str})
        assert sum(map(len, sessions)) == len(text) == 6 * 2 * 40 + len(AWKWARD_IDS)
        assert set(AWKWARD_IDS) < set(workbook.participant)
        pd.testing.assert_frame_equal(text.assign(participant=text.participant.str.lstrip("'")), workbook)
        print(f"BIDS: no errors; warnings: {sorted({issue['code'] for issue in issues})}. CSV and xlsx agree.")


if __name__ == "__main__":
    main(str(Path(sys.argv[1]).resolve()))
