"""What the automatic band costs and buys: python -m benchmarks.bands ["FILE --target COL ..." ...]

Each argument is a `lexico compare` command line. Simulated cohorts are always added.
"""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lexico_core.analysis.sweep import sweep
from lexico_core.cohort.cohort import Cohort
from lexico_core.command.compare import parse
from lexico_core.command.options import study_from
from lexico_core.data.simulation import simulate_cohort
from lexico_core.engine.growing import AUTOMATIC
from lexico_core.outcomes.measures import mean_of_known
from lexico_core.rules import TimePenalty
from lexico_core.study import Plan, Settings
from lexico_core.teaching.tables import cohort_of

from .timing import heading, report


def cases() -> Iterator[tuple[str, Cohort]]:
    for line in sys.argv[1:]:
        options = parse(shlex.split(line))
        workspace, study, _ = study_from(options)
        yield f"{Path(options.file).name}, {options.target[0]}", workspace.cohort(study)
    for n_people in (500, 5_000):
        for wave in (4, 1):
            frame = simulate_cohort(n_people, true_wave=wave, dropout=0).frame.drop(columns="person_id")
            yield f"simulated, wave {wave} of 4 is the cause", cohort_of(frame)


def main() -> None:
    heading(
        "main score / newest-wave share", "people", "recency off", "0.01", "automatic", "time penalty 0.1"
    )
    for name, cohort in cases():
        settings = replace(Settings(), **cohort.outcome.fixed_settings)
        swept = sweep(cohort, settings, Plan(repeats=5), None, [0.0, 0.01, AUTOMATIC, TimePenalty(0.1)], [4])
        pairs = zip(mean_of_known(swept.scores)[:, 0], mean_of_known(swept.recency)[:, 0], strict=True)
        report(name, f"{len(cohort.y):,}", *(f"{score:.3f} / {share:.0%}" for score, share in pairs))


if __name__ == "__main__":
    main()
