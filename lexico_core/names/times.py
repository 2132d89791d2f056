"""The words that number waves, and those after which a number is no wave. All are folded."""


def _sequence(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _meanings(**spellings: str) -> dict[str, str]:
    """Map each meaning's own word, and its other spellings, to the meaning."""
    return {
        word: "follow-up" if meaning == "follow_up" else meaning.replace("_", " ")
        for meaning, others in spellings.items()
        for word in [meaning.replace("_", ""), *others.split()]
    }


# Nouns that count occasions: "wave 2", "3rd visit".
COUNTERS = _meanings(
    wave="w wv wav welle vague ola onda ondata golf vag bolge aalto fala vlna волна 波",
    visit="v vis vst visite visita besuch bezoek besok визит",
    time="t tp timepoint zeit zeitpunkt mzp messzeitpunkt temps tiempo tempo tijd tid momento meting",
    round="rd rnd runde ronda ronde rodada",
    sweep="swp",
    exam="ex examination",
    session="ses sess",
    period="periode periodo",
    phase="fase",
    cycle="cyc",
    sem="semester semestre",
    trimester="trim trimestre",
    quarter="qtr quartal",
    instance="i",
    assessment="assess",
    occasion="occas",
    interview="",
    survey="",
    term="",
    grade="",
    age="",
)
# These also name things measured, items or versions, so one attribute alone proves little.
WEAK_MARKERS = _words("v i d m y h ex age grade time term survey phase cycle interview assessment exam")

UNITS = _meanings(
    minute="min mins minutes",
    hour="h hr hrs hours",
    day="d days tag tage jour jours dia dias dag giorno pod",
    week="wk wks weeks woche wochen semaine semaines semana semanas settimana",
    month="m mo mos mon mth mths mnth months monat monate mois mes meses mese mesi maand",
    year="y yo yr yrs years jahr jahre an ans annee ano anos anno jaar",
)
# "sleep_hours1" and "hr2" are amounts with a number, unlike "2hr".
AMOUNTS = _words("min mins minutes h hr hrs hours days wks weeks mos mths months yrs years an ans")
DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "day": 1, "week": 7, "month": 365.25 / 12, "year": 365.25}

# In order of time. Counted waves and durations fall between the two tables.
EARLY_PHASES = _meanings(
    birth="",
    screening="sc scr screen scrn",
    enrolment="enrollment enrol enroll recruitment intake entry",
    admission="adm admit",
    baseline="bl base bsl bln basal basale",
    randomisation="randomization",
    initial="",
    start="begin",
    pre="pretest preop vorher",
    before="antes avant",
    previous="prev prior",
)
LATE_PHASES = _meanings(
    mid="midpoint midterm interim during",
    midline="",
    post="posttest postop nachher",
    after="despues apres depois",
    end_of_treatment="eot",
    discharge="disch",
    follow_up="fu fup flwup follow seguimiento suivi katamnese",
    end="ef",
    endline="",
    final="eos endofstudy lastvisit endpoint exit",
    current="curr now",
)
# "start_date" and "end_date" are two facts more often than one fact twice.
WEAK_PHASES = _words("birth entry admission start previous discharge end current")
FILLERS = _words("test op treatment tx intervention surgery")

MONTHS = _meanings(
    January="jan januar janvier enero ene janeiro",
    February="feb februar fevrier febrero fevereiro",
    March="mar marz mars marzo marco",
    April="apr avril abril abr",
    May="mai mayo maio",
    June="jun juni juin junio junho",
    July="jul juli juillet julio julho",
    August="aug aout agosto",
    September="sep sept septembre septiembre setembro",
    October="oct okt oktober octobre octubre outubro",
    November="nov novembre noviembre novembro",
    December="dec dez dezember decembre diciembre dic dezembro",
)
MONTH_NAMES = tuple(dict.fromkeys(MONTHS.values()))
MONTH_NUMBERS = {word.lower(): MONTH_NAMES.index(month) + 1 for word, month in MONTHS.items()}
SEASON_MONTHS = {"winter": 1, "spring": 4, "summer": 7, "fall": 10, "autumn": 10}
ORDINALS = _sequence("first second third fourth fifth sixth seventh eighth ninth tenth")
NUMERALS = {
    word: number
    for sequence in (
        ORDINALS,
        _sequence("one two three four five six seven eight nine ten"),
        _sequence("i ii iii iv v vi vii viii ix x"),
    )
    for number, word in enumerate(sequence, 1)
}
ORDINAL_ENDINGS = _words("st nd rd th er eme")

# A number after one of these counts something other than time.
NOT_TIME = _words(
    """q qn qu question item it itm x v var variable col column feature feat f field attr attribute unnamed
    pc pca comp component factor dim dimension cluster class topic embedding emb latent lv
    address addr line phone tel email name contact option opt choice answer response rank code id
    child kid sibling sib parent member person twin partner rater reader judge observer coder
    job occ occupation ind industry region race ethnicity state site centre center group grp arm cat category
    type level dummy dx diag diagnosis icd proc procedure drug med medication cause reason
    vitamin vit omega il cd chr rs snp gene probe lead ecg ekg mri stage channel ch sensor pixel band
    rep replicate reading trial block imp imputation version model fold pm percentile quintile decile"""
)
# Questionnaires and their subscales, whose numbers are usually items.
SCALES = _words(
    """phq gad cesd bdi bai hads dass pss sf ghq sdq bfi neo tipi panas stai audit pcl isi psqi rses rse
    swls who ucla epds gds adl iadl hamd madrs panss cbcl scl bsi eq k scale subscale agree agreeableness
    extra extraversion neuro neuroticism open openness consc conscientiousness anx dep sat att likert
    trust loyalty satisfaction attitude quality"""
)
# Parts of an electrocardiogram, whose V1 to V6 are leads.
ECG = _words(
    "ecg ekg lead st stj qrs qt qtc pr q r s t p amp amplitude elevation rwave swave twave qwave pwave"
)
# Measured two or three times in one sitting, with the words that may go with them.
IN_ONE_SITTING = _words(
    """sbp dbp bp sys dia dias syst diast sysbp diabp systolic diastolic blood pressure pulse hr heart rate
    map bpxsy bpxdi grip strength fev fvc pef peak flow left right l r arm hand sitting standing"""
)
# Respondent, household and spouse, before the wave: r9bmi, h9income.
PANEL_PREFIXES = _words("r h s")
SUMMARIES = ("total", "tot", "sum", "score", "mean", "avg")
# Things that studies measure again and again.
MEASURES = _words(
    """bmi weight wt wgt height ht hgt waist bp sbp dbp sysbp diabp chol totchol ldl hdl ldlc hdlc glucose
    gluc fvc hba crp creatinine egfr fev mmse moca grip income inc wage wages earnings salary wealth hours
    health srh smoke smoker smoking cursmoke score total pain age employed married gpa math conc
    read hr pulse temp temperature hb hgb wbc albumin bili bilirubin alt ast trig tg insulin cortisol
    sleep mood qol memory cognition depression anxiety stress alcohol alcuse smoking exercise activity
    distance length volume sales revenue profit spend balance price"""
)
