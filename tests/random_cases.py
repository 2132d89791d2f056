"""Seeded tables with everything that makes a split awkward."""

import numpy as np


def awkward_table(rng, n_rows, n_attributes=3, n_waves=3, n_static=2):
    """Binary, Likert, rounded, continuous, constant and repeated columns, some with gaps."""
    styles = [
        lambda x: x > 0,
        np.rint,
        lambda x: np.rint(x * 4),
        lambda x: x,
        lambda x: np.maximum(x, 0),
        lambda x: x * 1e-12,
        np.zeros_like,
    ]
    columns, groups, risk = [], [], rng.normal(size=n_rows)
    for attribute in range(n_attributes + n_static):
        style, level = styles[rng.integers(len(styles))], rng.normal(size=n_rows)
        risk += level * rng.random()
        group = []
        for _ in range(n_waves if attribute < n_attributes else 1):
            level = level + rng.normal(size=n_rows) * rng.choice([0, 0.3, 1])
            column = style(level).astype(float)
            column[rng.random(n_rows) < rng.choice([0, 0, 0, 0.2, 0.7])] = np.nan
            is_gap = attribute < n_attributes and rng.random() < 0.15
            group.append(-1 if is_gap else len(columns))
            columns += [] if is_gap else [column]
        groups += [group] if attribute < n_attributes else []
    return np.column_stack(columns), risk, groups


def classes_of(risk, n_classes):
    return np.searchsorted(np.quantile(risk, np.arange(1, n_classes) / n_classes), risk)


def some_weights(rng, n_rows):
    return [
        None,
        None,
        rng.integers(0, 4, n_rows).astype(float),
        rng.uniform(0.1, 3, n_rows),
        rng.choice([0, 0.1, 0.7], n_rows),
    ][rng.integers(5)]


def some_limits(rng):
    options = {
        "threshold_gain": [0, 0.0015, 0.02, 0.1, 1],
        "max_depth": [None, None, 3],
        "min_samples_leaf": [1, 1, 4],
        "min_samples_split": [2, 2, 12],
        "min_weight_fraction_leaf": [0, 0, 0, 0.07],
        "min_impurity_decrease": [0, 0, 0, 1e-14, 0.01],
    }
    return {name: values[rng.integers(len(values))] for name, values in options.items()}


def case(seed, n_rows=200, n_classes=2, **shape):
    X, risk, groups = awkward_table(np.random.default_rng(seed), n_rows, **shape)
    return X, classes_of(risk, n_classes), groups
