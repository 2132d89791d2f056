"""What is predicted, and from what."""

from dataclasses import replace
from typing import Any

import streamlit as st

from lexico_core.cohort.outcome_values import class_names, middle_of
from lexico_core.cohort.timeline import moment_of, shown_labels
from lexico_core.drafting.moment import last_sound_column
from lexico_core.outcomes import TYPE_OF_TASK
from lexico_core.present import notes, overview
from lexico_core.present.markup import row, tag
from lexico_core.present.timeline import timeline_figure
from lexico_core.study import Outcome, Task
from pages.shared import session
from pages.shared.codes import catches, code_list
from pages.shared.design import design_controls
from pages.shared.follow_up import ask_for_time, follow_up_notice, time_controls
from pages.shared.notices import giveaway_notice, version_notice, waiting_notice
from pages.shared.widgets import control, link, note, picture

TASKS = {task: kind.tasks[task] for task, kind in TYPE_OF_TASK.items()}

study, people = session.study(), session.people()
mapping, frame = study.mapping, people.table.frame
variables = {v.name: v for v in mapping.variables(frame.columns) if v.measured and v.measured[-1] in frame}
session.visitor().guessed_outcome = None


def ask(**changes: Any) -> None:
    session.change(outcome=replace(outcome, **changes))


def choose(name: str) -> None:
    session.change(outcome=Outcome(last_sound_column(people, mapping, variables[name])))


def set_task(task: Task) -> None:
    if task == "time":
        ask_for_time(outcome)
    else:
        cut = middle_of(people, mapping, question.column) if task == "cut" else 0.0
        ahead = None if question.task == "time" else outcome.ahead
        session.change(outcome=replace(outcome.with_column(question.column), task=task, cut=cut, ahead=ahead))


def set_moment(moment: int) -> None:
    """Where the visits have times, the landmark follows."""
    ahead = moment_of(mapping, replace(question, ahead=0)) - moment
    ask(ahead=ahead, landmark=None if question.clock else outcome.landmark)


st.title("Outcome")
variable, wave = mapping.locate(study.question.column) if study.question else (None, None)
with st.container(horizontal=True):
    name = variable.name if variable and variable.name in variables else None
    control(st.selectbox, "Predict", name, choose, list(variables), width=300)
    question, timeline = session.question(), session.timeline()
    assert variable and study.outcome
    outcome = study.outcome
    if wave is not None:
        labels = dict(zip(variable.columns, shown_labels(mapping.waves), strict=True))
        control(
            st.selectbox,
            "At",
            question.column,
            lambda column: ask(column=column),
            variable.measured,
            format_func=labels.get,
            width=170,
        )
    control(st.selectbox, "As", question.task, set_task, list(TASKS), format_func=TASKS.get, width=240)
    if question.task == "cut":
        control(
            st.number_input,
            "At least",
            question.cut,
            lambda cut: ask(cut=cut, positive=None),
            step=1.0,
            format="%.10g",
            width=150,
        )
    if classes := class_names(people, mapping, question):
        control(
            st.selectbox,
            "The event" if question.task == "time" else "Positive class",
            classes[1],
            session.setter("outcome", "positive"),
            classes[0],
            width=190,
            help="The class that sensitivity, or the time, is about.",
        )
    if timeline.waves:
        moments = range(moment_of(mapping, replace(question, ahead=0)), -2, -1)
        answers = {notes.waves_in_words(timeline, moment): moment for moment in moments}
        control(
            st.selectbox,
            "From which waves?",
            notes.waves_in_words(timeline, timeline.moment),
            lambda answer: set_moment(answers[answer]),
            list(answers),
            width=340,
            help="The prediction is made at the last of them. You can also click a wave on the timeline.",
        )

if question.task == "time":
    time_controls(outcome)
follow_up_notice()

picture("timeline", timeline_figure(timeline, variable.name), on_pick=lambda wave: set_moment(int(wave)))
with st.container(gap="xsmall"):
    for said in (
        notes.on_the_outcomes_wave(people, mapping, timeline),
        notes.on_the_moment(question, timeline),
    ):
        if said:
            note(said, "caution" if question.why_earlier == "no_times" else "info")
    waiting_notice()
    code_list([c for c in catches() if c.state == "doubtful" and variable.name in c.cells])
design_controls(question)
if timeline.waves:
    with st.expander("More choices"):
        control(
            st.toggle,
            "Only people who were seen at the last wave used",
            outcome.followed_only,
            session.setter("outcome", "followed_only"),
            disabled=question.task == "time",
            help="Someone who died or left has no later values. If the outcome comes after the waves, those "
            "gaps give it away.",
        )
        control(
            st.toggle,
            "Use the outcome's own earlier waves",
            outcome.keep_history,
            session.setter("outcome", "keep_history"),
            disabled=timeline.outcome_wave is None,
        )

cohort = session.cohort()
version_notice()
if said := notes.on_missing_times(cohort):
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
