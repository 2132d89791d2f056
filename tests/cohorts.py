"""Files with the traits of real cohorts, and what the product makes of them by default."""

import numpy as np
import pandas as pd

from tests.studies import changed, open_frame


def wide(n=300, n_waves=4, seed=0, names=("bmi", "crp"), mark="_w{}"):
    """Noise: nothing here predicts `ill`."""
    rng = np.random.default_rng(seed)
    columns = {"pid": np.arange(n) + 1001, "age": rng.integers(50, 85, n), "sex": rng.choice(["F", "M"], n)}
    for name in names:
        level = rng.normal(size=n)
        for wave in range(1, n_waves + 1):
            columns[name + mark.format(wave)] = (27 + 3 * level + 2 * rng.normal(size=n)).round(1)
    return pd.DataFrame(columns | {"ill": rng.integers(0, 2, n)})


def long(n=300, n_visits=4, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.MultiIndex.from_product(
        [np.arange(n) + 1001, range(1, n_visits + 1)], names=["pid", "visit"]
    ).to_frame(index=False)
    return frame.assign(
        sex=np.repeat(rng.choice(["F", "M"], n), n_visits),
        school=np.repeat(rng.integers(8, 19, n), n_visits),
        bmi=(27 + np.repeat(3 * rng.normal(size=n), n_visits) + 2 * rng.normal(size=len(frame))).round(1),
        crp=rng.gamma(2, 1.5, len(frame)).round(1) + 0.1,
        ill=np.repeat(rng.integers(0, 2, n), n_visits),
    )


def each_person(frame, values):
    """One value for each person of a long frame, on every one of their rows."""
    return np.asarray(values)[pd.factorize(frame["pid"])[0]]


def cohort_of(frame, target, **outcome):
    workspace, study = open_frame(frame, target)
    return workspace.cohort(changed(study, "outcome", **outcome))


def predictors(frame, target, **outcome):
    return set(cohort_of(frame, target, **outcome).predictors)


def result(workspace, study):
    """Everything that a reader would quote."""
    comparison = workspace.compare(study)
    return [
        (
            [fitted.rule(node) for node in range(fitted.tree.node_count)],
            fitted.tree.n_node_samples.tolist(),
            repr(fitted.scores),
        )
        for fitted in comparison.trees.values()
    ]


def regions(n=800, noise=0.0):
    """An outcome that depends on 9 of 20 categories, and those 9."""
    rng = np.random.default_rng(0)
    names = np.array([f"area {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"])
    high, region = sorted(rng.choice(names, 9, replace=False).tolist()), rng.choice(names, n)
    ill = np.where(np.isin(region, high) ^ (rng.random(n) < noise), "yes", "no")
    return pd.DataFrame({"region": region, "age": rng.uniform(40, 80, n).round(2), "ill": ill}), high
