import pytest

from services.prose import typeset


@pytest.mark.parametrize(
    ("latex", "spaces"), [(r"2\ln x", 2), (r"\log_2 n", 1), (r"1 + \tanh(z)", 0), (r"\exp\left(x\right)", 0), ("xy", 0)]
)
def test_a_functions_name_stands_apart_from_its_neighbours(latex, spaces):
    assert typeset(latex, display=False).count("<mspace") == spaces
