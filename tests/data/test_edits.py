"""One choice never undoes another, whatever their order."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from lexico_core import InputError, Study
from lexico_core.data import editing
from lexico_core.data.waves import group_by_pattern
from lexico_core.reasons import BY_CHOICE
from lexico_core.study import LongLayout, Variable
from tests.cohorts import long, wide
from tests.studies import changed, open_frame

KINDS = "delete clear rename remove add relabel accept pattern ignore code repeats layout outcome save"


def opened(shape):
    """Each measure's column ends in its true wave."""
    if shape == "long":
        frame = long(80, 5).assign(pain=np.arange(400) % 11 * 1.5)
        return open_frame(frame, "bmi_4")
    frame = wide(80, 5, names=("bmi", "crp", "pain"), mark="_w{}" if shape == "wide" else "{}")
    if shape == "suggested":
        frame = frame.assign(bmi=frame["bmi1"] + 0.5, crp=frame["crp1"] + 0.5)
    return open_frame(frame, frame.columns[6])


def random_edit(rng, workspace, study, said):
    """`said` gathers what the user has chosen, by column."""
    mapping, people = study.mapping, workspace.people(study)
    columns = list(people.table.frame)
    rows, variable = list(mapping.attributes), rng.choice(mapping.variables(columns))
    row = rng.randrange(len(rows)) if rows else None
    kind = rng.choice(KINDS.split())
    if kind == "delete" and rows:
        mapping = editing.with_attributes(mapping, rows[:row] + rows[row + 1 :], columns)
    elif kind in ("clear", "rename") and rows:
        cells = tuple(None if kind == "clear" and rng.random() < 0.4 else c for c in rows[row].columns)
        rows[row] = Variable(rng.choice(["score", "age", rows[row].name]), cells)
        mapping = editing.with_attributes(mapping, rows, columns)
    elif kind == "remove" and mapping.waves:
        label = rng.choice(mapping.waves)
        said["unused"] |= {c for c, wave in mapping.grouped.items() if mapping.waves[wave] == label}
        mapping = editing.without_wave(mapping, label)
    elif kind == "add":
        waves = list(mapping.waves)
        waves.insert(rng.randint(0, len(waves)), f"extra {rng.random()}")
        mapping = editing.with_waves(mapping, waves)
    elif kind == "relabel" and mapping.waves:
        mapping = editing.with_wave_renamed(mapping, rng.choice(mapping.waves), f"name {rng.random()}")
    elif kind == "accept" and (suggestions := workspace.drafter.suggestions(study)):
        mapping = editing.with_grouping(mapping, suggestions[0], columns)
    elif kind == "pattern":
        pattern = (
            "{name}_{wave}" if study.long else "{name}_w{wave}" if "bmi_w1" in columns else "{name}{wave}"
        )
        mapping = editing.with_grouping(mapping, group_by_pattern(pattern, columns), columns)
    elif kind == "ignore":
        mapping = editing.with_ignored(mapping, [variable.name], BY_CHOICE)
        said["unused"] |= set(variable.measured)
    elif kind == "code":
        mapping = editing.with_treatment(mapping, variable.name, missing_codes=("-77",))
        said["coded"] |= set(variable.measured)
    elif kind == "repeats" and study.long:
        return workspace.drafter.with_layout(
            study, replace(study.long, repeats=rng.choice(["first", "mean"]))
        )
    elif kind == "layout":
        other = study
        with suppress(InputError):
            other = workspace.drafter.with_layout(
                study, None if study.long else LongLayout(("sex",), "age", (), "last")
            )
        back = workspace.drafter.with_layout(other, study.long)
        assert back == study
    elif kind == "outcome":
        column = rng.choice([c for c in columns if c[-1] in "34"])
        return replace(study, outcome=study.outcome.with_column(column))
    elif kind == "save":
        assert Study.from_json(study.to_json()) == study
    return workspace.with_mapping(study, mapping)


@pytest.mark.parametrize("shape", ["wide", "suggested", "long"])
@pytest.mark.parametrize("seed", range(25))
def test_no_sequence_of_edits_lets_later_data_in_or_loses_a_choice(shape, seed):
    rng, (workspace, study) = random.Random(seed), opened(shape)
    study, said = changed(study, "outcome", ahead=1), {"unused": {"pid"}, "coded": set()}
    for _ in range(12):
        with suppress(InputError):
            study = random_edit(rng, workspace, study, said)
        assert study.outcome.ahead >= 1
        assert all("-77" in study.mapping.codes_of(study.mapping.locate(c)[0].name) for c in said["coded"])
        with suppress(InputError):
            used = workspace.cohort(study).predictors
            assert said["unused"].isdisjoint(used)
            assert all(column[-1] < study.outcome.column[-1] for column in used if column[-1].isdigit())


def test_accept_keeps_codes_types_and_exclusions():
    workspace, study = open_frame(wide(names=("G",), n_waves=3, mark="{}"), "ill")
    mapping = editing.with_treatment(study.mapping, "G1", missing_codes=("27",), kind="numeric")
    study = replace(study, mapping=editing.with_ignored(mapping, ["G2", "age"], BY_CHOICE))
    columns = workspace.table.frame.columns
    mapping = editing.with_grouping(study.mapping, workspace.drafter.suggestions(study)[0], columns)
    assert (mapping.codes_of("G"), mapping.treatment("G").kind) == (("27",), "numeric")
    assert workspace.cohort(workspace.with_mapping(study, mapping)).predictors == ["G1", "G3", "sex"]


def accepted(workspace, study, times):
    for _ in range(times):
        grouping = workspace.drafter.suggestions(study)[0]
        mapping = editing.with_grouping(study.mapping, grouping, workspace.table.frame.columns)
        study = workspace.with_mapping(study, mapping)
    return study


def with_noise(names):
    return wide(names=()).assign(
        **dict(zip(names, np.random.default_rng(0).normal(size=(len(names), 300)), strict=True))
    )


def test_accepting_replaces_a_weaker_guess():
    names = "fast_1d fast_2d fast_3d mood mood1 mood2 mood3 sleep sleep1 sleep2 sleep3".split()
    workspace, study = open_frame(with_noise(names), "ill")
    assert [attribute.name for attribute in study.mapping.attributes] == ["fast"]
    study = accepted(workspace, study, 1)
    assert study.mapping.waves == ("baseline", "wave 1", "wave 2", "wave 3")
    assert [attribute.name for attribute in study.mapping.attributes] == ["mood", "sleep"]


def test_a_second_accept_adds_to_the_first_and_known_waves_find_stems_that_end_in_digits():
    names = "mood mood1 mood2 mood3 mood4 q1 q11 q12 q13 q14 q2 q7d q7h q7m K1 K2 K3".split()
    workspace, study = open_frame(with_noise(names), "ill")
    assert study.mapping.waves == ()
    study = accepted(workspace, study, 1)
    (letters,) = [s for s in workspace.drafter.suggestions(study) if "K1" in next(iter(s.groups.values()))]
    mapping = editing.with_grouping(study.mapping, letters, workspace.table.frame.columns)
    assert [attribute.columns for attribute in mapping.attributes] == [
        ("mood", "mood1", "mood2", "mood3", "mood4"),
        ("q1", "q11", "q12", "q13", "q14"),
        (None, "K1", "K2", "K3", None),
    ]


def test_waves_that_count_backwards_are_named_by_their_age():
    workspace, study = open_frame(wide(), "ill")
    cohort = workspace.cohort(workspace.with_mapping(study, editing.reversed_waves(study.mapping)))
    assert cohort.waves == ("oldest wave", "3rd newest wave", "2nd newest wave", "newest wave")
    assert cohort.features[cohort.groups()[0][-1]].column == "bmi_w1"


def test_other_windows_keep_the_exclusions_and_names():
    workspace, study = opened("long")
    rows = [
        replace(a, name="weight") if a.name == "bmi" else a
        for a in study.mapping.attributes
        if a.name != "pain"
    ]
    mapping = editing.with_attributes(study.mapping, rows, workspace.people(study).table.frame.columns)
    mapping = editing.with_treatment(
        editing.with_ignored(mapping, ["crp", "sex"], BY_CHOICE), "weight", missing_codes=("27",)
    )
    study = workspace.with_mapping(study, mapping)
    study = workspace.drafter.with_layout(study, replace(study.long, windows=(2.0, 4.0)))
    assert [attribute.name for attribute in study.mapping.attributes] == ["weight", "crp"]
    assert study.mapping.codes_of("weight") == ("27",)
    assert {"crp_2", "crp_4", "sex"}.isdisjoint(workspace.cohort(study).predictors)
