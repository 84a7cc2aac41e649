"""What a failed action had written stays, where the criterion says that it must not."""

import ast
from collections.abc import Iterator

from specgate_analyzers.mutants.light.attack import Attack, attack, quoted
from specgate_analyzers.mutants.light.codebase import Statement
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.light.writes import is_commit, is_droppable, writes_of
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import Edit
from specgate_analyzers.mutants.operators.statements import dropped
from specgate_analyzers.python.syntax import last_name, statement_call

_OPERATOR = "rollback"
_ADVICE = (
    "let the action fail after its first write; then read the state afresh, "
    "not from an object that the test already holds, and assert that it is as before"
)


def attacks(reach: Reach) -> Iterator[Attack]:
    meaning = reach.meaning
    if not meaning.keeps_state:
        return
    target = quoted((meaning.of_kind("forbidden-write", "denial") or meaning.promises)[0].text)
    undoing = [site for site in filter(reach.may_mutate, reach.actions) if _undoes(reach, site)]
    yield from attack("outcome", target, _ADVICE, map(_not_undone, undoing))
    yield from attack("outcome", target, _ADVICE, _without_transaction(reach), "observed")


def _undoes(reach: Reach, site: Statement) -> bool:
    if last_name(statement_call(site.node)) == "rollback":
        return bool(_written_before(reach, site))
    in_handler = isinstance(site.source.parents[site.node], ast.ExceptHandler)
    if not (in_handler and is_droppable(site.node)):
        return False
    # Any other write in a handler undoes only if it is to the same place; it may be a log.
    return _destination(site.node) in map(_destination, _written_before(reach, site))


def _written_before(reach: Reach, undoing: Statement) -> list[ast.stmt]:
    """The writes that its function went on from. One that failed leaves nothing to take back."""
    earlier = [
        site
        for site in reach.actions
        if site.function == undoing.function
        and site.node.lineno < undoing.node.lineno
        and not (is_commit(site.node) or hasattr(site.node, "body"))
    ]
    return [site.node for site in earlier[:-1] if writes_of(reach.code).of(site)]


def _destination(statement: ast.stmt) -> str:
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0])
    if isinstance(statement, ast.AugAssign):
        return ast.unparse(statement.target)
    call = statement_call(statement)
    if call is None:
        return ast.unparse(statement)
    return ast.unparse(call.func.value if isinstance(call.func, ast.Attribute) else call.func)


def _not_undone(site: Statement) -> Mutant | None:
    source, call = site.source, statement_call(site.node)
    if call and isinstance(call.func, ast.Attribute) and call.func.attr == "rollback":
        # Merely dropped, it would change nothing: a session that closes rolls back too.
        commit = source.code(call.func).removesuffix("rollback") + "commit"
        return source.mutant(Edit(call.func, _OPERATOR, commit))
    return source.mutant(dropped(source, site.node, _OPERATOR))


def _without_transaction(reach: Reach) -> Iterator[Mutant | None]:
    """Django's `atomic`, as a decorator or a block."""
    for function in reach.functions:
        source = function.source
        description = f"`{function.node.name}` runs in no transaction"
        for decorator in function.node.decorator_list:
            if last_name(decorator) == "atomic":
                yield source.mutant(Edit(decorator, _OPERATOR, "(lambda f: f)", description))
    for site in reach.expressions:
        if (
            isinstance(site.source.parents[site.node], ast.withitem)
            and last_name(site.node) == "atomic"
        ):
            idle = '__import__("contextlib").nullcontext()'
            description = f"{site.source.quote(site.node)} begins no transaction"
            yield site.source.mutant(Edit(site.node, _OPERATOR, idle, description))
