import os

# scikit-learn skips one of its estimator checks unless this is set before SciPy loads.
os.environ.setdefault("SCIPY_ARRAY_API", "1")


def pytest_terminal_summary(terminalreporter):
    if os.environ.get("LEXICO_NO_SKIPS") and terminalreporter.stats.get("skipped"):
        terminalreporter.write_line("LEXICO_NO_SKIPS is set, so a skipped test fails the run.", red=True)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("LEXICO_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = 1
