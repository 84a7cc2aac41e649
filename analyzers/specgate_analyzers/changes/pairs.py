"""Pairs what stood at the base with what stands now."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def pair_by(
    key: Callable[[Item], Hashable],
    olds: Iterable[Item],
    news: Iterable[Item],
    pairs: dict[Item, Item],
) -> None:
    """Gives each old item that has no partner yet the first new one with its key."""
    waiting = defaultdict(list)
    for new in reversed(list(news)):
        waiting[key(new)].append(new)
    for old in olds:
        if old not in pairs and (found := waiting.get(key(old))):
            pairs[old] = found.pop()
