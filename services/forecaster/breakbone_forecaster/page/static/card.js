// One series in full: its alert and the reason, its chart, its notes and its numbers.

import { fanChart, likelyRange } from "./chart.js";
import { periodDate, periodName } from "./dates.js";
import { bullets, el } from "./dom.js";
import { withCode } from "./problem.js";
import { badge } from "./ranking.js";
import { orNone, table } from "./table.js";
import { capitalised, chance, whole } from "./words.js";

export const forecastCell = (period) => [whole(period.median), " ", el("span", { class: "hint" }, `(${likelyRange(period)})`)];

function numbers(series, frequency) {
  const rate = ["Per 100,000", (period) => period.incidence?.median.toFixed(1), "number"];
  return table(`Forecast for ${series.name}`, [
    [capitalised(frequency), (period) => periodDate(period.date, frequency), "date"],
    ["Cases (90% range)", forecastCell, "number"],
    ...(series.population ? [rate] : []),
    ["Threshold", (period) => orNone(whole, period.alert.threshold), "number"],
    ["Chance", (period) => orNone(chance, period.alert.probability), "number"],
  ], series.periods);
}

function seasonText({ start, end, total, peak_size: peak, peak_date: when }, frequency) {
  const about = (quantiles) => `about ${whole(quantiles["0.5"])} cases (${likelyRange({ quantiles })})`;
  const span = `${periodDate(start, frequency)} to ${periodDate(end, frequency)}`;
  return `Season, ${span}: ${about(total)} in all, with a peak of ${about(peak)} around ${periodDate(when["0.5"], frequency)}.`;
}

export function seriesCard(series, frequency, span) {
  const { worst } = series;
  const remarks = [
    series.season && seasonText(series.season, frequency),
    series.fallback && `This forecast is from the fallback model, ${series.model}.`,
    ...series.notes.map((note) => withCode(note.message)),
  ].filter(Boolean);
  return el("article", { class: "series", tabindex: -1, "aria-label": series.name },
    el("div", { class: "row spread" }, el("h3", {}, series.name), badge(series.alert)),
    el("p", { class: "reason" }, worst ? `${capitalised(periodName(worst.date, frequency))}: ${worst.alert.reason}` : "There is no report to forecast from."),
    worst && fanChart(series, frequency, span),
    remarks.length > 0 && el("div", { class: "hint" }, bullets(remarks)),
    worst && el("details", { class: "screen-only" }, el("summary", {}, "Numbers"), numbers(series, frequency)));
}
