from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.core.places import Place

RULE = Rule(
    name="unlinked-test",
    category="link",
    severity="warning",
    summary="A test in a linked file, or new since the base, links to no criterion.",
    documentation="""\
Either the test proves a criterion and is not counted, or it checks behaviour that no spec asks for.

```python
@pytest.mark.spec("PAY-01")
def test_payment(): ...

def test_payment_in_two_currencies(): ...
```

Link it, or add the behaviour to the spec. `pytest-specgate link` suggests criteria for it.
""",
)


def unlinked_test(test: str, place: Place, feature: str | None, is_new: bool = False) -> Finding:
    which = "this new test" if is_new else "unlike others in its file, this test"
    return RULE.finding(
        f"{which} links to no criterion",
        fix='mark it with `@pytest.mark.spec("ID")`, or add its behaviour to the spec',
        place=place,
        feature=feature,
        test=test,
    )
