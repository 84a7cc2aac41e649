"""Write the HTML report."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from pytest_specgate.reports import backing, gaps, wording
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.gaps import Gap
from pytest_specgate.reports.overview import Overview
from specgate_analyzers.core.text import count, split_lines
from specgate_analyzers.judgement.model import Judgement, Status
from specgate_analyzers.mutants.model import MutantResult
from specgate_analyzers.python.sources import SourceTree, UnreadableSource

_PACKAGE = "pytest_specgate.reports"
# Each status has a sign of its own, so that none rests on colour. Worst first.
_SIGNS: dict[Status, str] = {
    "failing": "✕",
    "not-run": "…",
    "uncovered": "○",
    "shallow": "–",
    "unmatched": "≠",
    "weak": "~",
    "imprecise": "?",
    "deferred": "»",
    "covered": "✓",
}


@dataclass(frozen=True)
class _Source:
    """A file in which faults were planted."""

    file: str
    lines: list[str]
    mutants: dict[int, list[MutantResult]]  # by line

    @property
    def survivors(self) -> int:
        return sum(wording.is_survivor(result) for line in self.mutants.values() for result in line)


def render(overview: Overview, tree: SourceTree) -> str:
    judgements = overview.judgements
    gaps_of: dict[str, list[Gap]] = defaultdict(list)
    for gap in overview.gaps:
        if gap.criterion:
            gaps_of[gap.subject].append(gap)
    sources = list(_sources(overview, tree))
    return _template().render(
        wording=wording,
        gaps=gaps,
        backing=backing,
        small_diff=small_diff,
        signs=_SIGNS,
        tone=_tone,
        overview=overview,
        result=overview.result,
        measured=overview.measured,
        judgements=judgements,
        gaps_of=gaps_of,
        sources=sources,
        # Anchors are numbers, so that no user's text has to be a valid one.
        criterion_anchors={each.criterion.key: f"c{n}" for n, each in enumerate(judgements, 1)},
        source_anchors={each.file: f"f{n}" for n, each in enumerate(sources, 1)},
        style=_asset("page.css"),
        script=_asset("page.js"),
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(_PACKAGE, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_printable,
    )
    environment.globals["count"] = count
    environment.filters |= {"prose": _prose, "code": _code}
    environment.tests |= {"survivor": wording.is_survivor, "caught": wording.is_caught}
    return environment.get_template("page.html")


def _sources(overview: Overview, tree: SourceTree) -> Iterable[_Source]:
    by_file: dict[str, dict[int, list[MutantResult]]] = defaultdict(lambda: defaultdict(list))
    for result in overview.mutants:
        by_file[result.mutant.file][result.mutant.line].append(result)
    for file, mutants in by_file.items():
        try:
            text = tree.text(file)
        except UnreadableSource as error:
            text = "\n".join([f"# {error}"] + [""] * max(mutants))
        yield _Source(file, split_lines(text.removesuffix("\n")), dict(mutants))


def _tone(judgement: Judgement) -> str:
    calm = {"covered": "good", "deferred": "idle", "imprecise": "warning", "not-run": "blocker"}
    return calm.get(judgement.status, "error" if judgement.criterion.gates else "warning")


def _printable(value: object) -> object:
    return wording.visible(value) if type(value) is str else value


def _prose(text: str) -> Markup:
    parts = wording.code_parts(text)
    return Markup().join(Markup("<code>%s</code>") % p if code else p for p, code in parts)


def _code(text: str) -> Markup:
    """Source text with its lines. Those after the first lose the indent that the first has lost."""
    first, *rest = text.expandtabs(4).splitlines() or [""]
    indent = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    closes = bool(rest) and rest[-1].lstrip().startswith((")", "]", "}"))
    lines = [first, *(line[indent if closes else max(0, indent - 4) :] for line in rest)]
    return Markup("\n").join(map(wording.visible, lines))


def _asset(name: str) -> Markup:
    return Markup((files(_PACKAGE) / "templates" / name).read_text("utf-8"))
