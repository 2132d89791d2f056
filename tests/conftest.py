import os

# scikit-learn skips one of its estimator checks unless this is set before SciPy loads.
os.environ.setdefault("SCIPY_ARRAY_API", "1")
