"""A figure that a notebook shows as a PNG with alt text."""

from base64 import b64encode
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from ._style import DPI, HouseAxes, HouseFigure, styled

# In inches. Any wider, and the text would be too small to read on a phone.
NARROW, WIDE = 5.4, 6.4


@dataclass(repr=False)
class Plot:
    """A picture that shows when it is a cell's last expression.

    Attributes:
        figure: The matplotlib figure, for `plot.figure.savefig("name.pdf")`.
        axes: One `Axes`, or an array of them.
        alt: What the picture shows, for those who cannot see it.
    """

    figure: Figure
    axes: Any
    alt: str

    def __repr__(self) -> str:
        return f"<Plot: {self.alt}>"

    def _repr_mimebundle_(
        self, include: Any = None, exclude: Any = None
    ) -> tuple[dict[str, str], dict[str, Any]]:
        drawn, packed = BytesIO(), BytesIO()
        self.figure.savefig(drawn, format="png", dpi=DPI, pil_kwargs={"compress_level": 0})
        with Image.open(drawn) as image:
            # A plot has few colours, and with a palette it takes less than half the bytes.
            image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE).save(packed, "png")
            width = image.width // 2
        data = {"image/png": b64encode(packed.getvalue()).decode(), "text/plain": repr(self)}
        return data, {"image/png": {"alt": self.alt, "width": width}}


def figure(alt: str, *, columns: int = 1, height: float = 3.0, **subplots_kwargs: Any) -> Plot:
    """Blank axes in the book's style, to draw on.

    Args:
        alt: What the finished picture shows.
        columns: The number of axes side by side.
        height: In inches.
        subplots_kwargs: For `Figure.subplots`, such as `sharey` or `nrows`.
    """
    plot = blank(alt, NARROW if columns == 1 else WIDE, height, ncols=columns, **subplots_kwargs)
    for axes in plot.figure.axes:
        axes.grid(axis="y")
    return plot


@styled
def blank(alt: str, width: float, height: float, **options: Any) -> Plot:
    # Made without pyplot, which would keep the figure open and show it a second time.
    layout = ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.06, wspace=0.04)
    sheet = HouseFigure(figsize=(width, height), layout=layout)
    FigureCanvasAgg(sheet)
    each: dict[str, Any] = options.pop("subplot_kw", {})
    if not {"projection", "polar"} & each.keys():
        each = {"axes_class": HouseAxes, **each}
    return Plot(sheet, sheet.subplots(subplot_kw=each, **options), alt)
