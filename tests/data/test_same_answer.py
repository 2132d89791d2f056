"""Asked from its own wave, an outcome must not be predicted from other columns of the same answer."""

import numpy as np
import pandas as pd
import pytest

from lexico_core.cli import main
from tests.studies import changed, uploaded

JOBS = ["farm", "office", "trade", "other"]
ITEMS = ["sleep", "mood", "worry", "energy"]


def answers(spelling=(0, 1), n=600):
    """Everything is drawn afresh at each wave, so nothing can honestly be predicted."""
    rng, columns = np.random.default_rng(0), {}
    for wave in ("_w1", "_w2"):
        job, works = rng.choice(JOBS, n, p=[0.3, 0.4, 0.25, 0.05]), rng.integers(0, 2, n)
        own = {name: np.array(spelling)[(job == name) * 1] for name in JOBS}
        own |= {name: rng.integers(0, 4, n) for name in ITEMS}
        own |= {"score": sum(own[name] for name in ITEMS), "wage": rng.lognormal(2, 0.5, n).round(2)}
        own |= {"work": works, "idle": np.array(spelling)[1 - works], "hours": works * rng.integers(5, 60, n)}
        own["log wage"] = np.log(own["wage"]).round(3)
        columns |= {name + wave: values for name, values in own.items()}
    return pd.DataFrame(columns)


@pytest.mark.parametrize("spelling", [(0, 1), (2, 1), ("No", "Yes")])
@pytest.mark.parametrize(
    ("target", "same"),
    [("farm", JOBS[1:]), ("score", ITEMS), ("wage", ["log wage"]), ("work", ["idle", "hours"])],
)
def test_they_wait_and_the_score_is_chance(target, same, spelling):
    workspace, study = uploaded(answers(spelling), target, ahead=0)
    assert set(workspace.hints(study)) == set(workspace.timeline(study).waiting) == {f"{c}_w2" for c in same}
    for asked in (study, changed(study, "outcome", ahead=None)):
        scores = workspace.compare(asked).lexico.scores
        assert scores.get("auc", 0.5) == pytest.approx(0.5, abs=0.12)
        assert scores.get("r2", 0) < 0.05


def test_people_without_an_answer_and_a_slip_do_not_hide_it():
    frame = answers().astype(float)
    frame.loc[::4, [f"{name}_w2" for name in JOBS]] = np.nan
    frame.loc[7, [f"{name}_w2" for name in JOBS]] = 1
    workspace, study = uploaded(frame, "farm", ahead=0)
    assert len(workspace.timeline(study).waiting) == 3


def test_a_trait_that_rules_the_outcome_out_stays_and_a_copy_of_it_does_not():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"male": rng.integers(0, 2, 600), "age": rng.integers(20, 40, 600)})
    frame = frame.assign(pregnant=(1 - frame["male"]) * rng.integers(0, 2, 600), sex=frame["male"] + 1)
    for target, predictors in (("pregnant", ["age", "male", "sex"]), ("male", ["age"])):
        workspace, study = uploaded(frame, target)
        assert workspace.cohort(study).predictors == predictors


def test_the_command_line_says_so_and_keep_undoes_it(tmp_path, capsys):
    answers().to_csv(tmp_path / "jobs.csv", index=False)
    assert (
        main(["compare", str(tmp_path / "jobs.csv"), *"--target farm --ahead 0 --keep Office".split()]) == 0
    )
    assert "other_w2 and trade_w2: It seems to say the outcome again" in capsys.readouterr().err
