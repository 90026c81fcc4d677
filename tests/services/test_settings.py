import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.lab import all_labs
from services.settings import Choice, Integer, Number, Text, Toggle, resolve
from services.view import Readout, show

SETTINGS = [
    Number("C", "C", 1, 0.01, 10_000, log=True, help=""),
    Integer("n", "n", 300, 10, 2000, help=""),
    Choice("kernel", "Kernel", "rbf", {"rbf": "RBF", "poly": "Polynomial"}, help=""),
    Integer("degree", "Degree", 3, 1, 10, help="", when=lambda s: s.kernel == "poly"),
    Toggle("on", "On", False, help=""),
    Text("words", "Words", "ab", longest=5, help=""),
]


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("C", "0.123456789", 0.123456789),
        ("C", " 1e2 ", 100),
        ("C", "0,5", 0.5),
        ("C", "0,125", 0.125),
        ("n", "1e3", 1000),
        ("n", 20.0, 20),
        ("kernel", "POLY", "poly"),
        ("on", "True", True),
        ("on", 0, False),
    ],
)
def test_values_as_people_type_them(name, typed, value):
    resolved = resolve(SETTINGS, {name: typed})
    assert (getattr(resolved.values, name), resolved.faults) == (value, [])


@pytest.mark.parametrize(
    ("name", "typed", "substitute", "cause"),
    [
        ("C", "abc", 1, "a number"),
        ("C", "nan", 1, "a number"),
        ("C", "", 1, "a number"),
        ("C", "inf", 10_000, "between 0.01 and 10000"),
        ("C", "−3", 0.01, "between"),
        ("C", "1,000", 1, "decimals or thousands"),
        ("n", "1e9", 2000, "between 10 and 2000"),
        ("n", "20.6", 21, "whole"),
        ("kernel", "cubic", "rbf", "one of rbf, poly"),
        ("on", "maybe", False, "true or false"),
        ("words", "abcdef", "ab", "at most 5"),
    ],
)
def test_a_bad_value_gets_its_default_or_limit_and_a_cause(name, typed, substitute, cause):
    resolved = resolve(SETTINGS, {name: typed})
    assert getattr(resolved.values, name) == substitute
    assert cause in str(*resolved.faults)


def test_a_setting_applies_only_when_it_says():
    assert "degree" not in resolve(SETTINGS, {}).applicable
    assert "degree" in resolve(SETTINGS, {"kernel": "poly"}).applicable


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.path)
@given(data=st.data())
def test_whatever_is_sent_resolves_to_values_that_are_valid(lab, data):
    names = st.sampled_from([setting.name for setting in lab.all_settings])
    raw = data.draw(st.dictionaries(names, st.one_of(st.text(max_size=12), st.floats(), st.booleans()), max_size=6))
    first = resolve(lab.all_settings, raw)
    again = resolve(lab.all_settings, first.given)
    assert (again.faults, again.values) == ([], first.values)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.5, "0.5"), (1234.5, "1,234"), (-2.5e-7, "−2.5×10⁻⁷"), (float("nan"), "—"), (None, "—"), (-0.0, "0")],
)
def test_numbers_as_students_read_them(value, text):
    assert show(value) == text


def test_the_change_from_a_pinned_readout():
    assert Readout("a", "A", 0.95, ".1%").change_from(0.9) == "+5.0 points"
    assert Readout("n", "N", 40).change_from(55) == "−15"
    assert Readout("v", "V", "fails").change_from("holds") == "was holds"
    assert Readout("n", "N", None).change_from(None) == ""


def test_what_rounds_to_zero_has_no_minus():
    assert [show(-1e-5, ".1%"), show(-0.0), show(-0.004, ".2f"), show(-0.04, ".2f")] == ["0.0%", "0", "0.00", "−0.04"]
