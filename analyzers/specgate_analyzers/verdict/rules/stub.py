from specgate_analyzers.core.findings import Finding, Rule
from specgate_analyzers.python.stubs import Stub
from specgate_analyzers.specs.model import Criterion

RULE = Rule(
    name="stub",
    category="claim",
    severity="error",
    summary="A criterion's tests run a function that has no body yet.",
    documentation="""\
The tests pass through a function that does nothing, so whatever it stands for is neither built nor
checked.

```python
def cancel(order):
    send_refund(order)
    order.state = "cancelled"

def send_refund(order):
    pass
```

A body of only `pass`, `...` or `raise NotImplementedError` counts. Abstract methods, protocols,
overloads and hooks do not. An empty body is an error only when `--spec-base` shows that the change
brought it, and a warning otherwise.

Write the function and assert its effect. If it is empty on purpose, say so with `@abstractmethod`
or a `Protocol`, or waive the finding.
""",
)


def stub(found: Stub, criterion: Criterion, test: str, brought: bool) -> Finding:
    excused = found.empty and not brought
    return RULE.finding(
        f"its tests run `{found.name}`, whose whole body is `{found.body}`",
        fix=f"write `{found.name}` and assert its effect, or remove the call",
        place=found.place,
        related=(criterion.place,),
        criterion=criterion,
        test=test,
        detail=f"{found.place.file}:{found.name}",
        severity="warning" if excused else None,
    )
