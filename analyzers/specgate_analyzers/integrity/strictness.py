"""The stricter of two settings, so that a change cannot approve itself."""

from dataclasses import replace

from specgate_analyzers.integrity.change import Change
from specgate_analyzers.settings import Settings
from specgate_analyzers.settings_file import read_settings

# Left unset, a rule gives errors or warnings as it sees fit.
LEVELS = ("off", "warning", None, "error")


def stricter_settings(change: Change, settings: Settings) -> Settings:
    before = read_settings(change.before.root)
    severity = {}
    for rule in sorted({*before.severity, *settings.severity}):
        if level := max(before.severity.get(rule), settings.severity.get(rule), key=LEVELS.index):
            severity[rule] = level
    return replace(
        settings,
        severity=severity,
        security=tuple(dict.fromkeys(settings.security + before.security)),
        critical=tuple(dict.fromkeys(settings.critical + before.critical)),
    )
