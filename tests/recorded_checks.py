"""A plugin for a run under test: it saves what the recorder hands to the judgement."""

import pickle
from pathlib import Path

PLUGIN = {"saving.py": Path(__file__).read_text("utf-8")}


def pytest_sessionfinish(session):
    plugins = session.config.pluginmanager
    tests = plugins.get_plugin("specgate-outcomes").records()
    checks = dict(plugins.get_plugin("specgate-checks").examine(tests))
    Path("checks.pickle").write_bytes(pickle.dumps(checks))


def saved_checks(project):
    return pickle.loads((project.root / "checks.pickle").read_bytes())
