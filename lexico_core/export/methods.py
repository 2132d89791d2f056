"""The report's account of what was run."""

from __future__ import annotations

import re

from .. import text
from ..analysis.comparison import Comparison
from ..analysis.results import Evaluation
from ..cohort.timeline import Timeline
from ..models import MODELS, SKLEARN
from ..models.styles import style_of
from ..present.placing import BY_FILE, on_static_predictors, static_predictors
from ..study import Settings

REFERENCES = (
    "Ribeiro, C. and Freitas, A. A. (2020). A new random forest method for longitudinal data classification "
    "using a lexicographic bi-objective approach. IEEE Symposium Series on Computational Intelligence.",
    "Ribeiro, C. and Freitas, A. A. (2024). A lexicographic optimisation approach to promote more recent "
    "features on longitudinal decision-tree-based classifiers: applications to the English Longitudinal "
    "Study of Ageing. Artificial Intelligence Review 57.",
    "LeBlanc, M. and Crowley, J. (1992). Relative risk trees for censored survival data. Biometrics 48, "
    "411–425.",
    "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine Learning 52, 239–281.",
    "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning "
    "Research 12, 2825–2830.",
    "Valla, M. (2024). Time-penalised trees (TpT): introducing a new tree-based data mining algorithm for "
    "time-varying covariates. Annals of Mathematics and Artificial Intelligence.",
)
_ON_SETS = (
    "For every model, unordered categories were put in order of the training people's outcome, anew in each "
    "fold, so that a split could part a set of them; those without evidence of a difference stayed together."
)
# TRIPOD+AI (Collins et al., 2024): the items that the report speaks to, and where.
TRIPOD = [
    ["Item", "Topic", "Section"],
    ["1", "Title", "The heading"],
    ["6b", "Eligibility", "The data"],
    ["7", "Data preparation", "The data; Columns and waves"],
    ["8a", "The outcome and its time horizon", "The question"],
    ["9b", "Predictors, and when they were measured", "The question; Columns and waves"],
    ["11", "Missing data", "Methods; Table 1"],
    ["12a", "How the data were partitioned", "Methods"],
    ["12c", "Models, tuning and internal validation", "Methods; Settings"],
    ["12e", "Measures of performance", "Evaluation"],
    ["13", "Class imbalance", "Methods"],
    ["15", "Model output and thresholds", "The trees; Methods"],
    ["20a", "Flow of participants", "The data"],
    ["20b", "Characteristics of participants", "Table 1"],
    ["21", "Participants and events", "The data"],
    ["22", "The full model", "The trees"],
    ["23a", "Performance with intervals, and in subgroups", "Evaluation; Validation"],
]


def without_small_counts(words: str, smallest: int) -> str:
    def hide(match: re.Match[str]) -> str:
        noun = "rows" if match[2].startswith("row") else "people"
        return f"fewer than {smallest} {noun}" if int(match[1].replace(",", "")) < smallest else match[0]

    return re.sub(r"(\d[\d,]*) (rows?|person|people)\b", hide, words)


def methods(comparison: Comparison, evaluation: Evaluation | None) -> str:
    cohort, settings = comparison.cohort, comparison.settings
    score = cohort.outcome.score_name(settings.criterion)[0]
    other = f"the {text.within_a_sentence(comparison.other.title)}"
    other = "scikit-learn's (Pedregosa et al., 2011)" if comparison.other.key == SKLEARN.key else other
    sentences = [
        f"We compared a lexicographic decision tree (Ribeiro and Freitas, 2020, 2024) with {other} "
        f"on {text.people(len(cohort.y))}.",
        "Each tree p" + cohort.question[1:],
        _timing(cohort.timeline),
        *(
            without_small_counts(
                f"{why}: {text.people(count)}, who were left out.", comparison.lexico.smallest_count
            )
            for why, count in cohort.flow[1:]
            if count
        ),
        f"At each node every candidate was scored by {score}.",
        cohort.outcome.in_methods,
        comparison.lexico.split_rule.in_methods,
        comparison.other.split_rule.in_methods.replace("lexicographic tree", "second tree"),
        _ON_SETS if any(feature.is_set for feature in cohort.features) else "",
        style_of(settings).in_methods,
        f"Both trees had a depth of at most {settings.max_depth} and at least "
        f"{text.people(settings.min_samples_leaf)} "
        "in each leaf. Missing values were not imputed; each split sent them to its better side.",
        f"The trees shown were grown on {len(comparison.lexico.train):,} people and scored on the other "
        f"{len(comparison.lexico.test):,}.",
    ]
    sentences += [
        _limits(settings),
        comparison.on_edits,
        _design(comparison),
        _evaluated(evaluation) if evaluation else "",
    ]
    return " ".join(filter(None, sentences))


def _timing(timeline: Timeline) -> str:
    """Who says that each predictor was known in time. The product cannot know it."""
    n_waiting = len(timeline.waiting)
    sentences = [
        f"Nothing from a visit after {timeline.moment_in_words} was used." if timeline.waves else "",
        on_static_predictors(timeline) or "There was no static predictor.",
        "The file placed a column by its name, by its label, or by having it at first visits only."
        * (BY_FILE in static_predictors(timeline)),
        f"Not placed in time, and so left out: {text.counted(n_waiting, 'column')}." * bool(n_waiting),
    ]
    return " ".join(filter(None, sentences))


def _limits(settings: Settings) -> str:
    usual = Settings()
    changed = [
        f"{name} = {getattr(settings, name)}"
        for name in (
            "min_samples_split",
            "max_leaf_nodes",
            "max_features",
            "min_impurity_decrease",
            "ccp_alpha",
            "class_weight",
        )
        if getattr(settings, name) != getattr(usual, name)
    ]
    instead = (
        "scikit-learn has no gain ratio, and used information gain. "
        if settings.criterion == "gain_ratio"
        else ""
    )
    return (instead + (f"Both trees also had {text.listed(changed, 6)}." if changed else "")).strip()


def _design(comparison: Comparison) -> str:
    design, fitted = comparison.cohort.design, comparison.lexico
    cutoff = "the user's choice" if comparison.settings.cutoff else "its share among the training people"
    sentences = {
        f"People with the same {design.cluster} were always held out together.": design.cluster,
        f"The fits and the scores were weighted by {design.weight}; counts of people are not.": design.weight,
        f"{fitted.cutoff_in_words[:-1]}, which is {cutoff}.": fitted.cutoff,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)


def _evaluated(evaluation: Evaluation) -> str:
    family, plan = evaluation.family, evaluation.plan
    models = "; ".join(
        MODELS[key].in_methods.format(family.noun, evaluation.cohort.outcome.regression)
        for key in evaluation.scores
    )
    tuning = (
        " Tuning took the most recent lexicographic setting within one standard error of the best, and for "
        "any other single tree its best depth. scikit-learn's depth was found with our engine at threshold 0."
    )
    return (
        f"{family.in_methods.format(plan.n_trees)} were evaluated by {evaluation.method}. The same folds "
        f"served these models: {models}.{tuning if plan.tuned else ''} The effect of recency is the first "
        "minus the second. Paired differences were tested with the corrected resampled t-test (Nadeau and "
        f"Bengio, 2003), without adjustment for the number of metrics, and with a margin of {plan.margin:g}."
    )
