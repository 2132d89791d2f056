"""What is predicted, and from what."""

from dataclasses import replace
from functools import partial

import streamlit as st

from lexico_core.cohort.outcome_values import class_names, middle_of
from lexico_core.cohort.recipe import timeline_of
from lexico_core.cohort.timeline import shown_labels
from lexico_core.drafting.outcome_choice import (
    outcome_for,
    with_proposed_cases,
    with_proposed_moment,
    without_time,
)
from lexico_core.drafting.same_answer import with_same_answer
from lexico_core.outcomes import TYPE_OF_TASK
from lexico_core.present import overview
from lexico_core.present.markup import row, tag
from lexico_core.present.notes import on_missing_times
from lexico_core.present.timeline import timeline_figure
from lexico_core.study import Outcome, Task
from pages.shared import session
from pages.shared.codes import catches, code_list
from pages.shared.design import design_controls
from pages.shared.follow_up import ask_for_time, follow_up_notice, time_controls
from pages.shared.notices import giveaway_notice, version_notice
from pages.shared.question import dating_control, doubts, moment_notice
from pages.shared.widgets import control, link, note, picture

TASKS = {task: kind.tasks[task] for task, kind in TYPE_OF_TASK.items()}

study, people = session.study(), session.people()
mapping, outcome = study.mapping, study.outcome
frame = people.table.frame
variables = {v.name: v for v in mapping.variables(frame.columns) if v.measured and v.measured[-1] in frame}
session.visitor().guessed_outcome = None


def choose(column: str) -> None:
    session.change(outcome=outcome_for(people, mapping, column, outcome))


def set_wave(outcome: Outcome, column: str) -> None:
    session.change(outcome=with_same_answer(people, mapping, replace(outcome, column=column)))


def set_task(outcome: Outcome, task: Task) -> None:
    if task == "time":
        ask_for_time(outcome)
        return
    cut = middle_of(people, mapping, outcome.column) if task == "cut" else 0.0
    chosen = with_proposed_cases(
        people, mapping, without_time(replace(outcome, task=task, cut=cut, positive=None))
    )
    session.change(
        outcome=with_proposed_moment(people, mapping, chosen) if outcome.task == "time" else chosen
    )


def set_cut(outcome: Outcome, cut: float) -> None:
    session.change(outcome=replace(outcome, cut=cut, positive=None))


st.title("Outcome")
variable, wave = mapping.locate(outcome.column) if outcome else (None, None)
with st.container(horizontal=True):
    name = variable.name if variable and variable.name in variables else None
    control(
        st.selectbox,
        "Predict",
        name,
        lambda name: choose(variables[name].measured[-1]),
        list(variables),
        width=340,
    )
    if outcome and variable and wave is not None:
        labels = {
            column: label
            for label, column in zip(shown_labels(mapping.waves), variable.columns, strict=True)
            if column
        }
        control(
            st.selectbox,
            "At",
            outcome.column,
            partial(set_wave, outcome),
            list(labels),
            format_func=labels.get,
            width=180,
        )
    if outcome:
        control(
            st.selectbox,
            "As",
            outcome.task,
            partial(set_task, outcome),
            list(TASKS),
            format_func=TASKS.get,
            width=250,
        )
        if outcome.task == "cut":
            control(
                st.number_input,
                "At least",
                outcome.cut,
                partial(set_cut, outcome),
                step=1.0,
                format="%.10g",
                width=160,
            )
        if classes := class_names(people, mapping, outcome):
            control(
                st.selectbox,
                "The event" if outcome.task == "time" else "Positive class",
                classes[1],
                session.setter("outcome", "positive"),
                classes[0],
                width=220,
                help="The class that sensitivity, or the time, is about.",
            )
    timeline = timeline_of(people, mapping, outcome, study.design)
    assert outcome is not None
    if timeline.waves:
        control(
            st.number_input,
            "Waves ahead",
            outcome.ahead,
            session.setter("outcome", "ahead"),
            0,
            max(outcome.ahead, timeline.moment + outcome.ahead, 1),
            width=150,
            help="How early the prediction is made. At 0, the other measurements of the outcome's own wave "
            "are predictors. At 1, only the waves before it are, and so on. An outcome without a wave counts "
            "from the last wave.",
        )

if outcome.task == "time":
    time_controls(outcome)
follow_up_notice()

picture("timeline", timeline_figure(timeline, variable.name if variable else outcome.column))
with st.container(gap="xsmall"):
    moment_notice(outcome, timeline)
    doubts(timeline)
    if variable:
        code_list([c for c in catches() if c.state == "doubtful" and variable.name in c.cells])
design_controls(outcome)
with st.expander("More choices"):
    if timeline.waves and outcome.task != "time":
        control(
            st.toggle,
            "Only people who were seen at the last wave used",
            outcome.followed_only,
            session.setter("outcome", "followed_only"),
            help="Someone who died or left has no later values. If the outcome comes after the waves, those "
            "gaps give it away.",
        )
    if timeline.outcome_wave is not None:
        control(
            st.toggle,
            "Use the outcome's own earlier waves",
            outcome.keep_history,
            session.setter("outcome", "keep_history"),
        )
    dating_control(outcome)

cohort = session.cohort()
version_notice()
if said := on_missing_times(cohort):
    note(said, "caution")
picture(
    "outcome",
    tag("p", cohort.question, class_="lead", data_question=""),
    row(overview.flow(cohort), overview.balance(cohort)),
)
giveaway_notice()
with st.container(horizontal=True):
    link("trees", "See the trees", "account_tree")
    link("overview", "Look at the data first", "bar_chart")
