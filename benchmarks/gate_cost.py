"""What the gate costs on a real project, cold and after an edit, as CPU time against plain pytest.

    python benchmarks/gate_cost.py PROJECT [PYTEST ARGUMENTS ...]

Run it with the project's own Python, on a scratch checkout whose tests are linked. Arguments that
start with `--spec-` go to the gate alone. It adds a statement to one function that the linked tests
run, then to one linked test, and puts both files back. Each is the middle one in the report.
"""

import ast
import json
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from timing import PYTEST, WITH_BYTECODE, measure


def function_at(path: Path, line: int) -> ast.AST | None:
    """The outermost function that holds this line, decorators included."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = min(each.lineno for each in (node, *node.decorator_list))
            if first <= line <= node.end_lineno and node.body[-1].lineno > node.lineno:
                return node
    return None


@contextmanager
def edited(root: Path, places: list[dict]) -> Iterator[str]:
    """Adds a harmless statement to the middle one of the functions at these places."""
    found = {
        (place["file"], function.lineno): function
        for place in places
        if place["file"].endswith(".py")
        and (function := function_at(root / place["file"], place["line"]))
    }
    file, line = sorted(found)[len(found) // 2]
    function, original = found[file, line], (root / file).read_bytes()
    lines, last = original.splitlines(keepends=True), function.body[-1]
    start = min(each.lineno for each in (last, *getattr(last, "decorator_list", ())))
    lines.insert(start - 1, lines[last.lineno - 1][: last.col_offset] + b"_edited = True\n")
    (root / file).write_bytes(b"".join(lines))
    try:
        yield f"{file}::{function.name}"
    finally:
        (root / file).write_bytes(original)


def main(folder: str, *arguments: str) -> None:
    root = Path(folder).resolve()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        common = [*PYTEST, "-q", "-o", f"cache_dir={scratch / 'cache'}"]
        report = scratch / "report.json"

        def plain() -> float:
            words = (word for word in arguments if not word.startswith("--spec-"))
            return measure(*common, *words, root=root, env=WITH_BYTECODE).cpu_seconds

        def gate(label: str, option: str = "--spec-coverage") -> dict:
            report.unlink(missing_ok=True)
            options = (option, "--spec-no-write", f"--spec-json={report}")
            run = measure(*common, *arguments, *options, root=root, env=WITH_BYTECODE)
            result = json.loads(report.read_text("utf-8")) if report.exists() else None
            if not result or result["blockers"]:
                sys.exit(f"the gate gave no verdict:\n{run.output}")
            judged = sum(len(feature["criteria"]) for feature in result["features"])
            counts = f"{judged} criteria, {len(result['mutants'])} mutants"
            print(f"{run.cpu_seconds / usual:5.1f}×  {label} ({counts})", flush=True)
            return result

        plain()  # fills the bytecode caches
        usual = plain()
        print(f"plain pytest: {usual:.2f} s of CPU time", flush=True)
        result = gate("cold")
        gate("warm")
        function = stack.enter_context(edited(root, result["mutants"]))
        result = gate(f"after an edit to {function}")
        reaching = {test for mutant in result["mutants"] for test in mutant["tests"]}
        criteria = (each for feature in result["features"] for each in feature["criteria"])
        linked = {link["test"] for criterion in criteria for link in criterion["links"]}
        tests = [test for test in result["tests"] if test["id"] in linked & reaching]
        test = stack.enter_context(edited(root, tests))
        gate(f"--spec-changed, after an edit to {test}", "--spec-changed")


if __name__ == "__main__":
    main(*sys.argv[1:])
