"""What the leakage experiments share."""

from components.colors import MUTED, series_color
from services.settings import Choice, Values

LEAKY, HONEST = series_color(1), series_color(0)
AR1_SOURCE = """\
def ar1(phi, shape, random):
    shocks = random.normal(size=shape)
    shocks[..., 1:] *= np.sqrt(1 - phi**2)  # keeps the variance at 1
    return lfilter([1], [1, -phi], shocks)

"""

FOCUS = Choice(
    "focus",
    "Highlight",
    "both",
    {"both": "Both", "mistake": "Mistake", "fix": "Fix"},
    help="Greys out the other procedure.",
    tabs=("series", "scaling", "selection", "folds"),
)


def procedure_colors(s: Values) -> tuple[str, str]:
    """Of the leaky procedure and the honest one."""
    return MUTED if s.focus == "fix" else LEAKY, MUTED if s.focus == "mistake" else HONEST
