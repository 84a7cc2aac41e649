"""validation.md."""

from specgate_analyzers.result import FeatureResult, Result


def render(feature: FeatureResult, result: Result) -> str:
    word = "FAIL" if feature.verdict in ("FAIL", "BLOCKED") else "PASS"
    lines = ["<!-- pytest-specgate report -->", "", "## Summary", "", f"**Result**: {word}", ""]
    lines += [f"- {each.criterion.id}: {each.status}" for each in feature.judgements]
    return "\n".join(lines) + "\n"
