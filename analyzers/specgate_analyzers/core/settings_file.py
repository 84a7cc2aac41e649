"""Reads `[tool.pytest-specgate]` and checks every value."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, get_args

from specgate_analyzers.core.errors import InputError, did_you_mean
from specgate_analyzers.core.rules import rule_names
from specgate_analyzers.core.settings import TIERS, Kind, LinkSource, Settings, StatedValues, Waiver
from specgate_analyzers.core.toml import tomllib

SETTINGS_FILE = "pyproject.toml"
TABLE = "pytest-specgate"

Reader = Callable[[object], Any]


class BadValue(Exception):
    """Says what a setting should have been. `key` is the word to point at, if not its own name."""

    def __init__(self, message: str, key: str | None = None, setting: str = "") -> None:
        super().__init__(message)
        self.key = key
        self.setting = setting


def read_settings(root: Path) -> Settings:
    try:
        text = (root / SETTINGS_FILE).read_text("utf-8-sig")
    except FileNotFoundError:
        return Settings()
    except (OSError, UnicodeError) as error:
        raise _unreadable(error) from error
    tools = parse_toml(text).get("tool", {})
    try:
        settings = Settings(**_read_table(_own_table(tools)))
    except BadValue as error:
        line = _line_of(error.key, text, error.setting)
        raise InputError(str(error), SETTINGS_FILE, line) from error
    placed = (
        replace(each, line=_line_of(each.criterion, text, "values")) for each in settings.values
    )
    return replace(settings, values=tuple(placed))


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text.removeprefix("\N{BYTE ORDER MARK}"))
    except tomllib.TOMLDecodeError as error:
        raise _unreadable(error) from error


def _unreadable(error: Exception) -> InputError:
    return InputError(f"cannot be read as TOML in UTF-8: {error}", SETTINGS_FILE)


def read_setting(name: str, value: object) -> Any:
    """One setting's checked value, from the file or from its option."""
    return _READERS[name](value)


def _own_table(tools: object) -> Mapping[str, object]:
    if not isinstance(tools, dict):
        return {}
    for name in tools:
        # Settings under a misspelt heading would be dropped silently, `security` among them.
        if name != TABLE and re.fullmatch(r"(?i)pytest.?spec.?gate", name):
            raise BadValue(f"[tool.{name}] is not read: name it [tool.{TABLE}]", name)
    table = tools.get(TABLE, {})
    if not isinstance(table, dict):
        raise BadValue(f"[tool.{TABLE}] must be one table", TABLE)
    return table


def _read_table(table: Mapping[str, object]) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in _READERS:
            raise BadValue(f"unknown setting {key!r}.{did_you_mean(name, _READERS)}", key)
        try:
            values[name] = read_setting(name, value)
        except BadValue as error:
            raise BadValue(f"{key} {error}", error.key or key, key) from error
    return values


def _line_of(key: str | None, text: str, setting: str = "") -> int | None:
    """The first line of our table that holds the key; TOML parsers keep no positions."""
    table = re.search(r"(?i)pytest.?spec.?gate[\"']?[ \t]*[.\]=]", text)
    if not key or not table:
        return None
    word = re.compile(rf"(?m)^[^#\n]*?(?<![\w-]){re.escape(key)}(?![\w-])")
    start = max(text.find(setting, table.start()), table.start())  # where that setting begins
    found = word.search(text, text.rfind("\n", 0, start) + 1)
    return text.count("\n", 0, found.end()) + 1 if found else None


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise BadValue(f"must be true or false, not {value!r}")
    return value


def _texts(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(i, str) and i.strip() for i in items):
        raise BadValue(f"must be a list of strings, not {value!r}")
    return tuple(item.strip() for item in items)


def _elsewhere(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        return dict.fromkeys(_texts(value), "another suite")
    for pattern, where in value.items():
        if not isinstance(where, str) or not where.strip():
            raise BadValue(
                f'must say where {pattern} is tested, as in "{pattern}" = "web/e2e"', pattern
            )
    return value


def _one_of(*choices: str) -> Reader:
    def read(value: object) -> object:
        if value not in choices:
            hint = did_you_mean(str(value), choices)
            raise BadValue(f"must be one of {', '.join(choices)}; not {value!r}.{hint}")
        return value

    return read


def _some_of(*choices: str) -> Reader:
    def read(value: object) -> tuple[object, ...]:
        if not (items := _texts(value)):
            raise BadValue(f"must name at least one of {', '.join(choices)}")
        return tuple(map(_one_of(*choices), items))

    return read


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _count(value: Any) -> int:
    if not _is_number(value) or value < 1 or value != int(value):
        raise BadValue(f"must be a whole number from 1, not {value!r}")
    return int(value)


def _seconds(value: Any) -> float:
    if not _is_number(value) or value < 0:
        raise BadValue(f"must be a number of seconds, not {value!r}")
    return float(value)


def _percent(value: Any) -> float:
    if not _is_number(value) or not 0 <= value <= 100:
        raise BadValue(f"must be a percentage from 0 to 100, not {value!r}")
    # Nobody asks for a score of 0.8%, and reading it so would pass anything.
    return round(float(value) * 100, 6) if value <= 1 else float(value)


def _rule(name: str) -> str:
    if name not in rule_names():
        raise BadValue(f"names no rule: {name!r}.{did_you_mean(name, rule_names())}", name)
    return name


def _severities(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise BadValue('must be a table of rule = "error", "warning" or "off"')
    levels = {}
    for rule, level in value.items():
        try:
            checked = _one_of("error", "warning", "off")(level)
        except BadValue as error:
            raise BadValue(f"of {rule} {error}", rule) from error
        levels[_rule(rule)] = checked
    return levels


def _stated_values(value: object) -> tuple[StatedValues, ...]:
    if not isinstance(value, dict):
        raise BadValue(f'must be written as [tool.{TABLE}.values."feature:ID"] tables')
    stated = []
    for criterion, entry in value.items():
        try:
            stated.append(_stated(criterion, entry))
        except BadValue as error:
            raise BadValue(f"of {criterion} {error}", error.key or criterion) from error
    return tuple(stated)


def _stated(criterion: str, entry: object) -> StatedValues:
    keys = ("require", "ignore")
    if any(mark in criterion for mark in "*?["):
        raise BadValue("must name one criterion, without wildcards")
    if not isinstance(entry, dict) or not entry:
        raise BadValue("must be a table with `require` or `ignore`")
    for key in entry:
        if key not in keys:
            hint = did_you_mean(key, keys) or " An ID with a dot needs quotes."
            raise BadValue(f"has the unknown key {key!r}.{hint}", key)
    require, ignore = (_texts(entry.get(key, [])) for key in keys)
    if both := set(require) & set(ignore):
        raise BadValue(f"both requires and ignores {min(both)}")
    return StatedValues(criterion, require, ignore)


def _waivers(value: object) -> tuple[Waiver, ...]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise BadValue(f"must be written as [[tool.{TABLE}.waivers]] tables")
    waivers = []
    for number, entry in enumerate(value, 1):
        try:
            waivers.append(_waiver(entry))
        except BadValue as error:
            raise BadValue(f"entry {number} {error}", error.key) from error
    return tuple(waivers)


def _waiver(entry: dict[str, Any]) -> Waiver:
    known = [field.name for field in fields(Waiver)]
    for key, value in entry.items():
        if key not in known:
            raise BadValue(f"has the unknown key {key!r}.{did_you_mean(key, known)}", key)
        if key != "expires" and not (isinstance(value, str) and value.strip()):
            raise BadValue(f"needs text for {key}, not {value!r}", key)
    if missing := [key for key in ("reason", "owner", "ticket", "expires") if key not in entry]:
        raise BadValue(f"lacks {' and '.join(missing)}")
    if entry.keys().isdisjoint({"criterion", "rule", "test", "mutant"}):
        raise BadValue("must say what it waives: a criterion, rule, test or mutant")
    if "rule" in entry:
        _rule(entry["rule"])
    return Waiver(**{**entry, "expires": _day(entry["expires"])})


def _day(value: object) -> date:
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        message = f"needs expires as a date such as 2027-03-01, not {value!r}"
        raise BadValue(message, str(value)) from None


_READERS: dict[str, Reader] = {
    "paths": _texts,
    "require": _some_of(*get_args(Kind)),
    "deferred": _texts,
    "tested_elsewhere": _elsewhere,
    "critical": _texts,
    "security": _texts,
    "challenge": _texts,
    "values": _stated_values,
    "links": _some_of(*get_args(LinkSource)),
    "assertion_helpers": _texts,
    "sensor": _one_of(*TIERS),
    "source": _texts,
    "exclude": _texts,
    "operators": _one_of("all", "specgate", "mutmut"),
    "min_score": _percent,
    "workers": _count,
    "budget": _seconds,
    "cache": _flag,
    "start_method": _one_of("auto", "fork", "spawn"),
    "strict": _flag,
    "severity": _severities,
    "waivers": _waivers,
}
