import re
from collections.abc import Iterator, Sequence

from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.judgement.assertions import Asserted
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="private-evidence",
    category="shallow",
    severity="warning",
    summary="The criterion's tests assert only private attributes.",
    documentation="""\
A criterion describes what a user can observe. A private attribute can hold the right value while
the public behaviour is wrong, and a harmless refactoring breaks the test.

```python
@pytest.mark.spec("1.1")
def test_deposit(account):
    account.deposit(50)
    assert account._balance == 50
```

Assert through the public interface: `assert account.balance() == 50`.
""",
)

# Special names and a named tuple's methods are not the project's secrets.
_PRIVATE = re.compile(r"_(?!_\w*__$|asdict$|fields$|replace$)\w+")


def check(criterion: Criterion, assertions: Sequence[Asserted]) -> Iterator[Finding]:
    names = [_private_name(each) for each in assertions]
    if names and all(names):
        yield RULE.finding(
            f"its tests assert only private attributes, such as `{names[0]}`",
            fix="assert what a caller can observe",
            place=assertions[0].check.place,
            related=(criterion.place,),
            criterion=criterion,
            test=assertions[0].test,
        )


def _private_name(assertion: Asserted) -> str:
    fact = assertion.fact
    return next(
        (name for name in fact.path if name in fact.attributes and _PRIVATE.fullmatch(name)),
        "",
    )
