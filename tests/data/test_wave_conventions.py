"""Model-written headers after the naming conventions of real studies, and headers that only look like them.

A case is (templates, waves, other columns). Each template, with each wave in place of its *, is one
attribute, oldest first. Lists are separated by spaces, or by | where a name has a space in it.
"""

import random

import pytest

from lexico_core.data.waves import detect_waves

CONFIDENT = {
    "HRS": ("R*SHLT R*ADL5A S*SHLT H*ITOT R*CESD", "8 9 10 11", "HHIDPN RAGENDER RABYEAR"),
    "HRS, stems that are units": ("r*iwstat r*bmi r*hours", "1 2 3", "hhidpn"),
    "ELSA": ("*_cfmetm *_headlno *_wpdes", "w7 w8 w9", "idauniq"),
    "ELSA items within waves": ("cesd1_* cesd2_* cesd3_*", "w1 w2", "idauniq"),
    "SHARE": ("ph003_* eurod_* br001__*", "w1 w2 w4 w5", "mergeid country"),
    "UKHLS, later waves": ("*_jbstat *_sclfsato *_age_dv", "h i j k l", "pidp"),
    "ADNI": ("MMSE_* ADAS13_* CDRSB_*", "bl m06 m12 m24 m108", "RID APOE4"),
    "ABCD": (
        "cbcl_total_* nihtbx_flanker_*",
        "baseline_year_1_arm_1 6_month_follow_up_arm_1 1_year_follow_up_y_arm_1 2_year_follow_up_y_arm_1",
        "src_subject_id",
    ),
    "ABCD sessions": ("bmi_* sleep_*", "ses-00A ses-01A ses-02A", "participant_id"),
    "Framingham": ("totchol* sysbp* diabp* cursmoke* age* time*", "1 2 3", "randid death"),
    "Framingham exams": ("SBP_* BMI_*", "ex1 ex2 ex7", "shareid"),
    "NLSY97": ("CV_INCOME_FAMILY_* YSAQ-363_*", "1997 1998 2000", "PUBID_1997"),
    "PSID, renamed": ("faminc* hrs_head*", "68 69 99 01 03", "pid"),
    "SOEP wide": ("plh0182_* pglabnet_*", "2016 2017 2018", "pid cid"),
    "NHATS": ("r*dresid r*demclas", "1 2 5", "spid"),
    "MCS ages": ("sdq_* bmi_*", "age3 age5 age7 age11 age14", "mcsid"),
    "sweeps": ("income_*", "sweep1 sweep2 sweep10", "id"),
    "ARIC visits": ("*AGE *BMI", "V1 V2 V3", "ID"),
    "CARDIA years": ("sbp_* bmi_*", "y0 y2 y5 y7 y10 y15", "pid"),
    "OAI": ("*WOMKPR *BMI", "V00 V01 V03 V06", "ID"),
    "REDCap months": ("*.weight *.hba1c", "enrollment_arm_1 month_3_arm_1 month_12_arm_1", "record_id"),
    "trial weeks": ("HAMD17_*", "Screening Baseline Week2 Week4 Week12", "USUBJID"),
    "trial days around dosing": ("ALT *", "Day -7|Day 1|Day 14|Week 4|End of Treatment", "Subject"),
    "W as weeks": ("PASI_* DLQI_*", "W0 W4 W12 W52", "id"),
    "French days and months": ("poids_* eva_*", "D0 D7 M1 M6", "id"),
    "hours after surgery": ("vas_*", "preop 2h 6h 24h 48h", "id"),
    "pre, post, follow-up": ("*_anxiety *_stress", "pre post followup", "id"),
    "pre, post, months": ("bdi_*", "pre post 3mfu 12mfu", "id"),
    "glued pre and post": ("*weight *score", "pre post", "id"),
    "glued after the name": ("BDI* STAI*", "pre post FU", "id"),
    "field trial": ("consumption_* assets_*", "baseline midline endline", "hhid"),
    "camelCase": ("bodyWeight* heartRate*", "Baseline Month3 Month12", "patientId"),
    "camelCase prefix": ("*Score *SleepHours", "wave1 wave2 wave3", "id"),
    "pivot_wider": ("estimate_* moe_*", "2009 2014 2019", "GEOID"),
    "pandas pivot": ("('bmi', *)|('sbp', *)", "1 2 3", "id"),
    "Stata reshape": ("inc* ue*", "80 81 82", "id sex"),
    "SPSS restructure": ("weight.* glucose.*", "1.00 2.00 3.00", "id"),
    "R years": ("X*", "1990 1991 1992", "Country.Name"),
    "World Bank": ("*", "1999 [YR1999]|2000 [YR2000]|2001 [YR2001]", "Country Name"),
    "US dates": ("*", "1/22/20 1/23/20 2/1/20 1/5/21", "Lat Long"),
    "month and year": ("sales_*", "Nov2019 Dec2019 Jan2020", "store"),
    "compact dates": ("balance_*", "201911 201912 202001", "id"),
    "school terms": ("gpa_*", "fall2019 spring2020 fall2020", "id"),
    "school years": ("enrolled_* absent_*", "2018-19 2019-20 2020-21", "id"),
    "German": ("Einkommen_* Größe_*", "Welle1 Welle2 Welle3", "pid"),
    "French": ("revenu_*", "vague_1 vague_2", "ident"),
    "Spanish": ("ingreso *", "ola 1|ola 2|ola 3", "folio"),
    "Swedish": ("inkomst_*", "våg1 våg2", "id"),
    "wave and year together": ("bmi_* chol_*", "w2_2004 w4_2008 w6_2012", "id"),
    "visit and week together": ("sbp_*", "V1_baseline V2_week4 V3_week12", "id"),
    "days within waves": ("steps_day1_* steps_day2_* steps_day3_*", "w1 w2", "id"),
    "items before and after": ("*_q1 *_q2 *_q3", "pre post", "id"),
    "items after the time": ("bdi_*_1 bdi_*_2 bdi_*_3", "pre post fu", "id"),
    "months from zero": ("chol_* ldl_*", "0 6 12 24", "id"),
    "t minus": ("sales_*", "t-2 t-1 t", "id"),
    "trimesters": ("weight_*_trimester", "first second third", "id"),
    "glued w": ("bmi* chol* smok*", "w1 w2 w3", "id"),
    "glued upper-case T": ("CESD* ANX*", "T1 T2 T3", "id"),
    "UK Biobank in R": ("f.21001.*.0 f.4080.*.0 f.4080.*.1", "0 1 2", "f.eid f.31.0.0"),
    "follow-up in months": ("qol_*", "bl fu_6m fu_12m", "id"),
    "months before": ("debt_*", "12m_before 6m_before 3m_before", "id"),
    "more items than phases": (" ".join(f"bdi_*_{item}" for item in range(1, 22)), "pre post fu", "id"),
    "Roman numerals": ("bmi_wave_*", "I II III IV V", "id"),
    "cycles": ("anc_*", "C1D1 C1D8 C2D1 C2D8", "id"),
    "weeks of the year": ("cases_*", "2020W51 2020W52 2021W01", "id"),
    "Stata lags": ("*gdp *debt", "L2.|L1.|", "id"),
    "a unit as the stem": ("hours_* weeks_*", "1980 1981 1987", "id"),
    "last visit": ("*_sbp", "1st_visit 2nd_visit last_visit", "id"),
    "months over the new year": ("rain_*", "nov dec jan feb", "id"),
    "questions within years": ("q1_* q2_* q3_* q4_* q5_*", "2018 2020", "id"),
    "a digit that is part of the word": ("fev1_* fvc_* hba1c_*", "1 2 3", "id"),
    "randomisation": ("ldl_*", "screening randomization week12 eos", "id"),
    "years old": ("bmi_*", "7yo 9yo 11yo", "id"),
    "baseline, then numbers": ("sbp_* ldl_*", "bl 1 2", "id"),
}

SUGGESTED = {
    "MIDUS": ("*1SBMI *1PA1 *1SNEGAF", "A B C", "M2ID"),
    "HRS core": ("*C001 *C005 *D110", "H J K L", "HHID PN"),
    "SOEP by letter": ("*p0101 *pnetto", "x y z", "persnr"),
    "ECLS-K": ("X*RSCALK X*MSCALK", "1 2 4", "CHILDID"),
    "one attribute": ("weight*", "1 2 3", "id"),
    "unmarked baseline": ("weight* sbp*", "|_6m|_12m", "id"),
    "unmarked baseline and one follow-up": ("weight* sbp*", "|_6m", "id"),
    "pandas duplicates": ("bmi* sbp*", "|.1|.2", "id"),
    "quarters without a year": ("sales_* profit_*", "q1 q2 q3 q4", "id"),
    "letter suffix": ("bmi_* sbp_*", "a b c", "id"),
    "times alone": ("*", "T1 T2 T3", "id"),
}

LOOKALIKES = {
    "two questionnaires": [f"phq9_{i}" for i in range(1, 10)] + [f"gad7_{i}" for i in range(1, 8)],
    "personality items": [f"{trait}{i}" for trait in "ACENO" for i in range(1, 6)],
    "subscales": [f"{scale}_{i}" for scale in ("trust", "loyalty", "quality") for i in range(1, 5)],
    "items with a total": "cope1 cope2 cope3 cope_total hope1 hope2 hope3 hope_total",
    "Qualtrics grid": "Q1_1 Q1_2 Q1_3 Q2_1 Q2_2 Q2_3",
    "one-hot": "education_1 education_2 education_3 marital_1 marital_2 marital_3",
    "one-hot months": "month_jan month_feb month_mar",
    "one-hot years": "year_2018 year_2019 year_2020",
    "one-hot waves": "wave_1 wave_2 wave_3 income",
    "digits in names": "hba1c spo2 fev1 co2 no2 so2 pm10 pm25 il6 il10 cd4 cd8 b12",
    "thyroid": "free_t3 free_t4 total_t3 total_t4 tsh",
    "MRI": "mri_t1 mri_t2 mri_flair",
    "anonymous features": [f"V{i}" for i in range(1, 29)],
    "household roster": "child1_age child2_age child3_age child1_sex child2_sex child3_sex",
    "diagnoses": "diag_1 diag_2 diag_3 proc_1 proc_2 proc_3",
    "PSID variable numbers": "V1898 V1899 V1900 V1901 ER30001 ER30002",
    "percentiles": "income_p10 income_p50 income_p90 wage_p10 wage_p50 wage_p90",
    "audiogram": "left_500 left_1000 left_2000 right_500 right_1000 right_2000",
    "age bands": "pop_0_4 pop_5_9 pop_10_14 age_18_24 age_25_34",
    "start and end": "start_date end_date start_time end_time first_name last_name",
    "axes": "x_acc y_acc z_acc x_gyro y_gyro z_gyro",
    "parents": "m_age f_age c_age m_educ f_educ c_educ",
    "look-back windows": "drinks_past_7d drinks_past_30d drinks_past_12m",
    "words that start like phases": "prefix postfix pressure postcode president poster",
    "jobs": "job_1_hours job_2_hours job1_years job2_years",
    "coordinates": "point_1_x point_1_y point_2_x point_2_y",
    "metres": "wind_10m wind_100m run_100m run_400m",
    "lettered items": "a_1 b_1 c_1 a_2 b_2 c_2",
    "twins": "bmi_1 bmi_2 age_1 age_2 zygosity",
    "units": "area_m2 volume_m3 walk_6m walk_400m",
    "histones": "H3K4me3 H3K9me3 H3K27me3 H1N1 H3N2",
    "lettered questions": "q7d q7h q7m q8d q8h q8m",
    "readings in one sitting": "sbp1 sbp2 sbp3 dbp1 dbp2 dbp3 pulse1 pulse2 pulse3",
    "ECG leads": [f"{part}_v{lead}" for part in ("st", "qrs") for lead in range(1, 7)],
    "ECG leads beside limb leads": "height_v1 height_v2 height_v3 height_avr",
    "plausible values": "PV1MATH PV2MATH PV3MATH PV1READ PV2READ PV3READ",
}


def split(text):
    if isinstance(text, list):
        return text
    return text.split("|") if "|" in text else text.split()


def expand(templates, waves, others):
    attributes = templates.split("|") if "|" in templates or " *" in templates[-2:] else templates.split()
    rows = [[attribute.replace("*", wave) for wave in split(waves)] for attribute in attributes]
    columns = [column for row in rows for column in row] + split(others)
    random.Random(0).shuffle(columns)
    return sorted(rows), columns


def rows_of(grouping):
    return sorted(grouping.groups.values(), key=lambda row: [column or "" for column in row])


@pytest.mark.parametrize("case", CONFIDENT)
def test_convention_is_grouped_in_time_order(case):
    rows, columns = expand(*CONFIDENT[case])
    assert rows_of(detect_waves(columns)) == rows


@pytest.mark.parametrize("case", SUGGESTED)
def test_doubtful_convention_is_the_first_suggestion(case):
    rows, columns = expand(*SUGGESTED[case])
    detection = detect_waves(columns)
    assert detection.groups == {}
    assert rows_of(detection.suggestions[0]) == rows


@pytest.mark.parametrize("case", LOOKALIKES)
def test_lookalike_is_not_grouped(case):
    assert detect_waves(split(LOOKALIKES[case])).groups == {}
