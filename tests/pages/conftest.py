import pytest


@pytest.fixture
def agrees_with_script(capsys):
    """`agrees_with_script(view)`: its exported script prints the values of its readouts."""

    def check(shown):
        capsys.readouterr()
        exec(shown.script(), {})
        lines = (line.split(": ") for line in capsys.readouterr().out.splitlines())
        printed, values = {name: float(text) for name, text in lines}, {r.name: r.value for r in shown.readouts}
        assert printed and printed == pytest.approx({name: values[name] for name in printed}, rel=1e-4)

    return check
