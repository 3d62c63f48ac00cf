#!/usr/bin/env python3
"""Checks the short and adaptive tests from outside: `fit` and `identify` run, and scikit-learn scores them.

With a table, on scikit-learn's own folds of it. Without, on made-up cohorts of many kinds, tried on new people.
"""

import argparse
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

NEW_PEOPLE = 600


@dataclass(frozen=True)
class Kind:
    """A two-parameter item model with a response bias. Effects are in log odds of an error."""

    people: int = 100
    items: int = 80
    signal_share: float = 0.5
    base: float = -1.3
    person_sd: float = 0.7
    group_shift: float = 1.1
    bias_shift: float = 0.0
    slope_spread: float = 0.4
    item_by_group_sd: float = 0.0
    planted: float = 0.0
    most_errors: float = 1.0
    missing: float = 0.0


KINDS = {
    "Typical": Kind(),
    "Items all equally good": Kind(slope_spread=0),
    "Weak difference": Kind(group_shift=0.5),
    "40 people": Kind(people=40),
    "Hard items are guessed": Kind(base=0, person_sd=1.3, most_errors=0.6),
    "Rare illusions, 40 items": Kind(items=40, signal_share=0.2, base=-3.5, person_sd=1.2),
    "Noise only, 10% missing, positive errs less": Kind(signal_share=0, missing=0.1, group_shift=-0.9),
    "Groups differ in bias": Kind(group_shift=0.4, bias_shift=1),
    "Items differ by group": Kind(item_by_group_sd=0.4),
    "Same count, different items": Kind(group_shift=0, planted=2),
}


def made_up(kind: Kind, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    people, items = kind.people + NEW_PEOPLE, kind.items
    positive, signal = np.arange(people) % 3 == 0, np.arange(items) < kind.signal_share * items
    by_group = kind.item_by_group_sd * rng.normal(size=items)
    by_group[:10] += np.repeat([kind.planted, -kind.planted], 5)
    trait = rng.normal(size=people) + kind.group_shift * (positive - 1 / 3)
    log_odds = kind.base + 0.8 * rng.normal(size=items) + np.outer(positive - 0.5, by_group)
    log_odds += kind.person_sd * np.outer(trait, np.exp(kind.slope_spread * rng.normal(size=items)))
    log_odds += 0.6 * np.outer(rng.normal(size=people) + kind.bias_shift * positive, 1 - 2 * signal)
    wrong = rng.random(log_odds.shape) < kind.most_errors / (1 + np.exp(-log_odds))
    response = np.where(rng.random(wrong.shape) < kind.missing, "timeout", np.where(wrong != signal, "yes", "no"))
    return pd.DataFrame(
        {
            "participant": np.repeat(np.arange(people), items),
            "group": np.repeat(np.where(positive, "A", "B"), items),
            "item": np.tile(np.arange(items), people),
            "truth": np.tile(np.where(signal, "signal", "noise"), people),
            "response": response.ravel(),
        }
    )


def error_rates(table: pd.DataFrame) -> "pd.Series[float]":
    answered = table[table.response.isin(["yes", "no"])]
    return ((answered.response == "yes") != (answered.truth == "signal")).groupby(answered.participant).mean()


def measure(program: str, train: pd.DataFrame, test: pd.DataFrame, positive: str, seed: int) -> dict[str, float]:
    """The AUC of each method on `test`, with a quarter of the items."""
    items = train.item.unique()
    rates, groups = error_rates(train), train.groupby("participant").group.first() == positive
    direction = np.sign(rates[groups].mean() - rates[~groups].mean())
    truth = test.groupby("participant").group.first() == positive
    drawn = np.random.default_rng(seed).choice(items, len(items) // 4, replace=False)
    result = {
        name: roc_auc_score(truth, direction * error_rates(rows).reindex(truth.index).fillna(rates.mean()))
        for name, rows in [("whole count", test), ("random quarter", test[test.item.isin(drawn)])]
    }
    with tempfile.TemporaryDirectory() as scratch:
        train.to_csv(Path(scratch) / "train.csv", index=False)
        test.drop(columns="group").to_csv(Path(scratch) / "test.csv", index=False)

        def run(*arguments: str) -> bytes:
            return subprocess.run([program, *arguments, "--json"], cwd=scratch, capture_output=True, check=True).stdout

        run("fit", "train.csv", "--positive", positive, "--max-items", str(len(drawn)), "-o", "m.json")
        for name, options in [("short", []), ("adaptive", ["--adaptive"])]:
            output = json.loads(run("identify", "test.csv", "--model", "m.json", *options))
            people = pd.DataFrame(output["participants"]).set_index("participant").loc[truth.index.astype(str)]
            result[name] = roc_auc_score(truth, people.probability)
    return result | {"adaptive items": people.items_used.mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=lambda path: str(Path(path).resolve()), help="the built pareido")
    parser.add_argument("table", nargs="?", help="a trial table")
    parser.add_argument("--positive", default="A")
    parser.add_argument("--repeats", type=int, default=20, help="of the five folds, or of each made-up cohort")
    options = parser.parse_args()
    rows = []
    if options.table:
        table = pd.read_csv(options.table, dtype={"participant": str})
        groups = table.groupby("participant").group.first()
        folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=options.repeats, random_state=1)
        for seed, (kept, _) in enumerate(folds.split(groups, groups == options.positive)):
            inside = table.participant.isin(groups.index[kept])
            rows.append(
                (options.table, measure(options.program, table[inside], table[~inside], options.positive, seed))
            )
    else:
        for name, kind in KINDS.items():
            for seed in range(100, 100 + options.repeats):
                table = made_up(kind, seed)
                inside = table.participant < kind.people
                rows.append((name, measure(options.program, table[inside], table[~inside], "A", seed)))
    names, results = zip(*rows, strict=True)
    print(pd.DataFrame(results, index=list(names)).groupby(level=0, sort=False).mean().round(3).to_string())


if __name__ == "__main__":
    main()
