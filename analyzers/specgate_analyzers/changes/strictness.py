"""The stricter of the base's and the change's settings, so that a change cannot approve itself."""

from dataclasses import replace

from specgate_analyzers.changes.spec_change import SpecChange
from specgate_analyzers.core.settings import Settings
from specgate_analyzers.specs.gating import named_ids

# Left unset, a rule gives errors or warnings as it sees fit.
LEVELS = ("off", "warning", None, "error")


def stricter_settings(specs: SpecChange, settings: Settings) -> Settings:
    if not specs.touched:
        return settings
    before = specs.settings_before
    severity = {}
    for rule in sorted({*before.severity, *settings.severity}):
        if level := max(before.severity.get(rule), settings.severity.get(rule), key=LEVELS.index):
            severity[rule] = level
    # A tag, a priority or an ID may have changed too, so the base's criteria are followed.
    kept = [(old, new) for old, new in specs.successors.items() if new]
    security = [new.key for old, new in kept if old.security and not new.security]
    critical = [new.key for old, new in kept if old.critical and not new.critical]

    def still_naming(patterns: tuple[str, ...]) -> list[str]:
        return [p for p in patterns if any(named_ids(feature, [p]) for feature in specs.after)]

    return replace(
        settings,
        severity=severity,
        security=tuple(
            dict.fromkeys((*settings.security, *still_naming(before.security), *security))
        ),
        critical=tuple(
            dict.fromkeys((*settings.critical, *still_naming(before.critical), *critical))
        ),
        challenge=tuple(dict.fromkeys((*settings.challenge, *still_naming(before.challenge)))),
    )
