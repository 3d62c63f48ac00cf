"""`fit`, from the CSV file to a calibrated model: one fit on everyone and the rest on inner folds.

Both methods take ten fits to calibrate, and the default fifteen more to tune. The peers make as many.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from harness import Case, Job, Side, pareido
from numpy.typing import NDArray

KEPT = 20


def write_cohort(people: int, items: int, scratch: Path) -> None:
    rng = np.random.default_rng(1)
    truths = np.where(np.arange(items) % 2, "signal", "noise")
    difficulty = rng.normal(-1.3, 0.8, items)
    with (scratch / "cohort.csv").open("w") as file:
        file.write("participant,group,item,truth,response\n")
        for person in range(people):
            group = "B" if person % 3 else "A"
            wrong = rng.random(items) < 1 / (1 + np.exp(-difficulty - 0.7 * rng.normal(group == "A")))
            answers = zip(truths.tolist(), np.where(wrong != (truths == "signal"), "yes", "no").tolist(), strict=True)
            file.writelines(f"P{person},{group},i{item},{truth},{said}\n" for item, (truth, said) in enumerate(answers))


def ours(method: str, scratch: Path) -> Job:
    options = ["--positive", "A", "--max-items", KEPT, "--method", method, "--force"]
    return lambda: pareido("fit", scratch / "cohort.csv", *options, "-o", scratch / "model.json")


def with_pandas(fit: Callable[[NDArray[np.float32], NDArray[np.bool_]], object], splits: int, scratch: Path) -> Job:
    import pandas as pd

    def job() -> None:
        table = pd.read_csv(scratch / "cohort.csv", dtype="category")
        answers = table.assign(yes=table.response == "yes").pivot(index="participant", columns="item", values="yes")
        positive = (table.groupby("participant", observed=True).group.first() == "A").to_numpy()
        matrix, people = answers.to_numpy(np.float32), np.arange(len(answers))
        for kept in [
            people >= 0,
            *(people // spacing % 5 != fold for spacing in range(1, splits + 1) for fold in range(5)),
        ]:
            fit(matrix[kept], positive[kept])

    return job


def shrunk_discriminant(answers: NDArray[np.float32], positive: NDArray[np.bool_]) -> object:
    """The nearest thing in scikit-learn to the default method; it does less."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.feature_selection import SelectKBest

    kept = SelectKBest(k=KEPT).fit_transform(answers, positive)
    return LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(kept, positive)


def contrastive_embedding(answers: NDArray[np.float32], positive: NDArray[np.bool_]) -> object:
    """300 proximal gradient steps on the one-way loss, over the same pairs as Pareido's."""
    import torch

    counts, labels = torch.from_numpy(answers - answers.mean(0)), torch.tensor(positive)
    first = torch.arange(len(counts)).repeat_interleave(128)
    second = first + torch.arange(1, 129).repeat(len(counts))
    first, second = first[second < len(counts)], second[second < len(counts)]
    alike, weights = labels[first] == labels[second], 0.01 * torch.randn(counts.shape[1], 2)
    for _ in range(300):
        places = counts @ weights.requires_grad_()
        distances = ((places.index_select(0, first) - places.index_select(0, second)).square().sum(1) + 1e-12).sqrt()
        (gradient,) = torch.autograd.grad(
            torch.where(alike, distances, (1 - distances).relu()).square().mean(), weights
        )
        weights = weights.detach() - 0.1 * gradient
        norms = weights.norm(dim=1, keepdim=True)
        weights *= (1 - norms.topk(KEPT + 1, dim=0).values[-1] / norms).relu()
    return weights


def case(name: str, method: str, people: int, items: int) -> Case:
    peer, fit = ("PyTorch", contrastive_embedding) if method == "paper" else ("scikit-learn", shrunk_discriminant)
    return Case(
        name,
        f"`fit --method {method}`, {people:,} people by {items:,} items",
        Side("Pareido", partial(ours, method)),
        [Side(f"pandas and {peer}", partial(with_pandas, fit, 2 if method == "paper" else 5))],
        partial(write_cohort, people, items),
    )


CASES = [
    case("fit-small", "shrunk", 127, 80),
    case("fit-large", "shrunk", 5000, 1000),
    case("fit-paper", "paper", 127, 80),
]
