"""Keeps the plane on screen, to be drawn on, while its points allow no model."""

from collections.abc import Callable
from functools import wraps

from components.data_settings import plane_as_drawn
from components.surface import data_points, plane_figure
from models.errors import CannotFit
from services.settings import Values
from services.view import View


def drawable(view: Callable[[Values], View]) -> Callable[[Values], View]:
    """For a tab's view that calls `load_plane`: any CannotFit is explained over the points, in place of a blank."""

    @wraps(view)
    def explained(s: Values) -> View:
        try:
            return view(s)
        except CannotFit as problem:
            plane = plane_as_drawn(s)
            picture = plane_figure("No model", plane, data_points(plane.data))
            return View(picture, sentence="", problem=str(problem), notices=plane.data.notices, data=plane.data)

    return explained
