"""What the leakage experiments share."""

from components.colors import series_color

LEAKY, HONEST = series_color(1), series_color(0)
AR1_SOURCE = """\
def ar1(phi, shape, random):
    shocks = random.normal(size=shape)
    shocks[..., 1:] *= np.sqrt(1 - phi**2)  # keeps the variance at 1
    return lfilter([1], [1, -phi], shocks)

"""
