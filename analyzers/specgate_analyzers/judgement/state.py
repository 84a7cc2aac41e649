"""Which checks look at the state after an action, as against the action's own answer."""

import ast
from collections.abc import Sequence

from specgate_analyzers.judgement.pins import Pin
from specgate_analyzers.places import Place

_ANSWERS = "stdout stderr out err output readouterr caplog message error detail"
_SAYS_WHAT_IS_LEFT = ("equals", "falsy", "lacks", "call-count")


def state_pins(pins: Sequence[Pin], proofs: Sequence[Pin], actions: Sequence[Place]) -> list[Pin]:
    """Of one test's pins. `proofs` are those that assert the criterion's values."""
    answers = [pin for pin in pins if _is_refusal(pin)] or [*proofs]
    candidates = [pin for pin in pins if _may_be_state(pin)]
    if not answers:
        return [pin for pin in candidates if not pin.is_code and _follows(pin, actions[-1:])]
    answer = min(answers, key=pins.index)
    origin = _origin(answer.fact.subject)
    deed = [action for action in actions if _origin(action.text) == origin][:1]
    later = {id(pin) for pin in pins[pins.index(answer) :]}

    def is_after(pin: Pin) -> bool:
        return id(pin) in later or (answer.relation != "raises" and _follows(pin, deed))

    def is_apart(pin: Pin) -> bool:
        if pin.fact is answer.fact and not (pin.nested and not _is_refusal(answer)):
            return False
        if _origin(pin.fact.subject) != origin or pin.fact.computed:
            return True
        if answer.holder and not _is_refusal(answer):  # the answer itself shows what was kept
            return not pin.is_code and pin not in proofs
        return _is_read_from_receiver(answer, pin)

    return [pin for pin in candidates if is_after(pin) and is_apart(pin)]


def _is_refusal(pin: Pin) -> bool:
    if pin.relation == "raises":
        return True
    if not pin.is_code or pin.number is None:
        return False
    return pin.number not in (0, *range(200, 400)) or pin.relation == "differs"


def _may_be_state(pin: Pin) -> bool:
    if pin.fact.of_error or pin.relation == "raises":
        return pin.relation == "raises" and pin.check.strength == "sound"  # it is not there
    if any(pin.is_about(_ANSWERS) and not pin.fact.computed for _ in pin.labels[:1]):
        return False
    if pin.relation == "call-count":
        return pin.number == 0 or pin.check.strength == "sound"
    return pin.relation in _SAYS_WHAT_IS_LEFT or pin.check.strength == "sound"


def _follows(pin: Pin, actions: Sequence[Place]) -> bool:
    place = pin.check.via[0] if pin.check.via else pin.check.place
    last = place.line + place.text.count("\n")
    late = pin.check.phase == "teardown"
    return late or all(action.file != place.file or action.line <= last for action in actions)


def _is_read_from_receiver(answer: Pin, pin: Pin) -> bool:
    """`cart.items` after `cart.clear()` is state, though both start from the same `Cart()`."""
    return not answer.holder and pin.fact.subject != answer.fact.subject and bool(pin.holder)


def _origin(source: str) -> str:
    """The call whose result an expression reads: `pay(9)` for `len(pay(9).json()["items"])`."""
    try:
        node = ast.parse(source.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError):
        return source
    while inner := _inner(node):
        node = inner
    return ast.unparse(node)


def _inner(node: ast.expr) -> ast.expr | None:
    if isinstance(node, ast.Attribute | ast.Subscript | ast.Await):
        return node.value
    if not isinstance(node, ast.Call):
        return None
    name = node.func.attr if isinstance(node.func, ast.Attribute) else ast.unparse(node.func)
    if name in ("len", "str", "int", "list", "set", "sorted", "dict", "loads") and node.args:
        return node.args[0]
    reads = name in ("json", "get_json", "get_data", "lower", "upper", "strip", "decode", "split")
    keyed = name == "get" and isinstance(node.func, ast.Attribute) and _inner(node.func.value)
    return node.func if reads or keyed else None
