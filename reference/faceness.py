"""Measures `score` against what people saw, with SciPy. Exits with 1 if `score --against` gives other figures.

python reference/faceness.py PAREIDO RATED    # RATED holds objects/, objects.csv, fractals/ and fractals.csv
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from scipy.stats import mannwhitneyu, spearmanr


def score(program: str, *arguments: object) -> dict[str, Any]:
    command = [program, "score", *map(str, arguments), "--json"]
    result: dict[str, Any] = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return result


def predictions(result: dict[str, Any]) -> pd.Series:
    return pd.Series({Path(image["file"]).stem: image["faceness"] for image in result["images"]})


def auc(higher: pd.Series, lower: pd.Series) -> float:
    return float(mannwhitneyu(higher, lower).statistic / len(higher) / len(lower))


def symmetry(path: Path) -> float:
    """The plainest baseline: how well a picture's left half matches its right."""
    grey = np.asarray(Image.open(path).convert("L").resize((64, 64)), dtype=float)
    return float(np.corrcoef(grey.ravel(), grey[:, ::-1].ravel())[0, 1])


def report(name: str, scores: pd.Series, pictures: pd.DataFrame) -> None:
    real, illusory, objects = (scores[pictures.kind == kind] for kind in ("face", "pareidolia", "object"))
    both = pd.concat([illusory, objects])
    rho = spearmanr(both, pictures.rating[both.index]).statistic
    print(f"{name}: illusory AUC {auc(illusory, objects):.3f}, Spearman {rho:.3f}, real AUC {auc(real, objects):.3f}")


def objects_agree(program: str, rated: Path) -> bool:
    trials = pd.read_csv(rated / "objects.csv")
    pictures = trials.groupby("item").agg(kind=("kind", "first"), rating=("rating", "mean"))
    result = score(program, rated / "objects", "--against", rated / "objects.csv")
    scores = predictions(result)[pictures.index]
    report("score", scores, pictures)
    baseline = pd.Series({path.stem: symmetry(path) for path in (rated / "objects").iterdir()})
    report("symmetry", baseline[pictures.index], pictures)
    print("Share above 0.5:", (scores > 0.5).groupby(pictures.kind).mean().to_dict())

    by_rater = trials.pivot_table(index="item", columns="participant", values="rating")
    with_others = [spearmanr(by_rater[one], by_rater.drop(columns=one).mean(axis=1).round(9))[0] for one in by_rater]
    expected = [spearmanr(scores, pictures.rating.round(9)).statistic, np.mean(with_others)]
    (ours,) = result["against"]["agreement"]
    return bool(np.allclose([ours["spearman"], ours["between_raters"]], expected, rtol=0, atol=1e-9))


def report_fractals(program: str, rated: Path) -> None:
    fractals = pd.read_csv(rated / "fractals.csv", index_col="item")
    scores = predictions(score(program, rated / "fractals"))[fractals.index]
    found = spearmanr(scores, fractals.named_a_face / fractals.viewers)
    print(f"fractals: Spearman {found.statistic:.3f}, p {found.pvalue:.3f}")


def main() -> None:
    program, rated = sys.argv[1], Path(sys.argv[2])
    report_fractals(program, rated)
    if not objects_agree(program, rated):
        sys.exit("`score --against` differs from SciPy")


if __name__ == "__main__":
    main()
