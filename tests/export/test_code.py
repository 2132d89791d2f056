"""Run the exported code, and compare it with the model on every row."""

import io
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from lexico_core import Workspace, load_table, open_example
from lexico_core.cohort.cohort import encode
from lexico_core.export.code import predict_code
from lexico_core.export.tables import score_table, to_csv
from tests.cohorts import long, regions
from tests.export.consumers import CONSUMERS, STOPS
from tests.studies import AWKWARD_NAMES, awkward_frame, changed, open_frame, with_all


@pytest.fixture(params=CONSUMERS)
def run(request, tmp_path):
    language, consumer = CONSUMERS[request.param]

    def on_file(fitted, people, separator=","):
        is_frame = isinstance(people, pd.DataFrame)
        (tmp_path / "people.csv").write_bytes(
            people.to_csv(index=False, sep=separator).encode() if is_frame else people
        )
        return consumer(predict_code(fitted, language), tmp_path / "people.csv", separator, request)

    return on_file


def predictions(fitted):
    return [fitted.prediction(leaf) for leaf in fitted.leaves]


def strangers(frame, fitted):
    """New people, and values on and beside each threshold as a float32 and as a double."""
    parts = [frame, awkward_frame(200, 5)]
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


def test_the_code_splits_on_a_set_of_categories_and_names_no_rare_one(run):
    frame = regions(noise=0.1)[0]
    frame.loc[:2, "region"], frame.loc[3:40, "region"] = "Tiny Isle", None
    workspace, study = open_frame(frame, "ill", max_depth=4)
    fitted = workspace.fitter.lexico(study)
    assert run(fitted, frame) == predictions(fitted)
    assert "tiny isle" not in predict_code(fitted, "python").lower()


@pytest.mark.parametrize("model", ["single", "sklearn", "change", "random", "regression", "leaf"])
def test_the_code_predicts_as_the_tree(run, model):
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
    found = run(fitted, people)
    if model == "regression":
        np.testing.assert_allclose(np.array(found, dtype=float), fitted.tree.value[leaves, 0, 0], atol=1e-12)
    else:
        assert found == [fitted.prediction(leaf) for leaf in leaves]


def test_a_deep_tree_and_a_name_that_tries_to_end_its_line(run):
    name = 'x"]) {0} */ -- \u2028; DROP TABLE people; quit()'
    frame = pd.DataFrame({name: np.arange(50) * 0.5, "outcome": ["a'; --", 'b"\\'] * 25})
    workspace, study = open_frame(frame, "outcome", max_depth=50, min_samples_leaf=1, test_share=0.0)
    fitted = workspace.fitter.lexico(study)
    assert fitted.tree.max_depth == 49
    assert run(fitted, workspace.table.frame) == list(frame["outcome"])


def messy_file(seed):
    """Each column is written in one of the ways that people write it. Returns the frame and its separator."""
    rng, n, comma = np.random.default_rng(seed), 240, seed % 2 == 1
    marks = str.maketrans(",.", ".," if comma else ",.")
    writers = [
        lambda x: f"{x:.2f}".translate(marks),
        lambda x: f"{x:.3f}".translate(marks).replace("-", "−"),
        lambda x: f"${(x + 4) * 21_000:,.0f}".translate(marks),
        lambda x: f"{x * 900:,.1f} €".translate(marks),
        lambda x: f"{50 + 12 * x:.0f}%",
        lambda x: f"{x * 1e-5:.2e}".translate(marks),
        lambda x: "refused" if x > 1.5 else ("<0.5" if x < -1 else f"{x + 1.6:.1f}").translate(marks),
        lambda x: "-9" if x > 1.4 else f"{x + 20:.1f}".translate(marks),
        lambda x: "TRUE" if x > 0 else "FALSE",
        lambda x: rng.choice(["Yes", "yes", " YES "] if x > 0 else ["No", "no"]),
        lambda x: "yes" if x > 0 else "no",
        lambda x: "T" if x > 0 else "F",
        lambda x: "+" if x > 0 else "-",
        lambda x: "1" if x > 0 else "0",
        lambda x: ["007", "010", "120"][np.digitize(x, [-0.5, 0.5])],
        lambda x: rng.choice([str.lower, str.upper])(["да", "нет", "été"][np.digitize(x, [-0.5, 0.5])] + "ж"),
        lambda x: ["AA", "Aa", "aa"][np.digitize(x, [-0.5, 0.5])],
        lambda x: f"job {x}" if x > 1.9 else ["clerk", "nurse", "cook"][np.digitize(x, [-0.5, 0.5])],
    ]
    columns, risk = {"mass": [f"{x:.1f}".translate(marks) for x in rng.random(n)]}, np.zeros(n)
    for place in range(seed // 2, len(writers), 4):
        level, gap = rng.normal(size=n), rng.choice(["", "NA", ".", "N/A"])
        columns[f"item {chr(97 + place)}x"] = [
            gap if rng.random() < 0.08 else writers[place](x) for x in level
        ]
        risk += level
    return pd.DataFrame(
        columns | {"ICD coding: stroke": np.where(risk > 0, "ill", "well")}
    ), ";" if comma else ","


@pytest.mark.parametrize("seed", range(8))
def test_on_a_messy_file_the_code_gives_the_apps_predictions(run, seed):
    frame, separator = messy_file(seed)
    workspace = Workspace(load_table(frame.to_csv(index=False, sep=separator).encode()))
    study = changed(
        with_all(workspace, frame.columns[-1]),
        "settings",
        max_depth=7,
        min_samples_leaf=2,
    )
    fitted = workspace.fitter.lexico(study)
    assert {fitted.cohort.features[c].column for c in fitted.tree.uses()[1]} >= set(frame.columns[1:-1])
    assert run(fitted, frame, separator) == predictions(fitted)
    assert list(score_table(workspace, study, workspace.table)["lexico prediction"]) == predictions(fitted)


def test_the_code_reads_our_own_reshaped_table(run):
    frame = long(100, 2).assign(sign=lambda f: np.where(f["ill"] ^ (f["bmi"] > 31), "+", "-ve;=1"))
    workspace, study = open_frame(frame, "ill")
    fitted = workspace.fitter.lexico(study)
    assert run(fitted, to_csv(workspace.people(study).table.frame)) == predictions(fitted)


@pytest.mark.parametrize(
    ("column", "value"), [("bmi", "tall"), ("bmi", "1,5"), ("bmi", "12 kg"), ("smoker", "maybe")]
)
def test_a_value_that_cannot_be_read_stops_the_code(run, column, value):
    frame = pd.DataFrame({"bmi": np.arange(80) / 2 + 15, "smoker": ["yes", "no"] * 40})
    workspace, study = open_frame(frame.assign(ill=(frame["bmi"] > 30) & (frame["smoker"] == "yes")), "ill")
    frame = frame.astype(str)
    frame.loc[70, column] = value
    with pytest.raises(STOPS):
        run(workspace.fitter.lexico(study), frame)


def grown(content):
    workspace = Workspace(load_table(content))
    return workspace.fitter.lexico(with_all(workspace, "ill"))


def ill_above(values, limit):
    return pd.DataFrame({"x": values, "ill": np.where(np.asarray(values) > limit, "ill", "well")})


def test_a_workbooks_percentages_are_read_as_it_stores_or_shows_them(run):
    frame, file = ill_above(np.arange(200) % 100 / 100, 0.57), io.BytesIO()
    with pd.ExcelWriter(file) as writer:
        frame.to_excel(writer, index=False)
        for cell in writer.sheets["Sheet1"]["A"][1:150]:  # the rest have lost their format
            cell.number_format = "0%"
    fitted = grown(file.getvalue())
    assert fitted.question(0).phrase() in ("x is at most 57", "x is at most 57.5")
    assert (
        run(fitted, frame)
        == run(fitted, frame.assign(x=frame["x"].map("{:.0%}".format)))
        == list(frame["ill"])
    )
    with pytest.raises(STOPS):
        run(fitted, frame.assign(x=frame["x"] * 100))


def test_thousands_that_a_loader_took_for_decimals_are_never_read_as_such(run):
    frame = ill_above(np.arange(200) * 7 % 200 * 13 + 300, 1500).assign(mass=["1,5", "2,25"] * 100)
    frame["x"] = [f"{x:,}".replace(",", ".") for x in frame["x"]]
    fitted = grown(frame.to_csv(sep=";", index=False).encode())
    with suppress(*STOPS):
        assert run(fitted, frame, ";") == predictions(fitted)


def test_codes_whose_labels_are_other_numbers_are_read_as_codes(run, tmp_path):
    frame = ill_above(np.arange(200) % 4 + 1.0, 2)
    labels = {"x": {1: "0", 2: "1", 3: "2", 4: "3 or more"}}
    pyreadstat.write_sav(frame, tmp_path / "study.sav", variable_value_labels=labels)
    fitted = grown(tmp_path / "study.sav")
    assert run(fitted, frame) == run(fitted, frame.astype({"x": int})) == list(frame["ill"])
    with pytest.raises(STOPS):
        run(fitted, frame.assign(x=frame["x"].map(labels["x"])))


def test_a_withheld_remark_does_not_let_garbled_numbers_pass(run):
    frame = ill_above(np.arange(200) / 2, 70).astype(str)
    frame.loc[20:21, "x"] = "scale broken", "12 kg"
    fitted = grown(frame.to_csv(index=False).encode())
    assert run(fitted, frame) == predictions(fitted)
    with pytest.raises(STOPS):
        run(fitted, frame.replace("80.5", "80,5"))


@pytest.mark.parametrize("language", ["python", "r", "sql"])
def test_a_split_on_gaps_names_no_rare_category(language):
    jobs = ["astronaut", "zookeeper", "mayor", *["cook", "clerk", None] * 60]
    fitted = grown(
        pd.DataFrame({"job": jobs, "ill": pd.isna(jobs) ^ (np.arange(183) % 10 == 9)})
        .to_csv(index=False)
        .encode()
    )
    assert fitted.question(0).phrase() == "job is missing"
    assert not re.search("astronaut|zookeeper|mayor", predict_code(fitted, language))


def test_the_code_gives_the_risk_at_the_horizon(run):
    workspace, study = open_example("liver")
    found = run(workspace.fitter.lexico(study), to_csv(workspace.people(study).table.frame))
    expected = score_table(workspace, study, workspace.table)["lexico prediction"]
    np.testing.assert_allclose(np.array(found, dtype=float), expected, atol=1e-12)
    assert expected.min() < 0.2 < 0.7 < expected.max() <= 1
