import re
import unicodedata
from pathlib import Path

import pytest

from lexico_core.names import roles
from lexico_core.names.concept import spelled
from lexico_core.names.tokenizer import cut, words_in
from lexico_core.names.vocabulary import DEATH


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("DaysToDeath", "days to death"),
        ("MI_FCHD", "mi fchd"),
        ("BMIChange2", "bmi change"),
        ("DÉCÈS", "deces"),
        ("dateDécès", "date deces"),
        (unicodedata.normalize("NFD", "Âge à l'entrée"), "age a l entree"),
        ("ДатаСмерти", "дата смерти"),
        ("Größe (cm)", "grosse cm"),
        ("血压 2", "血压"),
    ],
)
def test_words_are_found_whatever_the_case_accents_and_script(name, words):
    assert words_in(name) == words.split()
    assert "".join(cut(name)) == name


def test_every_spelling_of_a_concept_is_treated_alike():
    assert all(map(DEATH.is_in, ["deces", "décès", "Date_Décès", "cvddth", "deathdate", "死亡日期"]))
    assert not any(map(DEATH.is_in, ["width", "bandwidth", "mortgage", "deadline", "studied"]))


def test_concepts_combine_with_or_without_a_separator():
    both = spelled("follow_up fu").beside(spelled("time"))
    assert all(map(both.is_all_of, ["futime", "FU_TIME", "time follow-up", "FollowupTime"]))
    assert (both.is_all_of("futime left"), both.removed_from("futime left")) == (False, "left")


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("Patient No", (True, True, None)),
        ("Patientennummer", (True, True, None)),
        ("id", (True, False, None)),
        ("SiteID", (True, False, "sites")),
        ("ménage", (False, False, "households")),
        ("patient_weight", (False, False, None)),
    ],
)
def test_what_a_name_numbers(name, role):
    assert (roles.is_id(name), roles.is_person(name), roles.group_numbered_by(name)) == role


def test_death_is_spelled_in_the_vocabulary_alone():
    source = Path(roles.__file__).parent.parent
    spelling = [path.name for path in source.rglob("*.py") if re.search("deceased", path.read_text("utf-8"))]
    assert spelling == ["vocabulary.py"]
