"""Run the exported code, and compare it with the model on every row."""

import csv
import shutil
import sqlite3
import subprocess

import numpy as np
import pandas as pd
import pytest

from lexico_core.data.cohort import encode
from lexico_core.export.code import predict_code
from tests.studies import AWKWARD_NAMES, awkward_frame, changed, open_frame


def run_python(code, frame, folder):
    namespace = {}
    exec(code, namespace)
    frame.to_csv(folder / "people.csv", index=False)
    with open(folder / "people.csv", encoding="utf-8", newline="") as file:
        from_text = [namespace["predict"](row) for row in csv.DictReader(file)]
    assert from_text == [namespace["predict"](row) for _, row in frame.iterrows()]
    return from_text


def run_sql(code, frame, folder):
    with sqlite3.connect(":memory:") as database:
        frame.to_sql("people", database, index=False)
        return [row[-1] for row in database.execute(code)]


def run_r(code, frame, folder):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    frame.to_csv(folder / "people.csv", index=False)
    people = 'read.csv("people.csv", check.names = FALSE, encoding = "UTF-8")'
    driver = f'cat(format(predict({people}), digits = 15), sep = "\\n")'
    (folder / "tree.R").write_text(f"{code}\n{driver}\n", "utf-8")
    return [
        line.strip()
        for line in subprocess.check_output(["Rscript", "tree.R"], cwd=folder, encoding="utf-8").splitlines()
    ]


def strangers(frame, fitted):
    """New people: unseen categories, and values on and beside each threshold as a float32 and as a double."""
    rng = np.random.default_rng(1)
    parts = [frame, awkward_frame(200, 5)]
    for name in AWKWARD_NAMES[1:3]:
        for wave in (1, 2, 3):
            parts[1].loc[rng.random(200) < 0.2, f"{name}_w{wave}"] = "unheard of"
    tree = fitted.tree
    for node in np.flatnonzero((tree.feature >= 0) & np.isfinite(tree.threshold)):
        feature = fitted.cohort.features[tree.feature[node]]
        if feature.coding.kind == "numeric":
            near = np.float32(tree.threshold[node])
            floats = np.array([np.nextafter(near, -np.inf), near, np.nextafter(near, np.inf)], dtype=float)
            values = [
                tree.threshold[node],
                *floats,
                *(floats[:2] * 0.51 + floats[1:] * 0.49),
                *(floats[:2] * 0.49 + floats[1:] * 0.51),
            ]
            person = fitted.cohort.rows[fitted.rows_at(node, fitted.train)[0]]
            parts.append(frame.iloc[[person] * len(values)].assign(**{feature.column: values}))
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(("language", "run"), [("python", run_python), ("sql", run_sql), ("r", run_r)])
@pytest.mark.parametrize("model", ["single", "sklearn", "change", "random", "regression", "leaf"])
def test_the_code_predicts_as_the_tree(language, run, model, tmp_path):
    frame = awkward_frame()
    splits = model if model in ("change", "random") else "single"
    target = f"{AWKWARD_NAMES[0]}_w3" if model == "regression" else "outcome"
    workspace, study = open_frame(
        frame, target, max_depth=7, min_samples_leaf=2, splits=splits, ccp_alpha=float(model == "leaf")
    )
    study = changed(study, "mapping", missing_codes=("-9", "fair"))
    fitted = workspace.compare(study).trees["sklearn" if model == "sklearn" else "lexico"]
    people = strangers(frame, fitted)
    leaves = fitted.tree.apply(encode(people, fitted.cohort.features))
    found = run(predict_code(fitted, language), people, tmp_path)
    if model == "regression":
        np.testing.assert_allclose(np.array(found, dtype=float), fitted.tree.value[leaves, 0, 0], atol=1e-12)
    else:
        assert found == [fitted.prediction(leaf) for leaf in leaves]


@pytest.mark.parametrize(("language", "run"), [("python", run_python), ("sql", run_sql), ("r", run_r)])
def test_a_deep_tree_and_a_name_that_tries_to_end_its_line(language, run, tmp_path):
    name = 'x"]) {0} */ -- \u2028; DROP TABLE people; quit()'
    frame = pd.DataFrame({name: np.arange(50) * 0.5, "outcome": ["a'; --", 'b"\\'] * 25})
    workspace, study = open_frame(frame, "outcome", max_depth=50, min_samples_leaf=1, test_share=0.0)
    fitted = workspace.lexico(study)
    assert fitted.tree.max_depth == 49
    assert run(predict_code(fitted, language), workspace.table.frame, tmp_path) == list(frame["outcome"])
