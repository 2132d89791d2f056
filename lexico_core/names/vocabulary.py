"""The concepts that names and labels are searched for. Each is spelled here and nowhere else.

Accents and case do not matter. The words that number waves are in `times.py`, and those that people give
as answers in `answers.py`.
"""

from .concept import spelled

# What happens to people
DEATH = spelled(
    """death* *death died dead dth* *ddth *edth deceased expired mortality mort mortstat fatal ucod
    verstorben gestorben tod décès décédé décédée fallecido fallecimiento muerte óbito morte overleden
    смерть умер 死亡"""
)
ALIVE = spelled("alive survived survivor vital_status")
RELAPSE = spelled("relaps* recur* progressed progression readmi* rezidiv rechute recaída")
CENSORED = spelled("censor censored censoring cens cnsr")
DROPOUT = spelled(
    "drop_out dropped attrition attrited withdr* ltfu lost_to completer completers exit_reason leaving_reason"
)
NEW_CASE = spelled("incident inc new new_onset")
ENDPOINT = spelled("outcome event endpoint incident")
STATUS = ENDPOINT | spelled("status target")
RESULT = STATUS | DEATH | spelled("label class y default diagnosis response result")
ATTENDANCE = spelled("*stat* *inw* attend* respon* complet* interview* lost")

# When
# Without "at", these are as often an entry into a hospital or a home.
ENTRY = spelled("entry study_entry enrolment enrollment randomi*ation")
BASELINE = spelled("baseline base_line bl bsl at_screening") | spelled("at") + ENTRY
HISTORY = spelled("history history_of hx")
BEFORE = HISTORY | spelled("prior previous prev past prevalent")
AFTER = spelled(
    """after since post next future subsequent* eventual* remaining seit nach depuis après desde después
    sinds dopo"""
)
END = spelled("end exit last final stop discharge attained")
EVER = spelled("ever")
FOLLOW_UP = spelled("fu fup fol follow follow_up followed")
SURVIVAL = spelled("surv survival os pfs dfs rfs dss efs überleben überlebens")
START = spelled(
    """entry start begin enrol* baseline random* inclu* index diagnos* admi* recruit* assess* attend*
    consent* screen* first"""
)
BIRTH = spelled("birth born dob geburt naissance nacimiento")
UNTIL = spelled("to until till")
COMPARED = UNTIL | spelled("from than vs versus above below relative percent pct due zu zur ab bis hasta")

# Time
UNITS = {
    "day": spelled("day days"),
    "week": spelled("week weeks wk wks"),
    "month": spelled("month months mo mos mth mths"),
    "year": spelled("year years yr yrs pyear pyears pyr pyrs"),
}
DATE = spelled("date datum fecha dt")
SPAN = (
    UNITS["day"]
    | UNITS["week"]
    | UNITS["month"]
    | UNITS["year"]
    | spelled("time duration length len zeit dauer temps durée tiempo")
)
VISIT = spelled(
    """visit* vis viscode wave* round* sweep* occasion* session* period* time_point cycle exam* phase
    assessment* welle vague ola onda визит волна 访视"""
)
COUNT = spelled("n nr no num number total tot count")
OBSERVATION = VISIT | spelled("obs observations mis miss missing measurements")

# What is worked out from two waves
CHANGE = spelled(
    """change chg delta diff difference gain loss slope decline increase decrease reduction responder
    improvement improved *änderung cambio variation"""
)

# Traits that are fixed before the first visit
AGE = spelled("age alter edad idade leeftijd возраст 年龄")
SEX = spelled("sex gender male female geschlecht sexe sexo sesso geslacht ragender пол 性别")
ETHNICITY = spelled("race ethnicity ethnic black white hispanic hisp asian raracem")
SCHOOLING = spelled("education educ edu schooling ed_yrs raeduc raedyrs years_of_school bildung")
PLACE_OF_STUDY = spelled("site centre center")
BIRTH_YEAR = BIRTH.beside(spelled("of").optional + UNITS["year"]) | spelled("yob year_of_birth geburtsjahr")
# A bare "treatment" or "group" is as often what was done about a later illness.
ARM = spelled("arm trt treat allocation") | spelled("randomi*ed assigned planned").beside(
    spelled("treatment group arm")
)
ARM |= spelled("treatment_group treatment_arm")
AGE_AT_ENTRY = AGE.beside(spelled("at").optional + (BASELINE | ENTRY | spelled("in start")))
FIXED_TRAIT = AGE_AT_ENTRY | AGE | SEX | ETHNICITY | SCHOOLING | PLACE_OF_STUDY | BIRTH_YEAR | ARM
RELATIVE = spelled("mother father parent parents maternal paternal family sibling spouse partner")
# These leave a trait what it is.
FILLER = spelled(
    """of the is in years yrs level highest completed study trial code cat category id identifier
    child respondent patient"""
)

# Who
PERSON = spelled(
    """pid pidp ptid patno subjid usubjid hhidpn idauniq seqn mrn subject subj patient pat participant person
    pers respondent individual resp patienten proband probanden teilnehmer personen paciente paziente"""
)
ID = spelled(
    """id ids nr idcode idauniq idno pid pidp eid rid ptid uid uuid seqn patno hhid hhidpn caseid subjid hid
    hidp psu usubjid mergeid xwaveid rowid rowname rownames mrn lopnr identifiant identifier kennung"""
)
NUMBER = spelled("id no nr num number nummer numéro numéro_de numéro_du code")
ROW = spelled(
    "row row_id row_no row_nr row_num row_number row_name row_names index obs unnamed column line seq x n"
)
GROUPS = {
    "households": spelled(
        """household hh hid hidp idahhw family fam couple dwelling mother pair twinpair haushalt haushalts
        ménage hogar"""
    ),
    "sites": PLACE_OF_STUDY
    | spelled(
        """clinic hospital practice ward facility school class classroom cluster psu village community area
        region district county tract stratum team firm company group"""
    ),
    "staff": spelled("doctor gp physician provider interviewer nurse teacher therapist"),
}
# A bare "weight" or "wt" is more often the body's.
SURVEY_WEIGHT = spelled(
    "survey svy sample sampling samp design prob probability p longitudinal long panel analysis ipw"
) + spelled("weight weights wgt wght wt") | spelled("ipw wtmec_yr wtint_yr ind*_lw ind*_xw phrf hhrf")

# What a column's numbers are
SIGNED = CHANGE | spelled("net z zscore temp temperature balance")
NEVER_ZERO = spelled("bmi sbp dbp bp systolic diastolic weight height waist glucose chol cholesterol pulse")
UP_TO_100 = spelled("percentile centile pctile percent percentage pct rank year yr")
CODE = spelled("code codes cd")
ALSO_COUNTED = spelled("hospital clinic diagnosis course party")
CATEGORY = (
    ALSO_COUNTED
    | PLACE_OF_STUDY
    | spelled(
        """region regions province county district country nation nationality nacionality birthplace city town
        municipality zip zipcode postcode occupation occ industry sector profession race ethnicity ethnic
        religion denomination marital"""
    )
)
# Any other word beside a category, as in days_in_hospital, may make an amount of it.
QUALIFIER = spelled(
    """of s status group type category birth origin residence home main current mother father mothers fathers
    census study primary"""
)
