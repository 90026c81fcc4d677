"""The settings that choose a kernel and the scaling before it, and each kernel's equation."""

from models.kernels import Kernel
from services.settings import Choice, Integer, Number, Values

_USES = {
    "linear": (),
    "poly": ("gamma", "degree", "coef0"),
    "rbf": ("gamma",),
    "laplacian": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "anova": ("gamma", "degree"),
    "bessel": ("gamma",),
    "spline": (),
    "distance": (),  # for Mercer's test only
}
_LABELS = {name: name.capitalize() for name in _USES if name != "distance"} | {
    "poly": "Polynomial",
    "rbf": "RBF (Gaussian)",
    "anova": "ANOVA",
}

KERNEL = Choice("kernel", "Kernel", "rbf", _LABELS, help="How alike two points count as.", style="select")
KERNEL_PARAMETERS = [
    Number(
        "gamma",
        "Kernel γ",
        0.5,
        0.001,
        100,
        log=True,
        help="How fast likeness changes with position. High γ allows tight turns.",
        when=lambda s: "gamma" in _USES[s.kernel],
    ),
    Integer(
        "degree",
        "Degree",
        3,
        1,
        10,
        help="The power to which the kernel is raised.",
        when=lambda s: "degree" in _USES[s.kernel],
    ),
    Number(
        "coef0",
        "Offset c",
        0,
        -5,
        5,
        help="Added to γ x·z. In a polynomial it brings in the lower powers.",
        when=lambda s: "coef0" in _USES[s.kernel],
    ),
]
SCALE = Choice(
    "scale",
    "Scaling",
    "standard",
    {"standard": "Standard", "minmax": "Min–max", "none": "None"},
    help="Learned anew for each fit, from its training rows alone.",
)

KERNEL_EQUATIONS = {
    "linear": r"K(x,z)=x\cdot z",
    "poly": r"K(x,z)=(«gamma»\,x\cdot z+«coef0»)^{«degree»}",
    "rbf": r"K(x,z)=\exp(-«gamma»\,\|x-z\|^2)",
    "laplacian": r"K(x,z)=\exp(-«gamma»\,\|x-z\|_1)",
    "sigmoid": r"K(x,z)=\tanh(«gamma»\,x\cdot z+«coef0»)",
    "anova": r"K(x,z)=\left(\sum_k e^{-«gamma»\,(x_k-z_k)^2}\right)^{«degree»}",
    "bessel": r"K(x,z)=\frac{2J_1(«gamma»\,r)}{«gamma»\,r},\quad r=\|x-z\|",
    "distance": r"K(x,z)=-\|x-z\|",
    "spline": r"K(x,z)=\prod_k\left[1+x_kz_k(1+m_k)-\frac{x_k+z_k}{2}m_k^2+\frac{m_k^3}{3}\right]"
    r"\qquad m_k=\min(x_k,z_k)",
}


def kernel_of(s: Values) -> Kernel:
    """Parameters that the kernel does not use keep their defaults, so that they do not split the cache."""
    return Kernel(s.kernel, **{name: getattr(s, name) for name in _USES[s.kernel]})
