"""What an expression is made of, whatever its spacing and quotes."""

import ast

from specgate_analyzers.python.syntax import last_name

# These hand on what they are given, or what they are called on, in another form.
_CONVERTERS = ("len", "str", "int", "list", "set", "sorted", "dict", "loads")
_READERS = ("json", "get_json", "get_data", "lower", "upper", "strip", "decode", "split")


def spelt(node: ast.AST) -> str:
    try:
        return ast.unparse(node)
    except ValueError:  # before Python 3.12, an f-string cannot hold every expression
        return ast.dump(node)


def root_of(node: ast.expr) -> ast.expr:
    """The call or variable that a value is read from: `pay(9)` for `len(pay(9).json()["a"])`."""
    while inner := _inner(node):
        node = inner
    return node


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def callee_of(node: ast.AST) -> str:
    return last_name(node) if isinstance(node, ast.Call) else ""


def functions_in(node: ast.AST) -> frozenset[str]:
    return frozenset(filter(None, map(callee_of, ast.walk(node))))


def variables_in(node: ast.AST) -> frozenset[str]:
    return frozenset(each.id for each in _uncalled(node) if isinstance(each, ast.Name))


def fields_in(node: ast.AST) -> frozenset[str]:
    """The attributes that are read and not called, and the texts that may serve as keys."""
    found = set()
    for each in _uncalled(node):
        match each:
            case ast.Attribute(_, name) | ast.Constant(str() as name):
                found.add(name)
    return frozenset(found)


def attributes_in(node: ast.AST) -> frozenset[str]:
    found = (each for each in ast.walk(node) if isinstance(each, ast.Attribute))
    return frozenset(each.attr for each in found if spelt(each.value) not in ("self", "cls"))


def fields_collected_in(node: ast.AST) -> frozenset[str]:
    """`id` for `[row["id"] for row in rows]`."""
    found: set[str] = set()
    for each in ast.walk(node):
        if isinstance(each, ast.ListComp | ast.SetComp | ast.GeneratorExp):
            found |= fields_in(each.elt) | functions_in(each.elt)
        elif isinstance(each, ast.DictComp):
            found |= fields_in(each.key) | fields_in(each.value)
    return frozenset(found)


def searches_in(node: ast.AST) -> tuple[tuple[str, str], ...]:
    found = []
    for each in ast.walk(node):
        match each:
            case ast.Call(ast.Attribute(_, method), [ast.Constant(str() as text), *_]):
                found.append((method, text))
    return tuple(found)


def _uncalled(node: ast.AST) -> list[ast.AST]:
    called = {each.func for each in ast.walk(node) if isinstance(each, ast.Call)}
    return [each for each in ast.walk(node) if each not in called]


def _inner(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Attribute(inner) | ast.Subscript(inner) | ast.Await(inner):
            return inner
        case ast.Call(ast.Name(name) | ast.Attribute(_, "loads" as name), [inner, *_]):
            return inner if name in _CONVERTERS else None
        case ast.Call(ast.Attribute(owner, name)):
            # `reply.json().get("id")` reads a key, but `client.get("/")` is a request.
            if name in _READERS or (name == "get" and _inner(owner)):
                return owner
    return None
