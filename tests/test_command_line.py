import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import urlopen

import pytest

from benchmarks.browser import LEXICO, serve
from lexico_core import Workspace, load_table, open_example, simulate_cohort
from lexico_core.cli import app_command, main
from tests.cohorts import long, wide


def interruptible(*arguments, **options):
    """Tests that were started in the background would pass on their deafness to Ctrl-C."""
    return subprocess.Popen(
        *arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **options
    )


@pytest.fixture
def lexico(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    open_example("wages")[0].table.frame.to_csv("wages.csv", index=False)
    simulate_cohort(300).frame.to_csv("cohort.csv", index=False)

    def run(line):
        code = main(["compare", *line.split()])
        return code, *capsys.readouterr()

    return run


def test_the_other_rules_and_boosting_have_flags(lexico):
    command = "cohort.csv --target heart_disease --json --threshold-gain auto"
    result = json.loads(lexico(f"{command} --beside penalised --gamma 2")[1])
    assert result["settings"]["threshold_gain"] == "auto"
    assert result["penalised"]["mean_wave"] < 2 < result["lexico"]["mean_wave"]
    result = json.loads(lexico(f"{command} --boosting --n-trees 5 --cv-repeats 1")[1])
    assert result["evaluation"]["models"] == "boosted models"
    assert result["evaluation"]["lexico"]["auc"] > 0.6
    assert "as amounts: occupation" in lexico("wages.csv --target union")[2]
    assert "as amounts" not in lexico("wages.csv --target union --numeric occupation")[2]


def test_a_long_file_takes_the_outcome_at_the_last_wave_unless_told(lexico):
    command = "wages.csv --target UNION --id person --time year --json"
    result = json.loads(lexico(command)[1])
    assert (result["subjects"], result["waves"]) == (545, 7)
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


def test_what_the_defaults_did_is_said_and_one_flag_reverses_it(lexico):
    frame = wide().assign(died=[0, 1] * 150).astype({"bmi_w1": object})
    frame.loc[0, "bmi_w1"], frame.loc[:9, "crp_w2"] = "refused", -9
    frame.to_csv("dirty.csv", index=False)
    _, printed, notes = lexico("dirty.csv --target ill --missing 999 --json")
    assert json.loads(printed)["predictors"] == [*frame.columns[3:11], "age", "sex"]
    said = [
        "Strongest first: died*",
        "“refused” in 1 cell of bmi",
        "“-9” in 10 cells of crp",
        "“999” in no cell",
    ]
    assert [words for words in said if words not in notes] == []
    _, printed, notes = lexico("dirty.csv --target ill --keep died --keep pid --real -9 --json")
    assert json.loads(printed)["predictors"][8:] == ["age", "died", "pid", "sex"]
    assert ("Not used" in notes, "-9" in notes) == (False, False)


def test_a_doubtful_series_waits_until_it_is_accepted(lexico):
    wide(names=("G",), n_waves=3, mark="{}")[["age", "G1", "G2", "G3"]].to_csv("grades.csv", index=False)
    for flags, used in (
        ("G2 --keep-unplaced", []),
        ("G2 --keep G3", ["G3"]),
        ("G2 --accept", ["G1"]),
        ("G --accept --ahead 2", ["G1"]),
    ):
        assert json.loads(lexico(f"grades.csv --json --target {flags}")[1])["predictors"] == [*used, "age"]
    assert lexico("grades.csv --target G3 --ahead 1")[2].endswith("--pattern P, or --id COL --time COL\n")


def test_waiting_columns_come_first_and_three_flags_place_them(lexico):
    frame = wide(names=()).assign(pulse=lambda f: f["pid"] % 31, weight=lambda f: f["pid"] % 17)
    frame = frame.assign(
        **{"a..b": frame["pid"] % 5}, los=frame["ill"] * 4 + frame["pid"] % 7, died=frame["pid"] % 2
    )
    frame.to_csv("stay.csv", index=False)
    _, printed, notes = lexico("stay.csv --target ill")
    assert notes.startswith(
        "lexico: note: 5 columns are waiting to be placed, and not used. Strongest first: los,"
    )
    assert "“los” alone would raise the AUC" in notes.splitlines()[0]
    assert notes.splitlines()[0].endswith("--keep-unplaced")
    assert "by the file: age and sex." in printed
    for flags, unplaced in (
        ("--keep pid..a..b", ["los", "died"]),
        ("--keep a..b --keep LOS..died", ["pulse", "weight"]),
        ("--keep-unplaced", ["died"]),
        ("--keep-unplaced --keep died", []),
    ):
        result = json.loads(lexico(f"stay.csv --target ill --json {flags}")[1])
        assert sorted(result["unplaced"]) == sorted(unplaced)
        assert set(frame) - set(result["predictors"]) == {"pid", "ill", *unplaced}
    assert "Check what --keep-unplaced placed. “los”" in lexico("stay.csv --target ill --keep-unplaced")[2]
    code, printed, error = lexico("stay.csv --target ill --ignore age --ignore sex")
    assert (code, printed, error.count("\n"), "los" in error) == (2, "", 1, True)
    assert error.endswith("--keep-unplaced\n")


def test_irregular_visits_get_their_windows_unasked(lexico):
    frame = long().rename(columns={"visit": "day"})
    frame["day"] = (frame["day"] - 1) * (365 + frame.index % 59)
    frame.to_csv("visits.csv", index=False)
    for flags in ("", "--accept"):
        _, printed, notes = lexico(f"visits.csv --target ill --json {flags}")
        assert (json.loads(printed)["subjects"], json.loads(printed)["waves"]) == (300, 4)
        assert "Change them with --windows" in notes


@pytest.mark.parametrize("output", ["cohort.csv", "./sub/../cohort.csv", "soft.html", "hard.html", "s.json"])
@pytest.mark.parametrize("data", ["", "wages.csv"])
def test_no_output_replaces_an_input(lexico, output, data):
    Path("s.json").write_text(Workspace(load_table("cohort.csv")).draft().to_json(), "utf-8")
    Path("sub").mkdir()
    Path("soft.html").symlink_to("cohort.csv")
    Path("hard.html").hardlink_to("cohort.csv")
    before = Path(output).read_bytes()
    code, _, error = lexico(f"{data} --study s.json --report {output}")
    assert (code, "would overwrite" in error, Path(output).read_bytes()) == (2, True, before)


def test_a_failed_write_leaves_the_old_file_whole(lexico, monkeypatch, tmp_path):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("out.html").write_text("the old report")
    files = set(tmp_path.iterdir())
    monkeypatch.setattr("os.fsync", full_disk)
    code, _, error = lexico("cohort.csv --target heart_disease --report out.html")
    assert (code, "No space left" in error) == (2, True)
    assert (Path("out.html").read_text(), set(tmp_path.iterdir())) == ("the old report", files)


def test_a_study_file_gives_the_pages_numbers(lexico, tmp_path):
    workspace, study = open_example("liver")
    (tmp_path / "study.json").write_text(study.to_json(), "utf-8")
    result = json.loads(lexico("--study study.json --json --report out.html")[1])
    assert result["lexico"]["c_index"] == workspace.compare(study).lexico.scores["c_index"]
    assert result["evaluation"]["verdict"] in (tmp_path / "out.html").read_text("utf-8").replace(
        "&#x27;", "'"
    )


def test_a_duration_asks_for_the_time_to_the_event(lexico):
    open_example("liver")[0].table.frame.rename(columns={"days followed": "futime"}).to_csv(
        "liver.csv", index=False
    )
    asked = "liver.csv --id patient --time day --windows 0,730 --repeats last --target status --positive died"
    assert "--duration asks it" in lexico(asked)[2]
    result = json.loads(lexico(f"{asked} --duration futime --horizon 1000 --json")[1])
    assert (result["subjects"], result["sklearn"]["c_index"] > 0.6) == (278, True)
    assert "within 1,000 days" in result["question"].replace("1000", "1,000")
    assert "need --duration" in lexico(f"{asked} --horizon 5")[2]


def test_every_setting_has_a_flag_and_each_target_is_kept(lexico):
    simulate_cohort(200, seed=5).frame.to_csv("other.csv", index=False)
    flags = (
        "--target heart_disease --target bmi --only age>=60 --cutoff 0.3 --ccp-alpha 0.001 "
        "--folds 3 --cv-repeats 1 "
        "--subgroup sex --history --validate other.csv --validate-on age>70 --undersample --margin 0.05"
    )
    result = json.loads(lexico(f"cohort.csv {flags} --json")[1])
    assert [row[0] for row in result["outcomes"][1:3]] == ["heart_disease", "bmi at wave 4"]
    assert (result["cutoff"], result["settings"]["ccp_alpha"], len(result["validation"])) == (0.3, 0.001, 2)
    assert result["flow"]["Not age >= 60"] > 0
    assert len(result["evaluation"]["subgroups"]) == 3
    assert "Back to wave 1" in lexico(f"cohort.csv {flags} --report out.html")[1]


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
        ("cohort.csv --target age --threshold-gain nan", "--threshold-gain"),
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
    assert "*" not in app_command(["--classroom"])


def test_a_headless_classroom_looks_up_no_address(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(
        """import pathlib, sys
def refuse(event, arguments):
    is_lookup = event == "socket.getaddrinfo" and arguments[0] not in ("localhost", "0.0.0.0", "::")
    if is_lookup or event == "socket.connect":
        pathlib.Path("looked up").write_text(str(arguments))
        raise OSError
sys.addaudithook(refuse)
"""
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with serve([*LEXICO, "--classroom"], tmp_path) as server:
        assert urlopen(f"{server.url}/_stcore/health").read() == b"ok"
    assert not (tmp_path / "looked up").exists()


def test_a_narrow_code_page_does_not_stop_the_output(lexico, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    command = [
        *LEXICO,
        "compare",
        "cohort.csv",
        "--target",
        "heart_disease",
        "--evaluate",
        "--cv-repeats",
        "1",
    ]
    assert "−0." in subprocess.check_output(command).decode("utf-8")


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
    with interruptible(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        try:
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_does_not_wait_for_scikit_learns_tree(lexico):
    code = (
        "import sys, time; from lexico_core import cli; from lexico_core.models import families; "
        "families.sklearn_tree = lambda *arguments: print(flush=True) or time.sleep(600); "
        "sys.exit(cli.main('compare cohort.csv --target heart_disease'.split()))"
    )
    with interruptible([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(60) == 130
        finally:
            process.kill()


def test_too_little_memory_is_a_sentence(lexico, monkeypatch):
    monkeypatch.setattr("lexico_core.models.families.sklearn_tree", lambda *arguments: bytearray(2**62))
    code, _, error = lexico("cohort.csv --target heart_disease")
    assert (code, error.count("\n"), "too little memory" in error) == (2, 1, True)


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--depth 0", "--max-depth must be a whole number that is at least 1 and at most 50."),
        ("--cv-repeats 0", "--cv-repeats must be a whole number that is at least 1 and at most 20."),
        ("--margin 0", "--margin must be a number that is above 0 and at most 1."),
        (
            "--threshold-gain wide",
            "--threshold-gain must be a number that is at least 0 and at most 1, or auto.",
        ),
    ],
)
def test_a_setting_out_of_range_is_told_by_its_flag(lexico, option, said):
    assert lexico(f"cohort.csv --target heart_disease {option}")[::2] == (2, f"lexico: {said}\n")


def test_every_column_that_is_read_as_categories_is_named(lexico):
    names = [f"q{a}{b}q_code" for a in "bcdfgh" for b in "bcdfgh"]
    frame = wide()
    frame.assign(**dict.fromkeys(names, frame.index % 7 + 1)).to_csv("coded.csv", index=False)
    said = lexico("coded.csv --target ill")[2].partition("Read as categories")[2].splitlines()[0]
    assert all(name in said for name in names)
