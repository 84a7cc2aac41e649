"""The public names, for a conftest.py or a plugin. docs/extending.md says what they promise."""

from specgate_analyzers.core.findings import Blocker, Finding
from specgate_analyzers.core.places import Place
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.specs.clauses import split_clauses
from specgate_analyzers.specs.dialects.dialect import Dialect
from specgate_analyzers.specs.drafts import Draft, Reading
from specgate_analyzers.specs.markdown.extraction import extract
from specgate_analyzers.specs.markdown.outline import Document
from specgate_analyzers.specs.model import Criterion, Feature
from specgate_analyzers.verdict.result import FeatureResult, Result

__all__ = [
    "Blocker",
    "Criterion",
    "Dialect",
    "Document",
    "Draft",
    "Feature",
    "FeatureResult",
    "Finding",
    "Judgement",
    "Place",
    "Reading",
    "Result",
    "extract",
    "split_clauses",
]
