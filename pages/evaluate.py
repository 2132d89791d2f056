"""Is the lexicographic tree better, and what does recency cost?"""

from dataclasses import replace

import streamlit as st

from lexico_core import text
from lexico_core.analysis.explanation import explain
from lexico_core.analysis.sweep import THRESHOLDS
from lexico_core.engine.growing import AUTOMATIC, Band
from lexico_core.export.downloads import with_downloads
from lexico_core.fitter import as_tuned
from lexico_core.models import AUTOMATIC_BAND, LEXICO, PENALISED
from lexico_core.models.families import BOOSTING, FAMILIES, FORESTS, TREES, family_of, with_family
from lexico_core.present.evaluation import (
    boosting_figures,
    evaluation_figures,
    history_figures,
    pruning_figure,
    stability_figures,
    trade_off,
    verdict_figure,
)
from lexico_core.present.trees import Emphasis
from pages.shared import session
from pages.shared.design import column_choice
from pages.shared.evidence import evaluation_job, history_job, pruning_job, stability_job, sweep_job
from pages.shared.inspector import inspector, select, side_panel
from pages.shared.scene import PANEL_WIDTH, room_for_trees
from pages.shared.tree_view import tree_view
from pages.shared.validating import outcomes_tab, validation_tab
from pages.shared.widgets import action, control, link, note, page_path, picture

THIRD_TAB = {TREES: "Stability", FORESTS: "One tree of the forest", BOOSTING: "Waves by round"}

study, cohort = session.study(), session.cohort()
plan, settings = study.plan, study.settings
family = family_of(plan)
is_ensemble = family.is_ensemble


def adopt(threshold: Band, depth: int) -> None:
    """Settings that were picked for their score are tuned, so from now on they are scored by nesting."""
    chosen = replace(
        settings, threshold_gain=threshold, max_depth=settings.max_depth if is_ensemble else depth
    )
    session.change(settings=chosen, plan=replace(plan, tuned=True))


def take_to_trees(pick: str) -> None:
    rule, depth = pick.split(",")
    if rule == PENALISED.key:
        session.change(settings=replace(settings, beside="penalised"))
    else:
        adopt(AUTOMATIC if rule == AUTOMATIC_BAND.key else float(rule), int(depth))
    session.visitor().leave_for = "trees"


def take_size(n_leaves: str) -> None:
    size = int(n_leaves)
    session.change(settings=replace(settings, max_leaf_nodes=size), plan=replace(plan, picked_size=size))
    session.visitor().leave_for = "trees"


def choose_for_me(threshold: Band, depth: int) -> None:
    adopt(threshold, depth)
    st.session_state["section"] = "Comparison"
    session.tell(
        f"Chosen: threshold_gain {text.band(threshold)}"
        + ("" if is_ensemble else f" at depth {depth}")
        + ", the most recent "
        "within one standard error of the best. The scores below repeat that choice inside every fold."
    )


if page := session.visitor().leave_for:
    session.visitor().leave_for = None
    st.switch_page(page_path(page))

st.title("Evaluate")
families = {
    f.label: f for f in FAMILIES if f is not BOOSTING or f is family or cohort.outcome.estimators.boosting
}
with st.container(horizontal=True, vertical_alignment="bottom"):
    control(
        st.segmented_control,
        "Compare",
        family.label,
        lambda label: session.change(plan=with_family(plan, families[label])),
        list(families),
        required=True,
    )
    if is_ensemble:
        control(
            st.number_input,
            "Rounds" if family is BOOSTING else "Trees in a forest",
            plan.n_trees,
            session.setter("plan", "n_trees"),
            1,
            1000,
            width=150,
        )
    control(
        st.toggle,
        "Tune inside each fold",
        plan.tuned,
        session.setter("plan", "tuned"),
        help="Nested cross-validation. Use it whenever you chose the threshold or the depth by looking at "
        "scores.",
    )
    with st.popover("More settings", icon=":material/tune:"):
        control(st.number_input, "Folds", plan.folds, session.setter("plan", "folds"), 2, 20)
        control(st.number_input, "Repeats", plan.repeats, session.setter("plan", "repeats"), 1, 20)
        control(
            st.number_input,
            "Margin",
            plan.margin,
            session.setter("plan", "margin"),
            0.001,
            1.0,
            step=0.005,
            format="%.4g",
            help="The largest loss in the main score that you would accept.",
        )
        column_choice("Scores by subgroup", "subgroup", cohort.predictors, "A number is cut at its median.")
        control(
            st.toggle,
            "Undersample inside each fold",
            plan.undersample,
            session.setter("plan", "undersample"),
            disabled=not cohort.classes,
            help="The trees train on as many people of each class as the rarest has.",
        )
note(
    f"{cohort.question} "
    + (
        "Each fold chooses its own settings."
        if plan.tuned
        else f"Settings: {settings.band_in_words}, {family.size.format(settings.max_depth)}."
    ),
    "quiet",
)

if study.edits:
    note("These scores are of the rule alone. Edits by hand cannot be repeated inside each fold.", "caution")

names = ["Comparison", "Trade-off", THIRD_TAB[family]]
names += ["How far back", "Validation", "Several outcomes"]
if st.session_state.get("section") not in names and session.visitor().tab in names:
    st.session_state["section"] = session.visitor().tab
tabs = comparing, trading, third, back, validating, several = st.tabs(names, key="section", on_change="rerun")
session.visitor().tab = next((name for name, tab in zip(names[1:], tabs[1:], strict=True) if tab.open), "")
if comparing.open:
    with comparing:
        if evaluation := evaluation_job():
            picture("evaluation", with_downloads(verdict_figure(evaluation)))
            if evaluation.tuned:
                tuned = as_tuned(study, session.workspace().compare(study), evaluation)
                depth = "" if is_ensemble else f" at depth {tuned.settings.max_depth}"
                note(
                    f"On the training people, tuning chooses {tuned.settings.band_in_words}{depth}.",
                    "plain",
                )
                tree_view("tuned", {tuned.lexico: Emphasis()}, room=1190)
            details = st.expander("Every score and figure", key="details", on_change="rerun")
            if details.open:
                with details:
                    picture("details", with_downloads(evaluation_figures(evaluation)))
elif back.open:
    with back:
        if found := history_job():
            st.caption(
                "Cross-validated scores of the lexicographic model. Only held-out people are shuffled."
            )
            picture("history", with_downloads(history_figures(found)))
elif validating.open:
    with validating:
        validation_tab()
elif several.open:
    with several:
        outcomes_tab()
elif trading.open:
    with trading:
        if sweep := sweep_job():
            with st.container(horizontal=True, vertical_alignment="center"):
                action(
                    "Choose for me",
                    choose_for_me,
                    *sweep.only(slice(len(THRESHOLDS))).best_recent(),
                    type="primary",
                )
                st.caption(
                    "Or click a point or a cell to see its trees. These scores are cross-validated on the "
                    "training people only."
                )
            picture("trade-off", with_downloads(trade_off(sweep, settings)), on_pick=take_to_trees)
            if not is_ensemble and (curve := pruning_job()):
                name = cohort.outcome.measures[cohort.outcome.main_measure]
                picture(
                    "pruning",
                    with_downloads(pruning_figure(curve, name, settings.max_leaf_nodes)),
                    on_pick=take_size,
                )
elif family is BOOSTING:
    with third, st.spinner("Boosting"):
        fitter = session.workspace().fitter
        st.caption("The lexicographic boosted model, on the training people.")
        figures = boosting_figures(cohort, fitter.predictors(study)[LEXICO.key])
        picture("rounds", with_downloads(figures))
elif is_ensemble:
    with third:
        number = st.number_input("Tree", 1, plan.n_trees, width=150)
        member, problem = session.workspace().fitter.forest_member(study, number - 1)
        emphasis = Emphasis(selected=member.node_at(session.visitor().selected[1] or "r"))
        explanation = explain(member, emphasis.selected or 0, settings, problem)
        with st.container(horizontal=True):
            with st.container():
                tree_view("forest", {member: emphasis}, select, height=560, room=room_for_trees(True))
            with st.container(width=PANEL_WIDTH):
                side_panel(explanation, emphasis, can_edit=False)
        inspector(explanation, emphasis, has_summary=False)
else:
    with third:
        if stability := stability_job():
            st.caption(
                f"Both trees were grown on the same {stability.n_samples} bootstrap samples of the people."
            )
            picture("stability", with_downloads(stability_figures(cohort, stability)))
link("export", "Next: export")
