"""The briefs of the criteria that still lack faults."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache

from pytest_specgate.commands.challenge.selection import ChosenCriteria
from pytest_specgate.git.repository import Repository
from pytest_specgate.reports.formats.json import SCHEMA
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.briefs.building import Briefs
from specgate_analyzers.briefs.markdown import marked_code, prompt_for
from specgate_analyzers.briefs.model import Brief, Excerpt
from specgate_analyzers.briefs.task import ANSWER_FORMAT, TASK
from specgate_analyzers.core.repository import is_in_repository
from specgate_analyzers.judgement.model import Judgement
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.verdict.backing import fault_shortfall


def make_briefs(selection: ChosenCriteria, size: int, *, show_tests: bool) -> list[Brief]:
    every = [each.key for feature in selection.features for each in feature.criteria]
    delivery = selection.run_gate(selection.named or every)
    for blocker in delivery.result.blockers:
        _warn(f"{blocker.message}; {blocker.fix}")
    may_show = _visible_files(selection.tree)
    faults = delivery.result.measured.faults
    maker = Briefs(selection.placer.targets, may_show, delivery.survey, faults)
    briefs = []
    for judged in delivery.result.features:
        if not all(map(may_show, judged.feature.files)):
            _warn(f"git ignores {judged.feature.spec}, so it goes into no brief")
            continue
        for judgement in judged.judgements:
            if _is_wanted(judgement, selection.named, second_round=show_tests):
                briefs.append(maker.brief(judged.feature, judgement, size, tests=show_tests))
                _note_replaceable(selection, judgement)
    return briefs


def briefs_as_json(briefs: Sequence[Brief]) -> str:
    document = {
        "schema": SCHEMA,
        "task": TASK,
        "answer_format": ANSWER_FORMAT,
        "briefs": [_described(brief) for brief in briefs],
    }
    return json.dumps(document, indent=2)


def _is_wanted(judgement: Judgement, named: Sequence[str], *, second_round: bool) -> bool:
    criterion = judgement.criterion
    if named:
        return criterion.key in named
    if not criterion.gates or criterion.deferred or criterion.open_question:
        return False
    # Where the faults are all there and one gets through, it is the tests that need work.
    return second_round or bool(fault_shortfall(judgement))


def _note_replaceable(selection: ChosenCriteria, judgement: Judgement) -> None:
    for challenge in judgement.challenges:
        if challenge.state in ("stale", "broke-setup"):
            selection.vetting.let_replace(judgement.criterion.key, challenge.name)


def _visible_files(tree: SourceTree) -> Callable[[str], bool]:
    """A brief leaves the machine, so it holds nothing that git ignores, nor a file like `.env`."""
    root = tree.root
    in_git = is_in_repository(root)
    unignored = cache(lambda folder: Repository(folder).working_files())

    def may_show(file: str) -> bool:
        path = root / file
        if path.name.startswith(".") or path.is_symlink():
            return False
        if not in_git:
            return True
        if file.startswith("../"):
            return path.name in unignored(path.parent)
        return file in unignored(root)

    return may_show


def _described(brief: Brief) -> dict[str, object]:
    def excerpts(code: Sequence[Excerpt]) -> list[dict[str, str]]:
        return [{"file": each.file, "text": marked_code(each)} for each in code]

    return {
        "criterion": brief.criterion.key,
        "text": brief.criterion.text,
        "promises": brief.promises,
        "parent": brief.parent,
        "siblings": brief.siblings,
        "code": excerpts(brief.code),
        "not_run": brief.not_run,
        "tests": excerpts(brief.tests),
        "written": [
            {
                "name": fault.name,
                "breaks": fault.breaks,
                "why": fault.why,
                "edits": list(map(asdict, fault.edits)),
                "state": challenge.state,
            }
            for fault, challenge in brief.written
        ],
        "cut": brief.cut,
        "prompt": prompt_for([brief]),
    }


def _warn(message: str) -> None:
    print(f"warning: {one_line(message)}", file=sys.stderr)
