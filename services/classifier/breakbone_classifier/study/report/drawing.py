"""The figures' common look, and a figure as an image inside the page."""

from base64 import b64encode
from io import BytesIO
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, GREY, PALE = "#1c2733", "#6b7785", "#cfd6de"
BLUE, ORANGE, GREEN, PURPLE = "#0b62a4", "#c8501e", "#1b8a66", "#8a4fa3"
WIDE, HALF, THIRD = 10.4, 5.1, 3.4
STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "grid.color": "#e9edf1",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "svg.hashsalt": "breakbone",
}


def canvas(width: float, height: float, title: str = "", x: str = "", y: str = "") -> Axes:
    axes = Figure((width, height), layout="constrained").add_subplot()
    axes.set(title=title, xlabel=x, ylabel=y)
    return axes


def height_for(rows: int) -> float:
    return 1.1 + 0.25 * rows


def legend_below(axes: Axes, columns: int = 2) -> Axes:
    axes.figure.legend(loc="outside lower center", ncols=columns)
    return axes


def image(axes: Axes) -> str:
    """The axes' figure as a `data:` address. Nothing in it varies from run to run."""
    figure, svg = axes.get_figure(root=True), BytesIO()
    assert figure
    figure.savefig(svg, format="svg", dpi=180, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "data:image/svg+xml;base64," + b64encode(svg.getvalue()).decode()
