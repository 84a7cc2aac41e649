"""`pytest-specgate scaffold`: a marked, failing test for each criterion that has none."""

import argparse
from collections import defaultdict
from pathlib import Path, PurePosixPath

from pytest_specgate.commands.linked_project import add_selection, open_linked_project
from pytest_specgate.files import write_atomically
from pytest_specgate.reports.screen import Screen, prose
from pytest_specgate.reports.terminal import console_for
from pytest_specgate.reports.wording import one_line
from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.text import count
from specgate_analyzers.python.sources import SourceTree
from specgate_analyzers.specs.model import Criterion
from specgate_analyzers.suggestions.scaffolds import module_name, scaffold, usual_folder
from specgate_analyzers.suggestions.spelling import marker_ids
from specgate_analyzers.suggestions.unlinked import untested_criteria


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection(parser)
    parser.add_argument("--into", metavar="FOLDER", help="where the new modules go")
    parser.add_argument("--dry-run", action="store_true", help="print the modules, write nothing")


def run(arguments: argparse.Namespace) -> int:
    tree, specs, links = open_linked_project(arguments)
    screen = Screen(console_for())
    by_feature: dict[str, list[Criterion]] = defaultdict(list)
    for criterion in untested_criteria(specs, links):
        by_feature[criterion.feature].append(criterion)
    if not by_feature:
        screen.line("Nothing to scaffold: every criterion that needs a test has one.")
        return 0
    folder, ids = _folder(tree, arguments.into), marker_ids(specs)
    # The folder may be one that the tree leaves out, such as build/.
    files = (*tree.files, *(path.name for path in (tree.root / folder).glob("*")))
    taken = {PurePosixPath(file).name.casefold() for file in files}
    for feature, criteria in by_feature.items():
        name = module_name(tree, feature, taken)
        taken.add(name.casefold())
        file, source = str(PurePosixPath(folder, name)), scaffold(tree, criteria, ids)
        if arguments.dry_run:
            print(f"# {one_line(file)}\n{source}")
        else:
            write_atomically(tree.root / file, source.encode())
            screen.line("Wrote ", (one_line(file), "bold"), f": {count(len(criteria), 'test')}")
    if not arguments.dry_run:
        screen.line(prose("Each fails, and so does the gate, until you replace its `pytest.fail`."))
    return 0


def _folder(tree: SourceTree, asked: str | None) -> str:
    folder = tree.relative(Path(asked).absolute()) if asked else usual_folder(tree)
    if not folder:
        raise InputError("is outside the project, where pytest would not find the tests", asked)
    return folder
