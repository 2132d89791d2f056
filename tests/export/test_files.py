import csv
import io
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexico_core import InputError, Study, load_table, open_example, open_study
from lexico_core.analysis.evaluation import evaluate
from lexico_core.export import pictures
from lexico_core.export.dot import dot
from lexico_core.export.report import report
from lexico_core.export.summary import script
from lexico_core.export.tables import rule_table, score_table, to_csv
from lexico_core.present.notes import why_ignored
from lexico_core.reasons import Why
from lexico_core.study import VERSION
from tests.studies import AWKWARD_NAMES, awkward_frame, open_frame

SAVED_STUDIES = Path(__file__).with_name("saved_studies")


@pytest.fixture(scope="module")
def opened():
    workspace, study = open_frame(awkward_frame(), max_depth=4, threshold_gain=0.05)
    return workspace, study, workspace.compare(study)


def words_in(svg):
    return "\n".join(ElementTree.fromstring(svg).itertext())


def test_the_svg_has_every_node_and_keeps_names_as_text(opened):
    comparison = opened[2]
    picture = ElementTree.fromstring(pictures.svg(comparison))
    for key, fitted in comparison.trees.items():
        assert len(picture.findall(f".//*[@data-tree='{key}']//*[@data-node]")) == fitted.tree.node_count
    assert all(name in words_in(pictures.svg(comparison)) for name in AWKWARD_NAMES)
    assert {element.tag.split("}")[1] for element in picture.iter()} <= {
        "svg",
        "g",
        "rect",
        "path",
        "text",
        "title",
    }


def test_png_and_pdf(opened):
    assert pictures.png(opened[2], ["lexico"]).startswith(b"\x89PNG")
    assert pictures.pdf(opened[2]).startswith(b"%PDF")


def test_graphviz_shows_names_as_typed(opened):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    shown = words_in(dot(opened[2]).pipe("svg"))
    for fitted in opened[2].trees.values():
        assert all(fitted.question(node).phrase() in shown for node in np.flatnonzero(fitted.tree.is_split))
    assert "<u>ill</u>" in shown


def test_the_rules_cover_everyone_once(opened):
    rules = rule_table(replace(opened[2].lexico, smallest_count=1))
    assert rules["training: people"].sum() + rules["held out: people"].sum() == 400
    assert set(pd.read_csv(io.BytesIO(to_csv(rules)))["prediction"]) == {"<u>ill</u>", "'@well"}
    assert to_csv(pd.DataFrame({"id": [22.0, None], "x": [1e300, 1]})).split()[1:] == [
        b"22,1e+300",
        b'"",1.0',
    ]


@pytest.mark.parametrize("separator", ",;\t")
def test_no_cell_starts_a_formula_whatever_a_spreadsheet_splits_on(separator):
    words = ["=1+1", " +x", "x;=1+1", "x,@a", "x\t-a", 'x;"=1', "x\n=1", "-3"]
    written = to_csv(pd.DataFrame({"n": 1, "a;=b": words, "=c": words})).decode("utf-8-sig")
    cells = [cell.strip() for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} <= {"-3"}


def test_a_new_file_needs_only_the_used_columns(opened):
    workspace, study, comparison = opened
    trees = comparison.trees.values()
    used = sorted(
        {comparison.cohort.features[column].column for fitted in trees for column in fitted.tree.uses()[1]}
    )
    new = awkward_frame()[["id", *used]].iloc[::-1].rename(columns=str.upper)
    scored = score_table(workspace, study, load_table(new.to_csv(index=False, sep=";").encode()))
    assert list(scored["id"]) == list(new["ID"])
    for fitted in trees:
        assert list(scored[f"{fitted.key} prediction"]) == [
            fitted.prediction(leaf) for leaf in fitted.leaves[::-1]
        ]
    with pytest.raises(InputError) as refusal:
        score_table(workspace, study, load_table(new.iloc[:, :-1].to_csv(index=False).encode()))
    assert used[-1] in str(refusal.value)


@pytest.mark.parametrize("key", ["wages", "liver"])
def test_a_long_file_scores_alike_for_one_person_or_all(key):
    workspace, study = open_example(key)
    frame = workspace.table.frame
    everyone = score_table(workspace, study, workspace.table)
    ours = workspace.fitter.lexico(study)
    assert list(everyone["lexico prediction"][ours.cohort.rows]) == pytest.approx(
        list(ours.cohort.outcome.decisions(ours.values[ours.leaves]))
    )
    for place in range(0, 60, 4):
        alone = frame[frame[study.long.ids[0]] == everyone.iloc[place, 0]]
        scored = score_table(workspace, study, load_table(alone.to_csv(index=False).encode()))
        assert scored.iloc[0].tolist() == everyone.iloc[place].tolist()


def test_the_report_stands_alone_and_holds_no_rows():
    frame = awkward_frame()
    frame["id"] += 987_654_000
    workspace, study = open_frame(frame, threshold_gain=0.05)
    comparison = workspace.compare(study)
    evaluation = evaluate(comparison.cohort, study.settings, study.plan)
    page = report(study, comparison, evaluation)
    assert all(
        part in page
        for part in ("Nadeau", "threshold_gain", "scikit-learn 1.", "data-verdict", "&lt;b&gt;bold")
    )
    assert not any(part in page for part in ("987654", "<script", "<img", "<u>", "<b>bold", "src="))
    assert page.count("href=") == page.count('href="data:')
    assert not any(repr(value)[:10] in page for value in frame[f"{AWKWARD_NAMES[3]}_w3"] if abs(value) < 9)


def test_a_study_file_and_its_script_give_the_same_numbers(opened, tmp_path):
    _, study, comparison = opened
    (tmp_path / "study.json").write_text(study.to_json(), "utf-8")
    (tmp_path / "study.csv").write_bytes(awkward_frame().to_csv(index=False).encode())
    (tmp_path / "repeat.py").write_text(script(study), "utf-8")
    assert Study.from_json(study.to_json().encode("utf-8-sig")) == study
    printed = subprocess.check_output(
        [sys.executable, "-X", "utf8", "repeat.py"], cwd=tmp_path, encoding="utf-8"
    )
    assert printed.startswith(comparison.summary)
    assert str(comparison.lexico.scores) in printed
    assert evaluate(comparison.cohort, study.settings, study.plan).verdict in printed
    awkward_frame(seed=1).to_csv(tmp_path / "study.csv", index=False)
    workspace, restored = open_study(tmp_path / "study.json")
    assert not workspace.has_data_of(restored)


@pytest.mark.parametrize("path", sorted(SAVED_STUDIES.glob("*.json")), ids=lambda path: path.name)
def test_a_study_saved_by_an_earlier_version_opens_whole(path):
    workspace, study = open_study(path)

    def assert_kept(saved, now):
        if isinstance(saved, dict):
            for key, value in saved.items():
                assert_kept(value, now[key])
        elif isinstance(saved, list):
            assert len(saved) == len(now)
            for pair in zip(saved, now, strict=True):
                assert_kept(*pair)
        else:
            assert saved == now

    saved = json.loads(path.read_text("utf-8"))
    if saved["version"] == 1:  # its sentences have become codes
        assert dict(saved["study"]["mapping"].pop("ignored")) == why_ignored(study.mapping)
    if saved["version"] < 5:  # its timings have become placements, and its proposals the question
        saved["study"]["mapping"].pop("timings", None)
        saved["study"]["outcome"].pop("proposed_ahead", None)
        assert tuple(saved["study"]["outcome"].pop("same_answer", ())) == study.question.same_answer
    assert_kept(saved["study"], json.loads(study.to_json())["study"])
    assert workspace.has_data_of(study)
    assert workspace.compare(study).lexico.tree.node_count > 1


@pytest.mark.parametrize(
    ("sentence", "why"),
    [
        ("an id", Why("id")),
        ("your choice", Why("chosen")),
        ("the same for everyone", Why("constant")),
        ("was in wave {1}, which you removed", Why("removed_wave", "wave {1}")),
        ("numbers mixed with text such as “<5”; declare that as a missing code", Why("text_among_numbers")),
        ("gives the outcome away", Why("chosen", "gives the outcome away")),
    ],
)
def test_the_sentences_of_version_1_become_codes(sentence, why):
    saved = json.loads((SAVED_STUDIES / "version-1.json").read_text("utf-8"))
    saved["study"]["mapping"]["ignored"] = [["x", sentence]]
    study = Study.from_json(json.dumps(saved))
    assert study.mapping.ignored == Study.from_json(study.to_json()).mapping.ignored == (("x", why),)
    assert sentence.startswith(why_ignored(study.mapping)["x"][:5])


def test_a_newer_or_foreign_file_is_named():
    saved = open_example("liver")[1].to_json()
    with pytest.raises(InputError, match="newer"):
        Study.from_json(saved.replace(f'"version": {VERSION}', f'"version": {VERSION + 1}'))
    with pytest.raises(InputError, match="max_depth"):
        Study.from_json(saved.replace('"max_depth": 3', '"max_depth": 0'))
    with pytest.raises(InputError, match="not a study file"):
        Study.from_json(b"\x80\x04pickle")


@pytest.fixture(scope="module")
def liver():
    return open_example("liver")


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_a_damaged_study_gives_trees_or_a_message(liver, data):
    workspace, study = liver
    document = json.loads(
        replace(study, mapping=replace(study.mapping, attributes=study.mapping.attributes[:2])).to_json()
    )
    holder, key = data.draw(st.sampled_from(list(places_in(document))))
    holder[key] = data.draw(
        st.sampled_from(
            [None, "", "day", "age", "change", 0, -1, 2, 10**30, 1e300, 0.5, True, [], ["day"], [None], {}]
        )
    )
    try:
        comparison = workspace.compare(Study.from_json(json.dumps(document)))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert comparison.summary.startswith("The trees")
