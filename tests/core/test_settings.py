from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specgate_analyzers.core.errors import InputError
from specgate_analyzers.core.settings import Settings, Waiver
from specgate_analyzers.core.settings_file import BadValue, read_setting, read_settings

WAIVER = """
[[tool.pytest-specgate.waivers]]
criterion = "rooms:1.3"
reason = "Waits for the door sensors"
owner = "facilities"
ticket = "FAC-9"
expires = 2031-03-01
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "pyproject.toml").write_bytes(text.encode(encoding))
        return read_settings(tmp_path)

    return read


def test_a_project_without_settings_gets_the_defaults(tmp_path, read):
    assert read_settings(tmp_path) == Settings()
    assert read("[tool.other]\nsensor = 3\n") == Settings()


def test_values_are_read_whatever_the_line_ends_and_the_bom(read):
    text = '[tool.pytest-specgate]\nsensor = "off"\nmin-score = 85\ncritical = "pay:*"\n' + WAIVER
    waiver = Waiver(
        "Waits for the door sensors", "facilities", "FAC-9", date(2031, 3, 1), "rooms:1.3"
    )
    assert read(text.replace("\n", "\r\n"), "utf-8-sig") == Settings(
        sensor="off", min_score=85.0, critical=("pay:*",), waivers=(waiver,)
    )


def test_a_score_written_as_a_fraction_is_not_read_as_under_one_percent(read):
    assert read("[tool.pytest-specgate]\nmin_score = 0.8\n").min_score == 80


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("secruity = []", "unknown setting 'secruity'. Did you mean 'security'?"),
        (
            'sensor = "ful"',
            "sensor must be one of off, light, full; not 'ful'. Did you mean 'full'",
        ),
        ("workers = 0", "workers must be a whole number from 1, not 0"),
        ("workers = true", "workers must be a whole number from 1, not True"),
        ("budget = nan", "budget must be a number of seconds, not nan"),
        ("min_score = 140", "min_score must be a percentage from 0 to 100, not 140"),
        ('strict = "yes"', "strict must be true or false, not 'yes'"),
        ("critical = [1.2]", "critical must be a list of strings, not [1.2]"),
        ("require = []", "require must name at least one of acceptance, edge, requirement, task"),
        ('severity.stbu = "off"', "severity names no rule: 'stbu'. Did you mean 'stub'?"),
        ('severity.stub = "info"', "severity of stub must be one of error, warning, off"),
        ('waivers = "all"', "waivers must be written as [[tool.pytest-specgate.waivers]] tables"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(read, line, message):
    with pytest.raises(InputError) as refusal:
        read(f'[project]\nname = "sensor"\n\n[tool.pytest-specgate]\n# workers\n{line}\n')
    assert str(refusal.value).startswith(f"pyproject.toml:6: {message}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('ticket = "FAC-9"', "", "entry 2 lacks ticket"),
        ('owner = "facilities"', 'owner = " "', "entry 2 needs text for owner"),
        ('criterion = "rooms:1.3"', "", "entry 2 must say what it waives"),
        ("criterion", "criteria", "entry 2 has the unknown key 'criteria'. Did you mean"),
        ("2031-03-01", '"01/03/2031"', "entry 2 needs expires as a date such as"),
    ],
)
def test_a_faulty_waiver_is_refused(read, old, new, message):
    with pytest.raises(InputError, match=rf"^pyproject.toml:\d+: waivers {message}"):
        read(WAIVER + WAIVER.replace(old, new))


def test_settings_under_a_misspelt_heading_are_not_dropped_silently(read):
    with pytest.raises(InputError, match=r"pyproject.toml:2: \[tool.pytest_specgate\] is not read"):
        read('\n[tool.pytest_specgate]\nsecurity = ["pay:*"]\n')


def test_broken_toml_is_refused_with_its_place(read):
    with pytest.raises(InputError, match=r"pyproject.toml: cannot be read as TOML.*line 2"):
        read("[tool.pytest-specgate]\nsensor = off\n")


TOML_VALUES = st.recursive(
    st.booleans() | st.integers(-(2**63), 2**63) | st.floats() | st.text(max_size=8) | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["rule", "owner", "expires", "stub"]), inner)
    ),
    max_leaves=6,
)


@given(st.sampled_from(list(vars(Settings()))), TOML_VALUES)
def test_any_value_is_read_or_refused_in_one_line(name, value):
    try:
        checked = read_setting(name, value)
    except BadValue as refusal:
        assert len(str(refusal).splitlines()) == 1
    else:
        assert isinstance(checked, bool | int | float | str | tuple | dict)
