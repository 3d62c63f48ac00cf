"""`analyze` on the thesis's design, from a CSV file to JSON, beside pandas with SciPy.

The compared column is not called `lambda`, which would add psychometric fits that the peer does not make. The peer
still does less: it gives no intervals, ROC points, norms or reliability. Both make their JSON and discard it.
"""

import subprocess
from functools import partial
from pathlib import Path

from harness import BUILT, Case, Job, Side

PICTURES = 210


def write_trials(trials: int, scratch: Path) -> None:
    import numpy as np
    import pandas as pd

    rng = np.random.default_rng(1)
    person, item = np.arange(trials) // PICTURES, rng.integers(0, PICTURES, trials)
    is_signal, is_anchor, level = item % 2 == 0, item >= 180, item // 2 % 3
    evidence = is_signal * (0.6 + 0.6 * level) + rng.normal(-1, 0.4, person[-1] + 1)[person] + rng.normal(size=trials)
    table = {
        "participant": pd.Categorical(person).rename_categories("P{:05}".format),
        "group": pd.Categorical.from_codes(person % 2, ["control", "DLB"]),
        "item": pd.Categorical(item).rename_categories("picture-{:03}".format),
        "truth": pd.Categorical.from_codes(is_signal.astype(int), ["noise", "signal"]),
        "response": pd.Categorical.from_codes((evidence > 0).astype(int), ["no", "yes"]),
        "rating": pd.Series(np.clip(evidence * 30, 1, 99).astype(int), dtype="Int64").where(evidence > 0),
        "rt_ms": rng.integers(300, 5000, trials),
        "level": pd.Categorical.from_codes(np.where(is_anchor, -1, level), ["2", "10", "20"]),
        "preprocess": pd.Categorical.from_codes(np.where(is_anchor, -1, item // 90), ["blur", "noise"]),
    }
    pd.DataFrame(table).to_csv(scratch / "trials.csv", index=False)


def ours(scratch: Path) -> Job:
    options = ["--compare=level", "--within=preprocess", "--json"]
    command = [str(BUILT / "pareido"), "analyze", str(scratch / "trials.csv"), *options]
    return lambda: subprocess.run(command, stdout=subprocess.DEVNULL, check=True)


def with_pandas(scratch: Path) -> Job:
    import itertools

    import pandas as pd
    from scipy import stats

    def scores(t: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
        ranks = t.groupby(keys).evidence.rank().where(t.signal)
        grouped = t.assign(ranks=ranks).groupby(keys)
        found = grouped[["hits", "false_alarms", "signal", "ranks"]].sum().join(grouped[["rating", "intensity"]].mean())
        signals, noises = found.signal, grouped.size() - found.signal
        share = signals / (signals + noises)
        hit = stats.norm.ppf((found.hits + share) / (signals + 2 * share))
        alarm = stats.norm.ppf((found.false_alarms + 1 - share) / (noises + 2 * (1 - share)))
        auc = (found.ranks - signals * (signals + 1) / 2) / (signals * noises)
        return found.assign(d_prime=hit - alarm, criterion=-(hit + alarm) / 2, auc=auc, rt_ms=grouped.rt_ms.median())

    def job() -> object:
        labels = ["participant", "group", "item", "truth", "response", "preprocess"]
        t = pd.read_csv(scratch / "trials.csv", dtype=dict.fromkeys(labels, "category"))
        t = t.assign(signal=t.truth == "signal", yes=t.response == "yes", evidence=t.rating.fillna(0))
        t = t.assign(hits=t.signal & t.yes, false_alarms=~t.signal & t.yes)
        low, high = (t.groupby("participant").rating.transform(end) for end in ["min", "max"])
        pictures = t.groupby("item")[["yes", "rating"]].mean()
        t = t.assign(rating=t.rating.where(t.hits), intensity=((t.rating - low) / (high - low) * 98 + 1).where(t.hits))
        people, cells = scores(t, ["group", "participant"]), scores(t, ["preprocess", "participant", "level"])
        tests = [stats.mannwhitneyu(people.d_prime["control"], people.d_prime["DLB"])]
        for measure, within in itertools.product(["hits", "rating", "intensity"], ["blur", "noise"]):
            wide = cells[measure][within].unstack()
            tests += [stats.wilcoxon((wide[b] - wide[a]).dropna()) for a, b in itertools.combinations(wide, 2)]
            rows = wide.dropna().to_numpy()
            tests += [stats.friedmanchisquare(*rows.T), stats.page_trend_test(rows, method="asymptotic")]
        return [table.reset_index().to_json(orient="records") for table in (people, cells, pictures)], tests

    return job


CASES = [
    Case(
        name=f"analyze-{millions}m",
        work=f"{millions} million trials, {PICTURES} a person, compared by level within preprocessing",
        ours=Side("pareido", ours),
        peers=[Side("pandas with SciPy", with_pandas)],
        prepare=partial(write_trials, millions * 1_000_000),
    )
    for millions in (1, 10)
]
