"""How often `link` has a right test among its three, on projects whose own links are hidden.

    python benchmarks/link_ranking.py PROJECT...

A project's own links are the truth. Its specs and Python files are copied; none of it is run.
"""

import ast
import io
import re
import sys
import tempfile
import tokenize
from collections import defaultdict
from pathlib import Path

from specgate_analyzers.core.settings import Settings
from specgate_analyzers.links.linker import link_tests
from specgate_analyzers.python.sources import SourceTree, UnreadableSource
from specgate_analyzers.specs.decoding import read_spec_text
from specgate_analyzers.specs.loading import load_specs
from specgate_analyzers.suggestions.ranking import suggest
from specgate_analyzers.suite.collector import Collector

LINKS_IN_TEXT = re.compile(
    r"Feature: *[\w-]+|Validates:?|Property \d+"
    r"|\b(?:Req(?:uirements?)?|Scenario|Story)s?\b[\s.:#]*\d[\d.,\s&/–-]*"
    r"|(?<![A-Za-z])(?:[A-Z][A-Z0-9]*[-_])*(?:[A-Z][A-Z0-9]*-|AC|FR|US|SC|T|E)\d+[a-z]?"
    r"(?:(?:\.\.|[/.–-])\d+)*"
)
NUMBERED_IN_TEXT = re.compile(r"\b\d+(?:\.\d+)+\b")
TEST_NAME = re.compile(r"\b[Tt]est_?\w+")


def own_links(tree, specs):
    """By criterion, the positions of its tests in the scan, which hiding does not change."""
    position = {test.id: number for number, test in enumerate(Collector(tree).tests())}
    truth = defaultdict(set)
    for link in link_tests(tree, specs, (), Settings()).links:
        if not link.via_group and link.source != "module" and link.test in position:
            truth[link.criterion].add(position[link.test])
    return truth


def ids_in_names(specs):
    """Matches `ac_hc_01`, `AC3`, `req_1_2` and the like inside an identifier."""
    ids = (each.id for feature in specs.features for each in (*feature.criteria, *feature.groups))
    prefixes = {word for each in ids if each[-1].isdigit() for word in re.findall("[A-Z]+", each)}
    words = "|".join(sorted(prefixes | {"AC", "FR", "US", "REQ", "PROPERTY"}, reverse=True))
    return re.compile(rf"(?:(?<=_)|(?<=^Test))(?:(?:{words}|AC_?[a-z]+)_?)+\d+(?:_\d+)*", re.I)


def without_links(text):
    return NUMBERED_IN_TEXT.sub("", LINKS_IN_TEXT.sub("", text))


class Hider(ast.NodeTransformer):
    def __init__(self, in_names, comments, keep_prose):
        self.in_names, self.comments, self.keep_prose = in_names, comments, keep_prose
        self.renamed = 0

    def visit_definition(self, node):
        name = self.in_names.sub("", node.name)
        if name != node.name:
            # Two tests may differ in nothing but their IDs; underscores are no words.
            self.renamed += 1
            node.name = name + "_" * self.renamed
        node.decorator_list = [d for d in node.decorator_list if "mark.spec" not in ast.unparse(d)]
        if self.keep_prose and not isinstance(node, ast.ClassDef):
            # Unparsing drops comments, so the test's own move into its docstring.
            first = min(each.lineno for each in (node, *node.decorator_list))
            while first - 1 in self.comments:
                first -= 1
            notes = [self.comments.get(line, "") for line in range(first, node.end_lineno + 1)]
            docstring = ast.get_docstring(node) or ""
            prose = ast.Expr(ast.Constant("\n".join(filter(None, [docstring, *notes]))))
            node.body[: bool(docstring)] = [prose]
        return self.generic_visit(node)

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef = visit_definition

    def visit_Expr(self, node):
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            return ast.Expr(ast.Constant(without_links(node.value.value) * self.keep_prose))
        return self.generic_visit(node)

    def visit_Constant(self, node):
        is_text = isinstance(node.value, str)
        return ast.Constant(LINKS_IN_TEXT.sub("", node.value)) if is_text else node


def hidden_copy(tree, specs, folder, keep_prose):
    """The specs without names of tests, and the code without IDs. No validation.md comes along."""
    texts = {f.spec: TEST_NAME.sub("", read_spec_text(tree, f.spec)) for f in specs.features}
    in_names = ids_in_names(specs)
    for file in (*tree.project_code, *tree.test_code):
        try:
            tree.module(file)
        except UnreadableSource:
            continue
        tokens = tokenize.generate_tokens(io.StringIO(tree.text(file)).readline)
        comments = {t.start[0]: t.string for t in tokens if t.type == tokenize.COMMENT}
        is_test = tree.is_test_code(file)
        hider = Hider(in_names, comments if is_test else {}, keep_prose or not is_test)
        texts[file] = ast.unparse(hider.visit(ast.parse(tree.text(file))))
    for file, text in texts.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_text(text, "utf-8")
    return SourceTree(folder)


def ranks(tree, truth):
    """For each criterion with a known test, where the first right one stands, or None."""
    specs = load_specs(tree, Settings())
    tests = Collector(tree).tests()
    found = []
    # With no links given, a link that survived the hiding cannot help either.
    for suggestion in suggest(tree, specs, links=()):
        if right := {tests[number].id for number in truth.get(suggestion.criterion.key, ())}:
            places = (n for n, each in enumerate(suggestion.candidates, 1) if each.test in right)
            found.append(next(places, None))
    return found


def main(projects):
    print("| Project | Tests | Criteria | Hidden | First | In the top three |")
    print("|---|--:|--:|---|--:|--:|")
    for project in projects:
        tree = SourceTree(project)
        specs = load_specs(tree, Settings())
        truth, tests = own_links(tree, specs), len(Collector(tree).tests())
        for hidden, keep_prose in (("IDs", True), ("IDs and all prose", False)):
            with tempfile.TemporaryDirectory() as folder:
                copy = hidden_copy(tree, specs, Path(folder), keep_prose)
                assert len(Collector(copy).tests()) == tests, (
                    "hiding the links changed the list of tests"
                )
                found = ranks(copy, truth)
            if not found:
                print(f"| {project.name} | {tests} | 0 | | | |")
                break
            first, top = found.count(1) / len(found), 1 - found.count(None) / len(found)
            print(
                f"| {project.name} | {tests} | {len(found)} | {hidden} | {first:.0%} | {top:.0%} |"
            )


if __name__ == "__main__":
    main([Path(each) for each in sys.argv[1:]] or sys.exit(__doc__))
