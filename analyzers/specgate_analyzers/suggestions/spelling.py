"""How criteria are written into Python source."""

import json
import re
from collections import Counter

from specgate_analyzers.specs.ids import key_of
from specgate_analyzers.specs.model import Criterion, Specs, criteria_of

# LOGIN-02 belongs to one feature for good; the next spec will have its own 1.2, AC-01 and REQ-1.
_OWN_PREFIX = re.compile(r"(?!REQ|NFR|EDGE)[A-Z]{3,}[-_][\w-]*\d")


def marker_ids(specs: Specs) -> dict[str, str]:
    """By each criterion's key, the ID for its marker: one that later specs leave unambiguous."""
    features = specs.all_features
    criteria = criteria_of(features)
    uses = Counter(key_of(name) for each in criteria for name in {each.id, *each.aliases})
    uses.update(key_of(group.id) for feature in features for group in feature.groups)

    def stands_alone(criterion: Criterion) -> bool:
        return bool(_OWN_PREFIX.fullmatch(criterion.id)) and uses[key_of(criterion.id)] == 1

    return {each.key: each.id if stands_alone(each) else each.key for each in criteria}


def string_literal(text: str) -> str:
    """In double quotes, as formatters want it. JSON's escapes are Python's too."""
    return json.dumps(text, ensure_ascii=False)
