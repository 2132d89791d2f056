"""The split rule written the slow, obvious way. It shares no code with the engine."""

from dataclasses import dataclass

import numpy as np

EQUAL = 1e-10


@dataclass
class Cut:
    column: int
    threshold: float
    missing_left: bool
    left: np.ndarray
    gain: float
    score: float = 0.0
    error: float = 0.0


def impurity(y, weights, criterion):
    if criterion == "poisson":
        events, expected = y[:, 0], y[:, 1] * (weights @ y[:, 0]) / (weights @ y[:, 1])
        return -np.sum((weights * np.log2(expected))[events > 0]) / weights.sum()
    if criterion == "squared_error":
        y = y - y[0]
        return np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    shares = np.bincount(y, weights) / weights.sum()
    shares = shares[shares > 0]
    return 1 - np.sum(shares**2) if criterion == "gini" else -np.sum(shares * np.log2(shares))


def all_cuts(column, x, y, weights, criterion, min_leaf=1, min_weight=0.0):
    """Every allowed cut, from the lowest up; missing values go right first."""
    missing = np.isnan(x)
    values = np.unique(x[~missing]).astype(np.float64)
    sides = [False, True] if missing.any() else [False]
    options = [(threshold, side) for threshold in (values[:-1] + values[1:]) / 2 for side in sides]
    whole = impurity(y, weights, criterion)
    for threshold, missing_left in [*options, (np.inf, False)]:
        left = np.where(missing, missing_left, x.astype(np.float64) <= threshold)
        if any(side.sum() < min_leaf or weights[side].sum() < min_weight - EQUAL for side in (left, ~left)):
            continue
        if criterion == "poisson" and not (y[left, 0].any() and y[~left, 0].any()):
            continue
        gain = whole - sum(
            weights[side].sum() / weights.sum() * impurity(y[side], weights[side], criterion)
            for side in (left, ~left)
        )
        gain /= whole if criterion == "squared_error" else 1
        follows_larger = left.sum() > (~left).sum()
        yield Cut(
            column, threshold, missing_left if missing.any() else follows_larger, left, gain * (gain > EQUAL)
        )


def best_cuts(X, y, weights, criterion, min_leaf=1, min_weight=0.0):
    best = []
    for column in range(X.shape[1]):
        cuts = list(all_cuts(column, X[:, column], y, weights, criterion, min_leaf, min_weight))
        if cuts:
            top = max(cut.gain for cut in cuts)
            best.append(next(cut for cut in cuts if cut.gain >= top - EQUAL))
    for cut in best:
        cut.score = cut.gain
        if criterion == "gain_ratio":
            cut.score /= impurity(cut.left.astype(int), weights, "entropy")
    return best


def pick(cuts, waves, threshold_gain, criterion="entropy", min_gain=0.0):
    gains = [cut.gain for cut in cuts if cut.gain > 0]
    if criterion == "gain_ratio" and gains:
        cuts = [cut for cut in cuts if cut.gain >= np.mean(gains) - EQUAL]
    if min_gain > 0:
        cuts = [cut for cut in cuts if cut.gain > 0 and cut.gain >= min_gain - EQUAL]
    if not cuts:
        return None
    top = max(cut.score for cut in cuts)
    for cut in cuts:
        if waves[cut.column] < 0 and cut.score >= top - EQUAL:
            return cut
    band = [
        cut
        for cut in cuts
        if waves[cut.column] >= 0 and cut.score >= top - threshold_gain - cut.error - EQUAL
    ]
    band = [cut for cut in band if cut.gain > 0 or top == 0]
    latest = max(waves[cut.column] for cut in band)
    band = [cut for cut in band if waves[cut.column] == latest]
    return next(cut for cut in band if cut.score >= max(other.score for other in band) - EQUAL)


def losses(y, weights, criterion):
    """Each person's loss when all of these people get one prediction."""
    if criterion == "poisson":
        expected = y[:, 1] * (weights @ y[:, 0]) / (weights @ y[:, 1])
        return (expected - y[:, 0] * np.log(expected)) / np.log(2)
    if criterion == "squared_error":
        return (y - np.average(y, weights=weights)) ** 2
    shares = np.bincount(y, weights) / weights.sum()
    return (
        ((np.eye(len(shares))[y] - shares) ** 2).sum(axis=1) if criterion == "gini" else -np.log2(shares[y])
    )


def set_errors(cuts, top, y, weights, criterion, are_repeats):
    def gained(cut):
        own = losses(y, weights, criterion)
        for side in (cut.left, ~cut.left):
            own[side] -= losses(y[side], weights[side], criterion)
        if criterion == "gain_ratio":
            return own / impurity(cut.left.astype(int), weights, "entropy")
        return own / impurity(y, weights, criterion) if criterion == "squared_error" else own

    for cut in cuts:
        gaps = gained(top) - gained(cut)
        if are_repeats:
            cut.error = np.repeat(gaps, weights.astype(int)).std() / np.sqrt(weights.sum())
        else:
            cut.error = np.linalg.norm(weights * (gaps - np.average(gaps, weights=weights))) / weights.sum()


def pick_penalised(cuts, waves, since, gamma, min_gain):
    cuts = sorted((c for c in cuts if not 0 <= waves[c.column] < since), key=lambda cut: waves[cut.column])
    cuts = [cut for cut in cuts if cut.gain > 0 and cut.gain >= min_gain - EQUAL]
    scores = [cut.gain * np.exp(-gamma * max(0, waves[cut.column] - since)) for cut in cuts]
    return next((cut for cut, score in zip(cuts, scores, strict=True) if score >= max(scores) - EQUAL), None)


def waves_of(groups, n_columns):
    wave = {column: position for group in groups or [] for position, column in enumerate(group)}
    return [wave.get(column, -1) for column in range(n_columns)]


def rows_by_node(tree, X, rows=None):
    """The rows that reach each node, found without the engine."""
    reach = {0: np.arange(len(X)) if rows is None else rows}
    for node in range(tree.node_count):
        if tree.children_left[node] >= 0:
            x = X[reach[node], tree.feature[node]].astype(np.float32).astype(np.float64)
            left = np.where(np.isnan(x), bool(tree.missing_go_to_left[node]), x <= tree.threshold[node])
            reach[tree.children_left[node]] = reach[node][left]
            reach[tree.children_right[node]] = reach[node][~left]
    return reach


def assert_follows_rule(model, X, y, weights=None, candidates=None):
    """Hold every node of a fitted tree against the rule. `candidates(node)` gives a node's drawn columns."""
    X = np.asarray(X, dtype=np.float32)
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    tree, criterion = model.tree_, model.criterion
    waves = waves_of(model.features_group, X.shape[1])
    for node, rows in rows_by_node(tree, X, np.flatnonzero(weights)).items():
        outcome, weight = y[rows], weights[rows]
        node_impurity = impurity(outcome, weight, criterion)
        assert tree.n_node_samples[node] == len(rows)
        np.testing.assert_allclose(tree.weighted_n_node_samples[node], weight.sum())
        np.testing.assert_allclose(tree.impurity[node], node_impurity, atol=1e-12)
        if criterion == "poisson":
            np.testing.assert_allclose(
                tree.value[node, 0, 0], (weight @ outcome[:, 0]) / (weight @ outcome[:, 1])
            )
        elif criterion == "squared_error":
            np.testing.assert_allclose(
                tree.value[node, 0, 0], np.average(outcome, weights=weight), atol=1e-12
            )
        else:
            shares = np.bincount(outcome, weight, y.max() + 1)[model.classes_] / weight.sum()
            np.testing.assert_allclose(tree.value[node, 0], shares, atol=1e-12)

        expected = None
        if (
            (node_impurity > 1e-13 if criterion == "poisson" else len(set(outcome)) > 1)
            and len(rows) >= model.min_samples_split
            and tree.depths[node] < (model.max_depth or np.inf)
        ):
            min_weight = model.min_weight_fraction_leaf * weights.sum()
            cuts = best_cuts(X[rows], outcome, weight, criterion, model.min_samples_leaf, min_weight)
            if candidates is not None:
                cuts = [cut for column in candidates(node) for cut in cuts if cut.column == column]
            worth = weight.sum() / weights.sum() * (node_impurity if criterion == "squared_error" else 1)
            min_gain = model.min_impurity_decrease / worth
            if hasattr(model, "gamma"):
                since = max([0, *(waves[tree.feature[above]] for above in tree.path_to(node)[:-1])])
                expected = pick_penalised(cuts, waves, since, model.gamma, min_gain)
            elif model.threshold_gain != "auto":
                expected = pick(cuts, waves, model.threshold_gain, criterion, min_gain)
            elif top := pick(cuts, waves, 0, criterion, min_gain):
                set_errors(cuts, top, outcome, weight, criterion, (weights % 1 == 0).all())
                expected = pick(cuts, waves, 0, criterion, min_gain)
        if expected is None:
            assert tree.children_left[node] == -1, f"node {node} should be a leaf"
        else:
            found = tree.feature[node], tree.threshold[node], bool(tree.missing_go_to_left[node])
            assert found == (expected.column, expected.threshold, expected.missing_left), f"node {node}"
