"""One tree from other libraries, on one thread: python -m benchmarks.peers PYTHON [PYTHON ...]

Some peers need an older scikit-learn or replace it, so each PYTHON is the interpreter of an
environment that holds any of lightgbm, ydf, scikit-learn-intelex, scikit-longitudinal and treeple.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from lexico_core.estimators.oblique import LexicoObliqueTreeClassifier
from lexico_core.estimators.trees import LexicoDecisionTreeClassifier

from .cohorts import sample
from .fit import DEPTHS, SHAPES, label
from .timing import best_time, duration, heading, report


def main() -> None:
    heading("case", "Lexico", "each peer's time over ours")
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "case.npz"
        for kind, model in (
            ("plain", LexicoDecisionTreeClassifier),
            ("oblique", LexicoObliqueTreeClassifier),
        ):
            for shape in SHAPES if kind == "plain" else SHAPES[:2]:
                data = sample(*shape)
                np.savez(path, X=data.X, y=data.classes(), groups=data.groups)
                for depth in DEPTHS:
                    estimator = model(features_group=data.groups, max_depth=depth, random_state=0)
                    ours = best_time(partial(estimator.fit, data.X, data.classes()))
                    theirs: dict[str, float] = {}
                    for python in sys.argv[1:]:
                        command = [python, "-m", "benchmarks.peer_fits", str(path), kind, str(depth or 0)]
                        printed = subprocess.check_output(command, env=environment, stderr=subprocess.DEVNULL)
                        theirs |= json.loads(printed.splitlines()[-1])
                    ratios = (
                        f"{name} {theirs[name] / ours:.1f}×"
                        for name in sorted(theirs, key=theirs.__getitem__)
                    )
                    report(
                        "oblique, " * (kind == "oblique") + label(shape, depth),
                        duration(ours),
                        ", ".join(ratios),
                    )


if __name__ == "__main__":
    main()
