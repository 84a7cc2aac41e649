"""The conditions in the code that a criterion's tests run, and what each decides."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from specgate_analyzers.mutants.light.codebase import InFile, Statement
from specgate_analyzers.mutants.light.reach import Reach
from specgate_analyzers.mutants.model import Mutant
from specgate_analyzers.mutants.mutable_file import MutableFile
from specgate_analyzers.mutants.operators.conditions import forced, is_condition
from specgate_analyzers.python.syntax import Exit, is_none, last_name, number_of, text_of

_Read = ast.Name | ast.Attribute | ast.Subscript
_NOTHINGS = frozenset({"None", "0", "0.0", "False", "True", "[]", "()", "{}", '""', "''"})
_SEARCHES = frozenset({"next", "any", "all"})
_COLLECTING = frozenset({"append", "add", "extend", "print", "echo"})


@dataclass(frozen=True)
class Atom:
    """A part of a condition that has no `and`, `or` or `not`."""

    node: ast.expr
    sign: bool  # the value with which it helps to make the condition true

    @property
    def state(self) -> tuple[str, bool] | None:
        """The state that it asks for, and its value in that state: `locked`, for `user.locked`."""
        node = self.node
        if not isinstance(node, ast.Compare):
            return (name, True) if (name := key_name(node)) else None
        operator, other = node.ops[0], node.comparators[0]
        if len(node.ops) > 1 or not isinstance(operator, ast.Is | ast.IsNot | ast.Eq | ast.NotEq):
            return None
        equal = isinstance(operator, ast.Is | ast.Eq)
        if is_none(other):
            return key_name(node.left), not equal
        name = text_of(other) or (last_name(other) if last_name(other).isupper() else "")
        return (name, equal) if name else None

    @property
    def shows_state(self) -> bool:
        """Whether being in its state makes the condition true."""
        return self.state is not None and self.state[1] == self.sign

    @property
    def is_presence(self) -> bool:
        """Whether it only asks if a thing is there: `user`, `user is None`."""
        node = self.node
        if not isinstance(node, ast.Compare):
            return isinstance(node, ast.Name)
        return isinstance(node.left, ast.Name) and is_none(node.comparators[0])

    @property
    def is_lookup(self) -> bool:
        absent = isinstance(self.node, ast.Compare) and isinstance(self.node.ops[0], ast.NotIn)
        return absent or self.is_presence

    @property
    def is_mismatch(self) -> bool:
        """Whether it finds that two things differ: `a != b`, `not verify(a, b)`."""
        if isinstance(self.node, ast.Compare):
            return isinstance(self.node.ops[0], ast.NotEq if self.sign else ast.Eq)
        return isinstance(self.node, ast.Call) and bool(self.node.args) and not self.sign


@dataclass(frozen=True)
class Guard:
    statement: Statement
    test: ast.expr
    ran: frozenset[bool]  # the branches that the tests took, where lines can tell

    @property
    def source(self) -> MutableFile:
        return self.statement.source

    @property
    def owner(self) -> ast.AST:
        return self.source.parents[self.test]

    @cached_property
    def atoms(self) -> list[Atom]:
        found, pending = [], [Atom(self.test, True)]
        for atom in pending:
            if isinstance(atom.node, ast.BoolOp):
                pending.extend(Atom(part, atom.sign) for part in atom.node.values)
            elif isinstance(atom.node, ast.UnaryOp) and isinstance(atom.node.op, ast.Not):
                pending.append(Atom(atom.node.operand, not atom.sign))
            else:
                found.append(atom)
        return found

    def branch(self, value: bool) -> list[Statement]:
        if not isinstance(self.owner, ast.If):
            return []
        block = self.owner.body if value else self.owner.orelse
        return [InFile(self.source, node) for node in block]

    @property
    def branches(self) -> list[Statement]:
        return self.branch(True) + self.branch(False)

    @property
    def exit(self) -> ast.stmt | None:
        """The `return`, `raise`, `continue` or `break` that ends its body."""
        last = self.owner.body[-1] if isinstance(self.owner, ast.If) else None
        stops = isinstance(last, ast.Expr) and last_name(last.value) in ("abort", "exit", "error")
        return last if stops or isinstance(last, Exit) else None

    @property
    def passing(self) -> bool | None:
        """For a filter, the value that lets an item through."""
        if isinstance(self.owner, ast.comprehension):
            consumer = self.source.parents[self.source.parents[self.owner]]
            return None if last_name(consumer) in _SEARCHES else True
        if isinstance(self.exit, ast.Continue):
            return False
        in_loop = isinstance(self.source.parents[self.owner], ast.For | ast.AsyncFor)
        if not (in_loop and isinstance(self.owner, ast.If)) or self.owner.orelse:
            return None
        action = getattr(self.owner.body[-1], "value", None)
        return True if isinstance(action, ast.Yield) or last_name(action) in _COLLECTING else None

    @cached_property
    def is_shortcut(self) -> bool:
        """Whether later code may come to the same result, as after `if not items: return 0`."""
        if not isinstance(self.exit, ast.Return) or not self.is_asked_again(self.test):
            return False
        given = self.exit.value
        if isinstance(given, _Read):
            return True
        is_nothing = given is None or self.source.code(given) in _NOTHINGS
        return is_nothing and any(map(_is_emptiness, self.atoms))

    def is_asked_again(self, part: ast.expr) -> bool:
        """Whether later code reads all that a part reads, and so may refuse the same input."""
        function, body = self.source.function_of(self.test), self.branch(True)
        if function is None or not body:
            return False
        end = body[-1].node.end_lineno or 0
        later = (
            node for node in ast.walk(function) if isinstance(node, _Read) and node.lineno > end
        )
        return set(map(ast.unparse, reads(part))) <= set(map(ast.unparse, later))

    def subjects(self, atom: Atom) -> list[str]:
        """The names that an atom is about, less the variable of the loop that it stands in."""
        around = self.source.ancestors(atom.node)
        loops = (node for node in around if isinstance(node, ast.For | ast.comprehension))
        items = {last_name(node) for loop in loops for node in ast.walk(loop.target)}
        names = [key_name(node) for node in reads(atom.node)]
        if atom.state:
            names.insert(0, atom.state[0])
        return [name for name in dict.fromkeys(names) if name and name not in items]

    def forcing(self, part: ast.expr, value: bool, operator: str = "condition") -> Mutant | None:
        return self.source.mutant(forced(self.source, part, value, operator))


@lru_cache(maxsize=1)
def guards_of(reach: Reach) -> list[Guard]:
    found = []
    for each in reach.expressions:
        if is_condition(each.source, each.node) and not isinstance(each.node, ast.Constant):
            statement = InFile(each.source, each.source.statement_of(each.node))
            found.append(Guard(statement, each.node, _branches(reach, statement, each.node)))
    return found


def _branches(reach: Reach, site: Statement, test: ast.expr) -> frozenset[bool]:
    node = site.node
    if not isinstance(node, ast.If) or test is not node.test or node.body[0].lineno == node.lineno:
        return frozenset()
    ran = reach.acted if site in reach.acted else reach.ran

    def entered(block: list[ast.stmt]) -> bool:
        return any(InFile(site.source, each) in ran for each in block)

    if not entered(node.body):
        return frozenset({False})
    return frozenset({True, False} if entered(node.orelse) else {True})


def reads(test: ast.expr) -> Iterator[ast.expr]:
    """The variables, attributes and items that a condition reads; not its constants."""
    pending = [test]
    for node in pending:
        if isinstance(node, ast.Call) and last_name(node) == "isinstance":
            pending.extend(node.args[:1])
        elif isinstance(node, ast.Call):
            owner = [node.func.value] if isinstance(node.func, ast.Attribute) else []
            asks_owner = owner and not node.args and last_name(node).startswith(("is_", "has_"))
            pending.extend([node.func] if asks_owner else [*owner, *node.args])
        elif isinstance(node, _Read):
            if not last_name(node).isupper():
                yield node
        else:
            pending.extend(n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr))


def key_name(node: ast.expr) -> str:
    """What an expression is about: `tag` for `note["tag"]`, `note.tag` and `note.get("tag")`."""
    if isinstance(node, ast.Subscript):
        return text_of(node.slice) or ""
    if isinstance(node, ast.Call) and last_name(node) == "get" and node.args:
        return text_of(node.args[0]) or ""
    return last_name(node)


def _is_emptiness(atom: Atom) -> bool:
    node = atom.node
    if isinstance(node, ast.Compare):
        return number_of(node.comparators[0]) in (0, 1, 2) or is_none(node.comparators[0])
    return not atom.sign
