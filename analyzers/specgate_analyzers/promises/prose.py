"""What clauses say in words alone: nothing changes, nothing is raised, or nothing observable."""

import re
from collections.abc import Sequence

from specgate_analyzers.language.tokens import NOTHING
from specgate_analyzers.promises.clauses import Clause
from specgate_analyzers.promises.codes import is_success_code
from specgate_analyzers.promises.model import Expected
from specgate_analyzers.promises.splitting import VERBS

_GRAMMAR = (
    *("modal", "be", "not", "no", "without", "and", "or", "article", "filler", "every"),
    *("of", "to", "as", "with", "by", "for", "place"),
)
_PARTICLES = ("in", "out", "on", "off", "up", "again")
_CODE_WORDS = ("status", "code", "response", "exit", "give", "pass")
_OF_THE_ANSWER = (
    *("raise", "fail", "error", "exit", "give", "show", "contain", "message", "output"),
    *("pass", "consume", "admit"),
)
# Korean, Chinese and Japanese say "is not saved" and "stays unchanged" in few ways.
_UNCHANGED_IN_CJK = re.compile(
    r"(?:저장|변경|수정|생성|삭제)[하되]지|변하지|保持不[变變]|不[会會]?被?(?:保存|修改)|(?:保存|変更)(?:し|され)ない"
)


def kept_state(stated: Sequence[tuple[Clause, Sequence[Expected]]]) -> str:
    """The clause which says that some state stays as it was, if there is one."""
    for clause, values in stated:
        # In "stays unchanged at 100" the value is the state to check.
        has_value = any(each.certain and each.kind in ("number", "text") for each in values)
        if _says_unchanged(clause) and (not has_value or clause.has("fail", "give", "raise")):
            return clause.text
    if any(_is_refusal(value) for _, values in stated for value in values):
        return next((clause.text for clause, _ in stated if _says_spared(clause)), "")
    return ""


def _is_refusal(value: Expected) -> bool:
    failed = value.kind in ("status", "exit") and not is_success_code(value)
    declined = value.kind == "boolean" and not (value.options[0] or value.field or value.about)
    return not value.negated and (failed or declined or value.kind == "exception")


def _says_unchanged(clause: Clause) -> bool:
    for index, token in enumerate(clause.tokens):
        goes_on = token.key.startswith("as ") and clause[index + 1].has(*VERBS)  # "as it is made"
        if token.has("unchanged") and not goes_on:
            return True
        # "before anything is saved", unlike "ask for a name before anything else"
        if token.has("sooner") and clause.has("change", "call", "fail", "raise", "exit", "status"):
            return True
        onward = {tag for each in clause.after(index, 4) for tag in each.tags}
        if token.has("keep") and "former" in onward and "generic" not in onward:
            return True
        if token.key in ("cannot", "can't"):  # a refusal is all that this asks for
            continue
        if token.has("not", "no", "without") and _denies(clause, index, "change", "call"):
            return True
        if token.kind == "word" and _UNCHANGED_IN_CJK.search(token.text):
            return True
    return False


def _says_spared(clause: Clause) -> bool:
    """Beside a refusal, whatever is not done, or is kept, is state that must stay as it was."""
    if clause.language != "english" or clause.has(*_OF_THE_ANSWER):
        return False
    if any(each.key.startswith(("still", "remain", "stay")) for each in clause.tokens):
        return True
    verbless = clause[0].has("no") and not clause.has("be", "modal")  # "and no stack trace"
    if verbless or any(each.is_literal for each in clause.tokens):
        return False
    return clause.has("keep") or (clause.has("not", "no") and not clause.has("with"))


def says_no_raise(clause: Clause) -> bool:
    swallows = any(each.key.startswith(("swallow", "suppress")) for each in clause.tokens)
    if clause.has("silently") or (swallows and clause.has("error")):
        return True
    return _denial_of_error(clause) is not None


def _denial_of_error(clause: Clause) -> int | None:
    """Where "not raise" or "without an error" begins."""
    for index, token in enumerate(clause.tokens):
        if token.has("not", "no", "without") and _denies(clause, index, "raise", "error", "fail"):
            return index
    return None


def _denies(clause: Clause, index: int, *tags: str) -> bool:
    """Whether the negation at `index` is of a word with one of these tags."""
    negation = clause[index]
    if negation.has("no") and clause[index - 1].has(*tags):  # "changes nothing", "sends no mail"
        return True
    onward = [each for each in clause.after(index) if not each.has(*_GRAMMAR)]
    if not onward:
        return False
    if clause.verb_last and onward[-1].has(*tags):
        return True
    if negation.has("no"):  # "no file is written", but not "no books"
        passive = any(
            each.has("be", "modal") or each.key.endswith(("ed", "written", "sent"))
            for each in clause.after(index, 4)
        )
        passive = passive and not clause[index - 1].has("with")  # describes what is made
        named = onward[0].has(*tags) and onward[0].has("event", "error")
        return named or (passive and any(each.has(*tags) for each in onward[:4]))
    if onward[0].has("produce", "give") and onward[1:] and onward[1].has("event", "error"):
        return onward[1].has(*tags) or onward[0].has(*tags)  # "not make changes"
    return onward[0].has(*tags)


def says_only_success(clause: Clause, values: Sequence[Expected]) -> bool:
    """Whether a clause asks for no more than a success code, or a call that does not raise."""
    if not all(is_success_code(value) for value in values):
        return False
    denial = _denial_of_error(clause)
    predicate = clause.tokens[clause.predicate : denial]
    told = [each for each in predicate if not each.has(*_GRAMMAR) and each.kind != "mark"]
    if denial is not None and all(each.has("raise") for each in told):
        return True
    if clause[0].has("no"):
        return False
    if not values and _grants_an_action(clause):
        return True
    if not values:
        others = [each for each in told if not each.has("give", "pass") or each.text.isupper()]
        objects = 1 if any(each.has("consume") and each.has("pass") for each in told[:2]) else 0
        acts_again = clause.has("and") and any(each.has(*VERBS) for each in others)
        return bool(told) and len(others) <= objects and not acts_again
    if told and told[0].has("reply", "exit", "pass"):  # its object is the request
        figure = next((at for at, each in enumerate(told) if each.is_literal), 0)
        told = told[figure:]
    return all(
        each.is_literal or each.has(*_CODE_WORDS) or each.text[0].isupper() or each.key[1:] == "xx"
        for each in told
    )


def _grants_an_action(clause: Clause) -> bool:
    """As "the rider can sign in again" does. With an object, it says what the action gives."""
    onward = [each for each in clause.tokens[clause.predicate :] if each.kind != "mark"]
    if len(onward) < 2 or onward[0].key not in ("can", "may"):
        return False
    if any(each.has("not", "no", "be") for each in onward):
        return False
    # Of "try to pay", the last verb is the action.
    action = onward[3:] if len(onward) > 3 and onward[2].has("to") else onward[1:]
    return all(each.key in _PARTICLES for each in action[1:])


def is_vague(clause: Clause) -> bool:
    """Whether a clause, less its praise and its empty verbs, says next to nothing."""
    onward = (each for each in clause.tokens[clause.predicate :] if not each.has("modal", "filler"))
    opening = next(onward, NOTHING)
    if opening.key.startswith("work") and not any(onward):
        return True
    if not clause.has("vague", "handle") or (opening.has("vague") and opening.has("verb")):
        return False  # "clear the cart" is no praise
    predicate = [each for each in clause.tokens[clause.predicate :] if each.kind != "mark"]
    told = [each for each in predicate if not each.has(*_GRAMMAR, "vague", "handle", "generic")]
    if any(each.is_literal for each in told):
        return False
    verb = next((each for each in predicate if not each.has(*_GRAMMAR, "vague")), None)
    if verb and verb.has("handle"):
        return len(told) <= (4 if clause.has("vague") else 2) and not clause.has("as", "by")
    if not clause.has("vague") or any(each.has("error") for each in clause.tokens):
        return False
    if verb and verb.has(*VERBS) and not verb.has("generic", "give"):
        return False
    manner = any(each.has("vague") and each.key.endswith(("ly", "mente")) for each in predicate)
    shows_something = verb and verb.has("show", "give") and manner
    return len(told) <= (0 if shows_something else 2)
