"""One series as SVG: reported counts, the nowcast and the forecast, over the endemic channel."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from math import floor, log10

from breakbone_forecaster.data.panel import Frequency
from breakbone_forecaster.formats.replies import Estimate, PastPeriod, Period, RecentPeriod, SeriesForecast
from breakbone_forecaster.messages import say
from breakbone_forecaster.report.figures import bounds, count, period
from breakbone_forecaster.report.situation import name_of

PAST_PERIODS = 30
WIDTH, HEIGHT = 400, 210
RIGHT, TOP, BOTTOM = 392, 20, 188
DIGIT_WIDTH = 6.5
INK, MUTED, GRID, CHANNEL = "#15232d", "#4f5e69", "#e4e8ea", "#dfe3e0"
FORECAST, NOWCAST, THRESHOLD = "#0b5fb0", "#8a3fb0", "#b3151b"
# A wide interval may leave the picture, so that it does not flatten the counts.
MOST_HEADROOM = 2.5

# A period's position, and a count or a gap.
type Point = tuple[float, float | None]
type Dated = PastPeriod | RecentPeriod | Period


@dataclass(frozen=True)
class _Axes:
    periods: int
    top: float
    left: float

    def x(self, position: float) -> float:
        return round(self.left + (position + 0.5) / self.periods * (RIGHT - self.left), 1)

    def y(self, cases: float) -> int:
        return round(BOTTOM - min(cases / self.top, 1) * (BOTTOM - TOP))

    def line(self, points: Iterable[Point]) -> str:
        """Open at gaps. A point alone is a line of no length, which its round end makes a dot."""
        runs = (list(run) for gap, run in groupby(points, lambda point: point[1] is None) if not gap)
        return "".join(f"M{self._through(run)}h0" for run in runs)

    def band(self, lower: Sequence[Point], upper: Sequence[Point]) -> str:
        runs = groupby(zip(lower, upper, strict=True), lambda pair: pair[0][1] is None)
        edges = (tuple(zip(*run, strict=True)) for gap, run in runs if not gap)
        return "".join(f"M{self._through([*low, *reversed(high)])}z" for low, high in edges)

    def _through(self, points: Iterable[Point]) -> str:
        return " ".join(f"{self.x(position):g} {self.y(cases or 0)}" for position, cases in points)


def draw_chart(series: SeriesForecast, frequency: Frequency) -> str:
    past, nowcast, ahead = series["history"], series["nowcast"], series["periods"]
    dated: list[Dated] = [*past, *nowcast, *ahead]
    dates = sorted({each["date"] for each in dated})
    at = {date: position for position, date in enumerate(dates)}
    unsettled = {each["date"] for each in nowcast}
    settled = [(at[each["date"]], each["cases"]) for each in past if each["date"] not in unsettled]
    so_far = [(at[each["date"]], each["reported"]) for each in nowcast if each["reported"] is not None]
    usual: list[PastPeriod | Period] = [*past, *ahead]
    channel = [(at[each["date"]], each["channel"]) for each in usual]
    low, high = ([(x, each and each[side]) for x, each in channel] for side in ("lower", "upper"))
    limits = [(at[each["date"]] + side, each["alert"]["threshold"]) for each in ahead for side in (-0.5, 0.5)]

    axes, ticks = _scale(len(dates), [*settled, *high, *limits], [*nowcast, *ahead])
    title = escape(say("report.chart", name=name_of(series)))
    marks = [
        _path("channel", axes.band(low, high), fill=CHANNEL),
        *_grid(axes, ticks, frequency),
        *_date_labels(axes, [period(date, frequency) for date in dates], len(dates) - len(ahead)),
        *_fan(axes, "nowcast", NOWCAST, [(at[each["date"]], each) for each in nowcast]),
        *_fan(axes, "forecast", FORECAST, [(at[each["date"]], each) for each in ahead]),
        _path("threshold", axes.line(limits), stroke=THRESHOLD, stroke_dasharray="3 4"),
        _path("reported", axes.line(settled), stroke=INK),
        *(_ring(axes.x(position), axes.y(cases)) for position, cases in so_far),
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="chart" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'font-family="sans-serif" font-size="11" fill="{MUTED}" stroke-width="1.8" stroke-linecap="round" '
        f'stroke-linejoin="round"><title>{title}</title>{"".join(marks)}</svg>'
    )


def legend() -> list[tuple[str, str]]:
    """A small picture of each kind of mark, and what it means."""
    line, block = "M1 7h22", "M0 1h24v12H0z"
    marks = {
        "reported": _path("", line, stroke=INK),
        "so_far": _ring(12, 7),
        "nowcast": _path("", block, fill=NOWCAST, opacity=0.25) + _path("", line, stroke=NOWCAST),
        "forecast": _path("", block, fill=FORECAST, opacity=0.25) + _path("", line, stroke=FORECAST),
        "channel": _path("", block, fill=CHANNEL),
        "threshold": _path("", line, stroke=THRESHOLD, stroke_dasharray="3 4"),
    }
    return [
        (f'<svg width="24" height="14" stroke-width="1.8">{mark}</svg>', say(f"report.legend.{name}"))
        for name, mark in marks.items()
    ]


def _scale(periods: int, points: list[Point], estimates: list[Estimate]) -> tuple[_Axes, list[float]]:
    highest = max([1, *(cases or 0 for _, cases in points), *(each["median"] for each in estimates)])
    top = max([4, highest, *(min(bounds(each)[1], MOST_HEADROOM * highest) for each in estimates)])
    unit = 10 ** floor(log10(top / 4))
    step = next(unit * factor for factor in (1, 2, 5, 10) if 5 * unit * factor >= top)
    ticks: list[float] = [step * turn for turn in range(int(-(-top // step)) + 1)]
    return _Axes(max(periods, 1), ticks[-1], 8 + DIGIT_WIDTH * len(count(ticks[-1]))), ticks


def _grid(axes: _Axes, ticks: list[float], frequency: Frequency) -> Iterator[str]:
    rules = "".join(f"M{axes.left:g} {axes.y(tick)}H{RIGHT}" for tick in ticks)
    yield _path("grid", rules, stroke=GRID, stroke_width=1)
    yield from (_text(axes.left - 4, axes.y(tick) + 4, count(tick), "end") for tick in ticks)
    yield _text(2, 10, say(f"report.cases_a.{frequency}"), "start")


def _date_labels(axes: _Axes, labels: list[str], first_ahead: int) -> Iterator[str]:
    if labels:
        edge = axes.x(first_ahead - 0.5)
        yield _path("today", f"M{edge:g} {TOP}V{BOTTOM + 4}", stroke=MUTED, stroke_width=0.7)
        yield _text(axes.left, HEIGHT - 6, labels[0], "start")
        yield _text(RIGHT, HEIGHT - 6, labels[-1], "end")
    if len(labels) > 4:
        yield _text(axes.x(len(labels) // 2), HEIGHT - 6, labels[len(labels) // 2], "middle")


def _fan(axes: _Axes, name: str, colour: str, estimates: Sequence[tuple[int, Estimate]]) -> Iterator[str]:
    """Each end reaches to the edge of its period, so that a single period has a width."""
    if not estimates:
        return
    (first, opening), (last, closing) = estimates[0], estimates[-1]
    spread = [(first - 0.5, opening), *estimates, (last + 0.5, closing)]

    def level(name: str) -> list[Point]:
        return [(position, each["quantiles"][name]) for position, each in spread]

    for lower, upper in (("0.05", "0.95"), ("0.25", "0.75")):
        yield _path(f"{name}-range", axes.band(level(lower), level(upper)), fill=colour, opacity=0.22)
    yield _path(name, axes.line(level("0.5")), stroke=colour)


def _path(name: str, outline: str, fill: str = "none", **style: object) -> str:
    styled = "".join(f' {key.replace("_", "-")}="{value}"' for key, value in style.items())
    return f'<path class="{name}" d="{outline}" fill="{fill}"{styled}/>' if outline else ""


def _ring(x: float, y: float) -> str:
    return (
        f'<circle class="so-far" cx="{x:g}" cy="{y}" r="2.6" fill="#fff" stroke="{INK}" stroke-width="1.2"/>'
    )


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:g}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
