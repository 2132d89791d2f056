"""Each rule's examples are its tests. Those about values are made here, under a name that says nothing."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from lexico_core import evidence
from lexico_core.evidence import RULES, Case
from tests.cohorts import each_person, long, wide
from tests.studies import uploaded
from tools.make_rule_list import PAGE, rule_list

N = 600


def draws(seed):
    return np.random.default_rng(seed)


def visits():
    frame = long(N)
    frame = frame[frame["visit"] <= each_person(frame, draws(1).choice([1, 2, 3, 4, 4], N))].copy()
    frame["stroke"] = (frame["visit"] >= each_person(frame, draws(2).integers(1, 12, N))) * 1
    return frame.assign(futime=each_person(frame, draws(3).integers(1500, 3000, N)))


def by_person(frame, column, how):
    return frame.groupby("pid")[column].transform(how)


def height(frame):
    return pd.Series(each_person(frame, draws(4).normal(170, 9, N).round()), frame.index)


def coin(frame, share=0.5):
    return each_person(frame, draws(5).random(N) < share) * 1


def is_last(frame):
    return frame["visit"] == by_person(frame, "visit", "max")


def relapse(frame):
    return np.minimum(each_person(frame, draws(6).integers(1, 6000, N)), frame["futime"])


def with_slips(frame):
    return coin(frame) ^ np.isin(np.arange(len(frame)), np.flatnonzero(frame["visit"] == 2)[:2])


def items(frame):
    scores = {name: each_person(frame, draws(seed).integers(0, 4, N)) for seed, name in enumerate("xyz", 7)}
    return {"zq": scores["x"], "zr": scores["y"], "zs": scores["z"], "ill": sum(scores.values())}


def categories(frame):
    job = each_person(frame, draws(7).integers(0, 4, N))
    return {name: (job == place) * 1 for place, name in enumerate(["zq", "zr", "zs", "ill"])}


VALUES = {
    "a height on each person's first row": lambda f: height(f).where(f["visit"] == 1),
    "a height on each person's last row": lambda f: height(f).where(is_last(f)),
    "a height on every row": height,
    "a height that some lack": lambda f: height(f).where(coin(f) == 1),
    "the day of each person's last visit": lambda f: by_person(f, "visit", "max") * 365 + height(f),
    "whether a person completed the study": lambda f: (by_person(f, "visit", "max") == 4) * 1,
    "whether a person ever has a stroke": lambda f: by_person(f, "stroke", "max") | coin(f, 0.1),
    "a coin tossed for each person": coin,
    "a coin tossed for each person, with two slips": with_slips,
    "each person's highest bmi": lambda f: by_person(f, "bmi", "max"),
    "each person's mean bmi": lambda f: by_person(f, "bmi", "mean").round(1),
    "each person's first bmi": lambda f: by_person(f, "bmi", "first"),
    "the time to a relapse, or else to the end of follow-up": relapse,
    "whether that time ended in a relapse": lambda f: {
        "zq": (relapse(f) < f["futime"]) * 1,
        "zr": relapse(f),
    },
    "a rare stroke that lasts": lambda f: (f["visit"] >= each_person(f, draws(8).integers(1, 90, N))) * 1,
    "bmi less each person's mean": lambda f: (f["bmi"] - by_person(f, "bmi", "mean")).round(2),
    "bmi less each person's first": lambda f: f["bmi"] - by_person(f, "bmi", "first"),
    "the number of visits left": lambda f: by_person(f, "visit", "max") - f["visit"],
    "the number of visits so far": lambda f: f["visit"] + coin(f),
    "a mark on the last row of those who left": lambda f: (is_last(f) & (f["visit"] < 4)) * coin(f),
    "the outcome in words": lambda f: f["ill"].map({0: "well", 1: "unwell"}),
    "the logarithm of the outcome": lambda f: {"zq": np.log(height(f)).round(3), "ill": height(f)},
    "a test that is wrong for one person in ten": lambda f: f["ill"] ^ coin(f, 0.1),
    "one of the items whose total is the outcome": items,
    "another category of the outcome's question": categories,
    "an age at diagnosis, blank for the well": lambda f: (height(f) - 110).where(f["ill"] == 1),
    "a kind of illness, or else “none”": lambda f: np.where(f["ill"], np.where(coin(f), "a", "b"), "none"),
}


def case_of(example):
    """Names stand beside a wide grid of four visits, and values in a long file."""
    if example in VALUES:
        frame = visits()
        made = VALUES[example](frame)
        frame, wanted = frame.assign(**made if isinstance(made, dict) else {"zq": made}), ["zq"]
    else:
        wanted = example.split() if example[-1].isdigit() and example.split()[0][-1].isdigit() else [example]
        frame = wide(mark="_visit{}").drop(columns=["age", "sex"])
    workspace, study = uploaded(frame, "ill")
    people, mapping, suggestions = workspace.people(study), study.mapping, []
    if example not in VALUES:
        frame = frame.assign(**{name: draws(9).normal(size=len(frame)) for name in wanted})
        workspace = uploaded(frame)[0]
        people = workspace.people(study)
        suggestions = workspace.drafter.suggestions(replace(study, mapping=replace(mapping, known=None)))
    own = [c for c in people.table.frame if people.sources.get(c, c) in wanted]
    static = [c for c in people.table.frame if c not in mapping.grouped and c != "ill"]
    return Case(people, mapping, static, "ill", suggestions), set(own)


def examples(kind):
    return [(code, example) for code, rule in RULES.items() for example in getattr(rule, kind)]


@pytest.mark.parametrize(("code", "example"), examples("examples"))
def test_a_rule_finds_its_example(code, example):
    case, columns = case_of(example)
    assert columns <= {finding.column for finding in RULES[code].findings(case)}
    assert columns


@pytest.mark.parametrize(("code", "example"), examples("near_misses"))
def test_a_rule_leaves_its_near_miss(code, example):
    case, columns = case_of(example)
    assert columns.isdisjoint(finding.column for finding in RULES[code].findings(case))
    assert columns


def test_the_order_of_the_rules_changes_nothing(monkeypatch):
    frame = visits()
    frame = frame.assign(
        bmi_max=by_person(frame, "bmi", "max"), sex_at_baseline=frame["sex"], died=frame["ill"]
    )

    def verdicts():
        workspace, study = uploaded(frame, "ill")
        return set(study.mapping.placements), {c: set(said) for c, said in workspace.hints(study).items()}

    expected = verdicts()
    for seed in range(3):
        monkeypatch.setattr(evidence, "RULES", dict(random.Random(seed).sample([*RULES.items()], len(RULES))))
        assert verdicts() == expected


@pytest.mark.parametrize("seed", range(12))
def test_no_rule_finds_anything_in_noise(seed):
    rng = draws(seed)
    n = rng.choice([40, 150, 900])
    frame = long(n, seed=seed).drop(columns="sex").sample(frac=0.8, random_state=seed)
    kinds = [
        lambda: rng.binomial(1, rng.uniform(0.02, 0.9), n),
        lambda: rng.integers(0, rng.integers(3, 12), n),
        lambda: rng.normal(50, 10, n).round(1),
    ]
    for name in (f"{first}{second}q" for first in "bcfgh" for second in "aeiou"):
        values = np.where(rng.random(n) < rng.choice([0, 0, 0.1, 0.7]), np.nan, rng.choice(kinds)())
        frame[name] = each_person(frame, values)
    workspace, study = uploaded(frame, "ill")
    assert (study.mapping.placements, workspace.hints(study)) == ((), {})


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("odd", [np.inf, -np.inf, 1e300])
def test_an_extreme_value_does_not_stop_the_search(odd):
    frame = wide().assign(
        answer=lambda f: f["bmi_w1"] + f["crp_w4"] * f["ill"], twin=lambda f: f["answer"] * 2
    )
    frame.loc[3, ["twin", "answer"]] = odd
    workspace, study = uploaded(frame, "answer")
    assert list(workspace.hints(study)) == ["twin"]


def test_the_manual_lists_the_rules_as_they_are():
    assert PAGE.read_text("utf-8") == rule_list()
