"""Checks every statistic of `pareido analyze` against SciPy, scikit-learn, pandas and enumeration, to 1e-9.

    python reference/analysis.py target/release/pareido

The tables are seeded and random, with ties, zeros, empty cells, time-outs and replicates. Where PAREIDO_DATA names the
folder of real data, Sherman's table is checked too.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats
from sklearn.metrics import roc_auc_score

Json = dict[str, Any]
TOLERANCE = 1e-9
# People, trials per cell, levels of lambda, top rating, replicates and scoring rule. The last passes the exact limits.
CASES = [
    (3, 1, 3, 2, 1, "standard"),
    (7, 2, 3, 3, 1, "thesis"),
    (11, 4, 4, 99, 1, "standard"),
    (9, 2, 3, 4, 3, "yes-no"),
    (13, 3, 5, 5, 2, "thesis"),
    (40, 5, 3, 99, 1, "standard"),
    (900, 3, 3, 99, 1, "standard"),
]
checked: Counter[str] = Counter()
worst: dict[str, float] = {}


def agree(name: str, ours: float | None, theirs: float | None, tolerance: float = TOLERANCE) -> None:
    expected = np.nan if theirs is None or not np.isfinite(theirs) else float(theirs)
    if (ours is None) != np.isnan(expected) or (ours is not None and abs(ours - expected) > tolerance):
        raise AssertionError(f"{name}: pareido gives {ours}, the reference {theirs}")
    checked[name] += 1
    worst[name] = max(worst.get(name, 0.0), 0.0 if ours is None else abs(ours - expected))


def random_table(seed: int, people: int, repeats: int, levels: int, top: int, replicates: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    design = [range(people), range(replicates), ["1", "2"], ["blur", "noise"], [2, 5, 10, 20, 40][:levels], [0, 1]]
    names = ["person", "replicate", "session", "preprocess", "lambda", "signal", "copy"]
    t = pd.MultiIndex.from_product([*design, range(repeats)], names=names).to_frame(index=False)
    t = t[(t.session == "1") | (t.person % 4 > 0) & (people < 100)].reset_index(drop=True)
    size = len(t)
    evidence = t.signal * (np.log(t["lambda"]) * 0.7 - 0.3) + rng.normal(-0.8, 0.5, people)[t.person]
    said_yes = evidence + rng.normal(size=size) > 0
    t["participant"] = [f"{person:03}" for person in t.person]
    t["group"] = np.array(["AD", "DLB", "control"])[t.person % 3]
    t["form"] = np.where((t.session == "2") & (t.person % 2 == 0), "B", "A")
    t["item"] = t.preprocess + t["lambda"].astype(str) + "-" + t.signal.astype(str) + t["copy"].astype(str)
    t["truth"] = np.where(t.signal == 1, "signal", "noise")
    t["response"] = np.where(rng.random(size) < 0.08, "timeout", np.where(said_yes, "yes", "no"))
    t["located"] = np.where((t.response == "yes") & (t.signal == 1), rng.random(size) < 0.85, np.nan)
    t["rating"] = np.where(rng.random(size) < np.where(said_yes, 0.95, 0.5), rng.integers(1, top + 1, size), np.nan)
    t["rt_ms"] = np.where(rng.random(size) < 0.9, rng.integers(300, 3000, size), np.nan)
    t.loc[(t["copy"] == 3) & (t["lambda"] == 2), "lambda"] = np.nan
    return t.drop(columns=["person", "signal", "copy"]).sample(frac=1, random_state=seed)


def scored(table: pd.DataFrame, rule: str) -> pd.DataFrame:
    t = table.assign(weight=1 / table.groupby("participant").replicate.transform("nunique"))
    t = t[t.response.isin(["yes", "no"])]
    said_yes, astray = t.response == "yes", (t.response == "yes") & (t.truth == "signal") & (t.located == 0)
    t = t.assign(astray=astray, yes=said_yes & ~(astray & (rule == "standard")))
    t["signal"] = (t.truth == "signal") & ~(astray & (rule == "thesis"))
    ratings = t.rating.where(said_yes).groupby(t.participant)
    low, high = ratings.transform("min"), ratings.transform("max")
    t["intensity"] = (t.rating - low) / (high - low).replace(0, np.nan) * 98 + 1
    t["evidence"] = np.where(said_yes, 1000 + t.rating.fillna(0), -t.rating.fillna(999))
    t["false_faces"] = said_yes & ((t.truth == "noise") | astray)
    return t


def measures(rows: pd.DataFrame, whole: bool = True) -> dict[str, float]:
    signal, yes, weight = (rows[name].to_numpy() for name in ["signal", "yes", "weight"])
    hits, misses, alarms, rejections = (weight[(signal == s) & (yes == y)].sum() for s in [1, 0] for y in [1, 0])
    n = np.array([hits + misses, alarms + rejections])
    n[n == 0] = np.nan
    # d′ goes by the answer alone, wherever the person pointed.
    yeses = np.array([weight[signal & (rows.response == "yes").to_numpy()].sum(), alarms])
    shares = n / np.nansum(n)
    rates = (yeses + shares) / (n + 2 * shares)
    z = stats.norm.ppf(rates)
    found = {"hit_rate": hits / n[0], "false_alarm_rate": alarms / n[1], "d_prime": z[0] - z[1]}
    found |= {"hits": hits, "misses": misses, "false_alarms": alarms, "correct_rejections": rejections}
    if whole:
        found |= {name: rows[name][signal & yes].mean() for name in ["rating", "intensity"]}
        found |= {"criterion": -z.mean(), "mislocated": weight[rows.astray].sum(), "median_rt_ms": rows.rt_ms.median()}
        found["auc"] = roc_auc_score(signal, rows.evidence) if np.isfinite(n).all() else np.nan
        found["d_prime_uncorrected"] = stats.norm.ppf(yeses[0] / n[0]) - stats.norm.ppf(alarms / n[1])
        found |= {"detection_rate": yeses[0] / n[0], "false_faces": weight[rows.false_faces].sum()}
        found["margin"] = stats.norm.ppf(0.975) * np.sqrt(
            (rates * (1 - rates) / (n + 2 * shares) / stats.norm.pdf(z) ** 2).sum()
        )
    return found


def check_scores(ours: Json, rows: pd.DataFrame) -> None:
    expected = measures(rows)
    margin = expected.pop("margin")
    for name, value in expected.items():
        agree(name, ours[name], value)
        assert ours[name] is not None or ours["undefined"][name]
    for name, share in [("d_prime", 1.0), ("criterion", 0.5)]:
        agree("interval", (ours[name + "_interval"] or [None])[0], expected[name] - share * margin)


def exact_tails(choices: list[Counter[int]], observed: int) -> tuple[float, float]:
    """The chances that a sum of independent choices is at most, and at least, `observed`."""
    chances = np.ones(1)
    for choice in choices:
        wider = np.zeros(len(chances) + max(choice))
        for value, ways in choice.items():
            wider[value : value + len(chances)] += chances * ways / choice.total()
        chances = wider
    return chances[: observed + 1].sum(), chances[observed:].sum()


def check_holm(family: list[Json]) -> None:
    ps = sorted(test["p"] for test in family if test["p"] is not None)
    corrected = np.minimum(1, np.maximum.accumulate([p * (len(ps) - rank) for rank, p in enumerate(ps)]))
    for test in family:
        agree("holm", test["p_holm"], None if test["p"] is None else corrected[ps.index(test["p"])])


def check_signed_rank(ours: Json, differences: pd.Series) -> None:
    moved = differences.dropna().round(9).loc[lambda d: d != 0].to_numpy()
    assert ours["n"] == len(moved)
    if len(moved) == 0:
        assert ours["p"] is None and ours["undefined"]
        return
    ranks, normal = stats.rankdata(abs(moved)), stats.wilcoxon(moved, method="asymptotic")
    agree("signed-rank T", ours["statistic"], normal.statistic)
    agree("rank-biserial", ours["effect_size"], (ranks * np.sign(moved)).sum() / ranks.sum())
    if len(moved) > 500:
        agree("signed-rank p, normal", ours["p"], normal.pvalue)
    elif len(set(ranks)) == len(ranks):
        agree("signed-rank p, no ties", ours["p"], stats.wilcoxon(moved, method="exact").pvalue)
    else:
        tail, _ = exact_tails([Counter([0, int(2 * rank)]) for rank in ranks], int(2 * normal.statistic))
        agree("signed-rank p, ties", ours["p"], min(1, 2 * tail))


def pearson(first: pd.Series, second: pd.Series) -> float:
    both = pd.concat([first, second], axis=1).dropna()
    return (
        np.nan if len(both) < 3 or both.round(9).nunique().min() < 2 else stats.pearsonr(*both.to_numpy().T).statistic
    )


def check_trend(ours: Json, wide: pd.DataFrame, hits: pd.DataFrame, least: float) -> None:
    for level, (_, values) in zip(ours["levels"], wide.items(), strict=True):
        agree("level mean", level["mean"], values.mean())
        margin = stats.t.ppf(0.975, values.count() - 1) * values.sem()
        agree("mean's interval", (level["interval"] or [None])[0], np.maximum(values.mean() - margin, least))
    agree("correlation", ours["correlation_with_level"].get("r"), pearson(wide.columns.to_series(), wide.mean()))
    agree("correlation", ours["correlation_with_hits"].get("r"), pearson(hits.mean(), wide.mean()))
    tested = wide.dropna(axis=1, how="all")
    rows = tested.dropna().round(9).to_numpy()
    agree("rising", ours["rising"], (np.diff(rows) > 0).all(axis=1).sum() if tested.shape[1] > 1 else None)
    if len(rows) < 2 or rows.shape[1] < 3 or np.ptp(rows, axis=1).max() == 0:
        assert ours["friedman"]["undefined"] and ours["page"]["undefined"]
        return
    for key, value in zip(["statistic", "p"], stats.friedmanchisquare(*rows.T), strict=True):
        agree("friedman", ours["friedman"][key], value)
    observed, weights = stats.page_trend_test(rows, method="asymptotic").statistic, np.arange(1, rows.shape[1] + 1)
    agree("page L", ours["page"]["statistic"], observed)
    sums = [np.array(list(itertools.permutations(row))) @ weights for row in stats.rankdata(rows, axis=1)]
    if len(rows) > 100:
        spread = np.sqrt(np.var(sums, axis=1).sum())
        agree("page p, normal", ours["page"]["p"], stats.norm.sf(observed, np.mean(sums, axis=1).sum(), spread))
    elif all(len(set(row)) == len(row) for row in rows):
        agree("page p, no ties", ours["page"]["p"], stats.page_trend_test(rows, method="exact").pvalue)
    else:
        _, tail = exact_tails([Counter((2 * row).astype(int).tolist()) for row in sums], int(2 * observed))
        agree("page p, ties", ours["page"]["p"], tail)


def check_levels(ours: Json, t: pd.DataFrame, column: str) -> None:
    least = {"hits": 0, "rating": t.rating.min(), "intensity": 1}
    t = t.assign(hit=(t.weight * (t.signal & t.yes)).where(t.truth == "signal"))
    t[["rating", "intensity"]] = t[["rating", "intensity"]].where(t.signal & t.yes, axis=0)
    cells = t.groupby(["preprocess", "participant", column])
    for cell in ours["conditions"][:60]:
        key = (cell["within"] or "", cell["participant"], float(cell["level"]))
        check_scores(cell, cells.get_group(key) if key in cells.groups else t[:0])
    values = {"hits": cells.hit.sum(min_count=1), "rating": cells.rating.mean(), "intensity": cells.intensity.mean()}
    for trend in ours["trends"]:
        wide, hits = (values[name][trend["within"] or ""].unstack() for name in [trend["measure"], "hits"])
        check_trend(trend, wide, hits, least[trend["measure"]])
        family = [test for test in ours["comparisons"] if all(test[key] == trend[key] for key in ["measure", "within"])]
        assert len(family) == wide.shape[1] * (wide.shape[1] - 1) // 2
        for test in family:
            check_signed_rank(test, wide[float(test["b"])] - wide[float(test["a"])])
        check_holm(family)


def check_groups(ours: Json, t: pd.DataFrame) -> None:
    """Some people have one visit and some two, so groups are compared on everyone's first."""
    first = t[t.session == "1"].groupby("participant")
    people = pd.DataFrame([{"group": rows.group.iloc[0], **measures(rows)} for _, rows in first])
    for test in ours["group_comparisons"]:
        a, b = (people[test["measure"]][people.group == test[side]].dropna().round(9).to_numpy() for side in "ab")
        normal, ranks = stats.mannwhitneyu(a, b, method="asymptotic"), stats.rankdata([*a, *b])
        agree("mann-whitney U", test["statistic"], normal.statistic)
        agree("group auc", test["auc"], roc_auc_score([1] * len(a) + [0] * len(b), [*a, *b]))
        if len(ranks) > 100:
            agree("mann-whitney p, normal", test["p"], normal.pvalue)
        elif len(set(ranks)) == len(ranks):
            agree("mann-whitney p, no ties", test["p"], stats.mannwhitneyu(a, b, method="exact").pvalue)
        elif len(ranks) < 16:
            sums = np.array([sum(drawn) for drawn in itertools.combinations(ranks, len(a))]) - ranks[: len(a)].sum()
            agree("mann-whitney p, ties", test["p"], min(1, 2 * min((sums <= 0).mean(), (sums >= 0).mean())))
    for _, family in itertools.groupby(ours["group_comparisons"], lambda test: test["measure"]):
        check_holm(list(family))


def check_items(ours: Json, t: pd.DataFrame) -> None:
    said_yes = t.response == "yes"
    t = t.assign(seen=said_yes, found=(t.signal & t.yes).astype(float).where(t.truth == "signal"))
    t[["rating", "intensity"]] = t[["rating", "intensity"]].where(said_yes, axis=0)
    names = ["seen", "found", "rating", "intensity"]
    means = t.groupby(["form", "item", "participant"])[names].mean().groupby(["form", "item"]).mean()
    for item, name in itertools.product(ours["items"], names):
        agree("item " + name, item[name], means[name].get((item["form"], item["item"])))


def check_forms(ours: Json, t: pd.DataFrame, table: pd.DataFrame) -> None:
    pictures = table[["form", "truth", "item"]].drop_duplicates().sort_values("item")
    t = t.merge(pictures.assign(half=pictures.groupby(["form", "truth"]).cumcount() % 2))

    def by(keys: list[str], rows: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame({key: measures(part, whole=False) for key, part in rows.groupby(keys)}).T

    first = t[t.session == t.groupby(["form", "participant"]).session.transform("min")]
    whole, halves = by(["form", "group", "participant"], first), by(["form", "half", "participant"], first)
    for form in ours["forms"]:
        for norm in form["norms"]:
            values = whole[norm["measure"]][form["form"]][norm["group"]].dropna()
            for rank, value in norm["percentiles"].items():
                agree("percentile", value, np.percentile(values, int(rank)))
        for split in form["split_half"]:
            r = pearson(*(halves[split["measure"]][form["form"]][half] for half in [0, 1]))
            agree("split-half", split.get("reliability"), 2 * r / (1 + r) if r > 0 else None)
    visits = by(["session", "form", "participant"], t)
    for pair in ours["agreement"]:
        before, after = visits[pair["measure"]]["1"][pair["a"]], visits[pair["measure"]]["2"][pair["b"]]
        agree("agreement r", pair.get("r"), pearson(before, after))
        if "r" in pair:
            x = pd.concat([before, after], axis=1).dropna().to_numpy()
            n, rows, columns = len(x), 2 * x.mean(axis=1).var(ddof=1), len(x) * x.mean(axis=0).var(ddof=1)
            error = ((x - x.mean(axis=0) - x.mean(axis=1, keepdims=True) + x.mean()) ** 2).sum() / (n - 1)
            agree("icc", pair["icc"], (rows - error) / (rows + error + 2 * (columns - error) / n))


def check_curve(kind: Json) -> None:
    """A fit stops near its peak, so it is the penalised log likelihood that is compared, to 0.01."""
    level, trials, seen = pd.DataFrame(kind["levels"])[["level", "trials", "seen"]].to_numpy().T
    curve, span = kind["pooled"]["curve"], np.log(level[-1] / level[0])

    def cost(at: list[float]) -> float:
        guess, lapse, rest = np.exp([*at[2:], 0]) / np.exp([*at[2:], 0]).sum()
        p = guess + rest * stats.norm.cdf(np.log(level / level[0]) / span, at[0], np.exp(at[1]))
        prior = stats.norm.logpdf(at[:2], [0.5, -1.5], [2, 1]).sum() + np.log([guess, lapse, rest]) @ [0.5, 0.5, 9]
        return float(-prior - (seen * np.log(p) + (trials - seen) * np.log(1 - p)).sum())

    ends = np.array([curve["guess"] + curve["always_seen"], curve["lapse"] + curve["never_seen"]])
    odds = ends / (1 - ends.sum())
    found = [np.log(curve["threshold"] / level[0]) / span, *np.log([curve["spread"] / span, *odds])]
    agree("psychometric peak (to 0.01)", cost(found), optimize.minimize(cost, [0.5, -1.5, -2, -3]).fun, 0.01)


def analyze(program: str, path: Path, options: str) -> Json:
    command = [program, "analyze", str(path), "--json", *options.split()]
    result: Json = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result


def check_people(ours: Json, t: pd.DataFrame) -> None:
    people = t.groupby("participant")
    assert len(ours["participants"]) == people.ngroups
    for one in ours["participants"]:
        check_scores(one, people.get_group(one["participant"]))


def check_sherman(program: str, path: Path) -> None:
    names = {"participant": "Subj_idx", "truth": "Stimulus", "rating": "Confidence", "rt_s": "RT_dec"}
    ours = analyze(program, path, "--compare Condition" + "".join(f" --column {a}={b}" for a, b in names.items()))
    raw = pd.read_csv(path)
    table = raw.assign(participant=raw.Subj_idx.astype(str), rating=raw.Confidence, rt_ms=raw.RT_dec * 1000)
    table["truth"] = raw.Stimulus.map({0: "noise", 1: "signal"})
    table["response"] = raw.Response.map({0: "no", 1: "yes"})
    t = scored(table.assign(replicate=0, located=np.nan, preprocess=""), "standard")
    check_people(ours, t)
    check_levels(ours, t, "Condition")
    print(f"Sherman's {len(raw)} trials agree.")


def main(program: str) -> None:
    np.seterr(invalid="ignore")
    with tempfile.TemporaryDirectory() as folder:
        for seed, (people, repeats, levels, top, replicates, rule) in enumerate(CASES):
            table, path = random_table(seed, people, repeats, levels, top, replicates), Path(folder, "trials.csv")
            table.to_csv(path, index=False)
            ours, t = (
                analyze(program, path, f"--compare lambda --within preprocess --scoring {rule}"),
                scored(table, rule),
            )
            check_people(ours, t)
            check_groups(ours, t)
            check_levels(ours, t, "lambda")
            check_items(ours, t)
            for kind in ours["psychometric"]:
                if "curve" in kind["pooled"]:
                    check_curve(kind)
            if people < 100:
                check_forms(ours, t, table)
    if "PAREIDO_DATA" in os.environ:
        check_sherman(program, Path(os.environ["PAREIDO_DATA"], "tables", "data_Sherman_2016_JOCN.csv"))
    for name, count in sorted(checked.items()):
        print(f"{name:30} {count:6} values, largest difference {worst[name]:.1e}")


if __name__ == "__main__":
    main(sys.argv[1])
