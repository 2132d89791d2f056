import json
import signal
import subprocess
import sys
import time

import pytest

from lexico_core import open_example, simulate_cohort
from lexico_core.cli import app_command, main


@pytest.fixture
def lexico(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    open_example("wages")[0].table.frame.to_csv("wages.csv", index=False)
    simulate_cohort(300).frame.to_csv("cohort.csv", index=False)

    def run(line):
        code = main(["compare", *line.split()])
        return code, *capsys.readouterr()

    return run


def test_a_long_file_takes_the_outcome_at_the_last_wave_unless_told(lexico):
    command = "wages.csv --target UNION --id person --time year --json"
    result = json.loads(lexico(command)[1])
    assert (result["subjects"], result["waves"]) == (545, 8)
    assert "union at 1987" in result["question"]
    assert all(
        0.6 < result[key]["auc"] < 1 and 0 <= result[key]["newest_wave_share"] <= 1
        for key in ("lexico", "sklearn")
    )
    assert json.loads(lexico(f"{command} --at 1984 --ahead 1")[1])["wave_labels"] == [
        "1980",
        "1981",
        "1982",
        "1983",
    ]


def test_a_column_that_is_left_out_is_named_and_can_be_brought_back(lexico):
    frame = simulate_cohort(300).frame.astype({"bmi_w1": object})
    frame.loc[0, "bmi_w1"] = "refused"
    frame.to_csv("dirty.csv", index=False)
    command = "dirty.csv --target heart_disease"
    assert "Not used: bmi (numbers mixed with text such as “refused”" in lexico(command)[2]
    _, printed, notes = lexico(f"{command} --missing refused --keep person_id")
    assert ("9 attributes" in printed, "4 static" in printed, "Not used" in notes) == (True, True, False)


def test_later_columns_of_a_doubtful_series_do_not_predict_an_earlier_one(lexico):
    frame = simulate_cohort(300).frame[["age", "bmi_w1", "bmi_w2", "bmi_w3"]]
    frame.set_axis(["age", "G1", "G2", "G3"], axis=1).to_csv("grades.csv", index=False)
    _, printed, notes = lexico("grades.csv --target G2")
    assert ("2 static columns" in printed, "G3 (may be from a later wave" in notes) == (True, True)
    assert "3 static columns" in lexico("grades.csv --target G2 --keep G3")[1]
    assert "3 static columns" in lexico("grades.csv --target G3")[1]


def test_a_study_file_gives_the_pages_numbers(lexico, tmp_path):
    workspace, study = open_example("liver")
    (tmp_path / "study.json").write_text(study.to_json(), "utf-8")
    result = json.loads(lexico("--study study.json --json --report out.html")[1])
    assert result["lexico"]["auc"] == workspace.compare(study).lexico.scores["auc"]
    assert result["evaluation"]["verdict"] in (tmp_path / "out.html").read_text("utf-8").replace(
        "&#x27;", "'"
    )


def test_text_output_numbers_and_forests(lexico):
    assert "RMSE" in lexico("cohort.csv --target bmi")[1]
    assert "30 or more" in lexico("cohort.csv --target bmi --cut 30")[1]
    assert "forest" in lexico("cohort.csv --target heart_disease --forests")[1]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("cohort.csv", "--target"),
        ("nothing.csv --target y", "no file"),
        ("cohort.csv --target hart_disease", "Did you mean “heart_disease”"),
        ("cohort.csv --target age --depth 0", "max_depth"),
        ("cohort.csv --target age --threshold-gain nan", "threshold-gain"),
        ("cohort.csv --target age --report cohort.csv", "overwrite"),
        ("cohort.csv --target age --report no/such/folder.html", "folder"),
        ("wages.csv --target union --id black --time year", "same person and wave"),
        ("wages.csv --target union --id person", "--time"),
        ("--study cohort.csv", "not a study file"),
    ],
)
def test_errors_are_one_line(lexico, line, words):
    code, printed, error = lexico(line)
    assert (code, printed, error.count("\n")) == (2, "", 1)
    assert words in error


def test_only_the_classroom_flag_opens_the_app_to_the_network():
    assert app_command([])[-1].endswith("app.py")
    assert app_command(["--classroom"])[-4:-2] == ["--server.address", "0.0.0.0"]


def test_the_core_never_imports_streamlit():
    code = (
        "import sys, lexico_core.export.report, lexico_core.export.tables; print('streamlit' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_long_fit(n_jobs):
    # Alternating classes make a chain of a million nodes, which would take hours.
    code = (
        "import numpy as np; from lexico_core import LexicoDecisionTreeClassifier as Tree; x = "
        "np.arange(10**6); "
        f"print(flush=True); Tree(n_jobs={n_jobs}).fit(x[:, None], x % 2)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()
