"""Drive every page with awkward studies. Each must give a result or a sentence, never a fault."""

import gc
import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from lexico_core import open_example, simulate_cohort
from pages.shared.visitor import Visitor
from tests.cohorts import long, regions, wide
from tests.studies import awkward_frame, changed, open_frame, uploaded, with_all

ROOT = Path(__file__).parents[2]
# Outside the project, because Streamlit treats a pages/ folder beside the script as its own.
WRAPPER = f"""
import runpy
import streamlit as st
from pages.shared.frame import page_frame
st.page_link = lambda *arguments, **options: None
with page_frame(st.session_state["page"]):
    runpy.run_path({str(ROOT / "pages")!r} + "/" + st.session_state["page"] + ".py")
"""
LESSONS = ["anatomy", "split", "growing", "overfitting", "instability", "recency"]
VISITS = [
    *(
        ({"page": page}, {})
        for page in ("trees", "data", "waves", "columns", "outcome", "known", "overview", "export")
    ),
    ({"page": "trees"}, {"panel": "person"}),
    ({"page": "trees"}, {"panel": "split", "selected": ("sklearn", "rnnnn")}),
    *(({"page": "evaluate", "section": name}, {}) for name in ("Trade-off", "Stability", "How far back")),
    ({"page": "evaluate", "section": "Comparison", "details": True}, {}),
    *(({"page": "learn", "lesson": name, "learn on study": True}, {}) for name in LESSONS),
]
BASE = simulate_cohort(80).frame.filter(regex="^(person|age|chol|smoker|heart)")
STUDIES = {
    "one class": lambda: open_frame(BASE.assign(heart_disease="no"), "heart_disease"),
    "one row": lambda: open_frame(BASE.head(1)),
    "five rows": lambda: open_frame(BASE.head(5).assign(heart_disease=list("ababa"))),
    "one column": lambda: open_frame(BASE[["age"]].assign(empty=np.nan), "age"),
    "all-missing columns": lambda: open_frame(
        BASE.assign(cholesterol_w4=np.nan, smoker_w1=np.nan, lab=np.nan)
    ),
    "all-missing outcome": lambda: open_frame(BASE.assign(lab=np.nan), "lab"),
    "no waves": lambda: open_frame(BASE[["age", "heart_disease"]]),
    "one wave": lambda: open_frame(BASE, "smoker_w1"),
    "500 categories": lambda: with_everything(
        pd.concat([BASE] * 13).assign(person_id=range(1040), town=[f"t{i % 500}" for i in range(1040)])
    ),
    "an id as the outcome": lambda: open_frame(BASE, "person_id"),
    "text as the outcome": lambda: open_frame(BASE.assign(name=[f"p{i}" for i in range(80)]), "name"),
    "a class of one": lambda: open_frame(BASE.assign(heart_disease=["rare", *BASE["heart_disease"][1:]])),
    "infinity": lambda: open_frame(BASE.assign(age=[np.inf, *BASE["age"][1:]])),
    "extreme numbers": lambda: open_frame(
        BASE.assign(age=BASE["age"] * 1e-40, cholesterol_w4=BASE["cholesterol_w4"] * 1e36)
    ),
    "nothing to split": lambda: open_frame(BASE, min_samples_leaf=1000, test_share=0.0),
    "random sums": lambda: open_frame(
        awkward_frame(), splits="random", criterion="gain_ratio", class_weight="balanced"
    ),
    "changes": lambda: open_frame(awkward_frame(), splits="change", max_features=3, max_leaf_nodes=4),
    "regression": lambda: open_frame(BASE, "cholesterol_w4", ccp_alpha=0.01),
    "sets": lambda: open_frame(regions(300, 0.1)[0], "ill", threshold_gain="auto", beside="penalised"),
    "automatic": lambda: open_frame(awkward_frame(), threshold_gain="auto", beside="zero"),
    "long": lambda: open_example("liver"),
}


NEED_TREES = "trees outcome overview export evaluate learn"
REFUSALS = {
    "one class": (NEED_TREES, "Everyone has the same value of heart_disease"),
    "one row": (f"{NEED_TREES} known", "Choose the outcome"),
    "five rows": ("evaluate", "too few to cross-validate"),
    "one column": (NEED_TREES, "No column is left"),
    "all-missing outcome": (NEED_TREES, "lab is known for 0 people"),
    "no waves": ("learn", "needs two variables"),
    "an id as the outcome": ("learn", "need an outcome with classes"),
    "text as the outcome": (NEED_TREES, "80 different values"),
    "a class of one": ("evaluate", "too few to cross-validate"),
    "long": ("learn", "need an outcome with classes"),
    "regression": ("learn", "need an outcome with classes"),
}


def with_everything(frame):
    workspace = uploaded(frame)[0]
    return workspace, changed(with_all(workspace, "heart_disease"), "mapping", ignored=())


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # AppTest replaces it
    # Components register with the runtime on import, and each AppTest has its own.
    for name in [name for name in sys.modules if name.startswith("pages")]:
        del sys.modules[name]
    (tmp_path / "wrapper.py").write_text(WRAPPER, "utf-8")
    return AppTest.from_file(str(tmp_path / "wrapper.py"), default_timeout=120)


def notes(app, kind):
    return [
        re.sub("<.*?>", "", element.proto.body)
        for element in app.get("html")
        if f'lexico-note {kind}"' in element.proto.body
    ]


def pictures(app):
    return [part for part in app.get("bidi_component") if part.proto.component_name != "keeper"]


def visitor(app):
    return app.session_state["visitor"]


def visit(app, workspace=None, study=None, **state):
    if workspace:
        state["visitor"] = Visitor(workspace, study)
    for key, value in state.items():
        app.session_state[key] = value
    app.query_params.clear()  # as a change of page does
    app.run()
    state.pop("visitor", None)
    if app.get("progress"):
        for job in visitor(app).jobs.values():
            job.future.exception()
        return visit(app, **state)
    if state.get("page") == "trees" and any("still growing" in str(part.proto) for part in pictures(app)):
        visitor(app).workspace.compare(visitor(app).study)
        return visit(app, **state)
    assert not app.exception
    assert not notes(app, "fault"), state
    return app


@pytest.mark.parametrize("name", ["all-missing columns", "regression", "sets", "nothing to split"])
def test_boosting_reaches_every_tab(app, name):
    workspace, study = STUDIES[name]()
    visit(
        app, workspace, changed(study, "plan", boosting=True, n_trees=5, repeats=1, folds=2), page="evaluate"
    )
    for section in ("Comparison", "Trade-off", "Waves by round", "How far back"):
        visit(app, section=section, details=True)
        for button in (button for button in app.button if button.key and button.key.startswith("start-")):
            button.click()
            visit(app, section=section, details=True)
        assert pictures(app), section


@pytest.mark.parametrize("name", STUDIES)
def test_every_page_gives_a_result_or_a_sentence(app, name):
    app.session_state["visitor"], refusals = Visitor(*STUDIES[name]()), {}
    for state, choices in VISITS:
        for field, value in choices.items():
            setattr(visitor(app), field, value)
        problems = notes(visit(app, **state), "problem")
        if problems:
            refusals[state["page"]] = problems[0]
        elif state["page"] not in ("data", "waves", "columns", "known", "export"):
            assert pictures(app), state
    pages, cause = REFUSALS.get(name, ("", ""))
    assert set(refusals) == set(pages.split())
    assert all(cause in refusal for refusal in refusals.values())


@pytest.mark.parametrize("lesson", [*LESSONS, "when", "oblique", "censoring"])
def test_every_lesson_works_at_both_ends_of_its_sliders(app, lesson):
    visit(app, page="learn", lesson=lesson)
    before = [component.proto.json for component in pictures(app)]
    seen = [before]
    for index in range(len(app.select_slider)):
        for end in (0, -1):
            slider = app.select_slider[index]
            visitor(app).lesson_values[slider.label] = parsed(slider.options[end])
            seen.append([component.proto.json for component in pictures(visit(app))])
            assert not notes(app, "problem")
    assert any(shown != before for shown in seen)


def parsed(option):
    number = float(option.split()[-1])
    return int(number) if number.is_integer() and "." not in option else number


def test_a_refused_file_leaves_the_study_and_a_new_one_leaves_nothing_stale(app):
    visit(app, page="data")
    visitor(app).selected = ("lexico", "ry")
    app.file_uploader[0].upload("twice.csv", b"a,a\n1,2\n3,4\n")
    assert "twice.csv was not loaded" in notes(visit(app), "problem")[0]
    assert visitor(app).study.source.example == "ageing"
    app.file_uploader[0].upload("mine.csv", BASE.to_csv(index=False).encode())
    visit(app)
    assert visitor(app).study.source.name == "mine.csv"
    assert (visitor(app).selected, visitor(app).refused) == (("lexico", None), None)


def test_forests_of_a_numeric_outcome_are_compared_swept_and_drawn(app):
    workspace, study = open_frame(BASE, "cholesterol_w4")
    visit(app, workspace, changed(study, "plan", forests=True, n_trees=5, repeats=1), page="evaluate")
    assert "R²" in json.loads(pictures(press(app, "Cross-validate"))[0].proto.json)["content"]
    visit(app, section="Trade-off").button[0].click()
    assert visit(app, section="Trade-off").button[0].label == "Choose for me"
    assert "Tree 1 of 5" in pictures(visit(app, section="One tree of the forest"))[0].proto.json


def test_a_site_and_several_outcomes_are_one_control_each(app):
    visit(app, *open_frame(BASE, "heart_disease"), page="evaluate", section="Validation")
    app.text_input[0].set_value("age > 66")
    assert "Validation on the group with age" in pictures(visit(app, section="Validation"))[0].proto.json
    visit(app, section="Several outcomes").multiselect[0].select("smoker_w4")
    visit(app, section="Several outcomes").button[0].click()
    assert "Mean rank" in pictures(visit(app, section="Several outcomes"))[0].proto.json


def test_replaced_and_refused_uploads_are_freed(app):
    def uploads():
        gc.collect()
        held = (thing for thing in gc.get_objects() if type(thing).__name__ in ("Upload", "Table"))
        return {name for thing in held if str(name := getattr(thing, "name", "")).startswith("secret")}

    for name, content in (("secret 1", BASE.to_csv(index=False).encode()), ("secret 2", b"a,a\n1,2\n3,4\n")):
        visit(app, page="data").file_uploader[0].upload(name, content)
        for page in ("data", "waves", "columns", "outcome", "trees"):
            visit(app, page=page)
    assert uploads() == {"secret 1"}
    visit(app, page="data").file_uploader[0].upload("other.csv", BASE.to_csv(index=False).encode())
    assert (visitor(visit(visit(app))).study.source.name, uploads()) == ("other.csv", set())


@pytest.mark.parametrize("page", ["trees", "export"])
def test_the_fragments_that_streamlit_keeps_do_not_hold_a_visitors_data(app, monkeypatch, page):
    kept, fragment = [], st.fragment

    def keeping(function=None, **options):
        kept.append(function)
        return fragment(function, **options)

    monkeypatch.setattr(st, "fragment", keeping)
    assert visitor(visit(app, *open_example("liver"), page=page)) and any(kept)
    reachable = [value for function in filter(None, kept) for value in function.__globals__.values()]
    assert not {"Visitor", "Workspace", "Comparison", "People"} & {type(v).__name__ for v in reachable}


def test_a_saved_study_waits_for_its_data_and_says_when_that_differs(app):
    saved = open_frame(BASE, "smoker_w3", max_depth=5)[1]
    visit(app, page="data").file_uploader[1].upload("study.json", saved.to_json().encode())
    assert "Upload study.csv" in notes(visit(app), "caution")[0]
    app.file_uploader[0].upload("study.csv", BASE.to_csv(index=False).encode())
    assert visitor(visit(app)).study == saved
    app.file_uploader[0].upload("other.csv", BASE.head(70).to_csv(index=False).encode())
    visit(app).file_uploader[1].upload("study.json", saved.to_json().encode())
    assert "differs from the data" in notes(visit(app), "caution")[0]
    assert visitor(app).study.outcome == saved.outcome


def press(app, label):
    next(button for button in app.button if button.label == label).click()
    return visit(app)


def predictors(app):
    return visitor(app).workspace.cohort(visitor(app).study).predictors


def test_a_found_code_is_listed_and_undone_in_one_click(app):
    workspace, study = open_frame(BASE.assign(age=[-9, -9, *BASE["age"][2:]]), "heart_disease")
    visit(app, page="columns", workspace=workspace, study=study)
    assert notes(app, "plain") == ["“-9” is read as missing in 2 cells of age."]
    assert visitor(press(app, "Keep as a value")).study.mapping.codes_of("age") == ()
    assert visitor(press(app, "Undo")).study == study
    app.text_input[0].set_value("-9 999")
    assert "“999”, which you declared, catches no cell." in notes(visit(app), "caution")


def test_the_waves_are_asked_for_in_words(app):
    visit(app, *uploaded(wide(), "bmi"), page="outcome")
    choice = app.selectbox(key="From which waves?")
    assert (choice.value, choice.options[0]) == ("wave 1 to wave 3", "wave 1 to wave 4, its own wave too")
    choice.select(choice.options[0])
    assert "crp_w4" in predictors(visit(app))
    app.selectbox(key="Predict").select("crp")
    assert "bmi_w4" not in predictors(visit(app))


def test_an_answer_for_the_rest_skips_what_is_strong_or_has_a_hint(app):
    frame = wide().assign(los=lambda f: f["ill"] * 4 + f["pid"] % 7, died=lambda f: f["pid"] % 2)
    visit(app, *uploaded(frame.assign(pulse=frame["pid"] % 31), "ill"), page="trees")
    assert notes(app, "info")[0].startswith("3 columns are waiting to be placed")
    assert notes(visit(app, page="known"), "caution")[0].endswith("Was it known by wave 4?")
    assert {"los", "died", "pulse"} & set(predictors(press(app, "All at the start"))) == {"pulse"}
    assert visitor(press(app, "Yes")).study.mapping.placement("los").wave == "wave 4"
    assert "los" not in predictors(press(press(app, "Undo"), "No, later"))


def test_an_open_layout_is_asked_about_on_data(app):
    frame = long(n_visits=2).rename(columns={"pid": "hasta", "visit": "ziyaret"})
    assert "Is each row another person" in notes(visit(app, *uploaded(frame), page="trees"), "caution")[0]
    assert visitor(press(visit(app, page="data"), "Yes, they are visits")).study.long.ids == ("hasta",)
    assert pictures(visit(app, page="trees"))


def test_every_wave_can_be_removed_once_and_new_ones_go_last(app):
    workspace, study = open_frame(BASE)
    visit(app, page="waves", workspace=workspace, study=study)
    for place, wave in enumerate(study.mapping.waves, 1):
        app.selectbox(key="wave").select(wave)
        assert (
            visitor(press(press(app, "Remove"), "Remove")).study.mapping.waves == study.mapping.waves[place:]
        )
    for _ in range(3):
        press(app, "Add")
    assert visitor(app).study.mapping.waves == ("wave 1", "wave 2", "wave 3")
    for _ in range(7):
        press(app, "Undo")
    assert visitor(app).study == study


def test_a_giveaway_is_excluded_in_one_click(app):
    workspace, study = open_frame(
        BASE.assign(bill=(BASE["heart_disease"] == "yes") * 500 + BASE["age"]), "heart_disease"
    )
    assert (
        "“bill” predicts the outcome almost perfectly"
        in notes(visit(app, page="outcome", workspace=workspace, study=study), "caution")[0]
    )
    next(button for button in app.button if button.label == "Exclude").click()
    assert not notes(visit(app), "caution")
    assert "bill" in dict(visitor(app).study.mapping.ignored)
