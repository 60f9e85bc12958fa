// A whole forecast, as the page and the bulletin both show it.

import { backtestView } from "./backtest.js";
import { ago, dayName, daysSince, periodEnd, periodName } from "./dates.js";
import { bullets, button, byId, el, fill } from "./dom.js";
import { locationSections } from "./locations.js";
import { withCode } from "./problem.js";
import { capitalised, plural } from "./words.js";

const FRESH_BULLETIN_DAYS = 7;
const DOWNLOADS = {
  table: "Spreadsheet (CSV)",
  hubverse: "Hubverse quantiles (CSV)",
  json: "Everything (JSON)",
};

/** `days` have passed since the forecast was made. */
function ageWarning({ data, frequency }, end, days) {
  const warning = (lead, text) => el("p", { id: "old", class: "notice" }, el("strong", {}, lead), " ", text);
  const start = `It starts from ${periodName(data.last_report, frequency)}, not from today.`;
  if (daysSince(end) > 0) return warning("This forecast is old: all that it covers has passed.", `${start} Its alerts are not current.`);
  if (data.stale) return warning("This forecast rests on old data.", start);
  return days > FRESH_BULLETIN_DAYS && warning(`This bulletin was written ${ago(days)}.`, "Ask for a newer one before you act.");
}

function headline(forecast, source, written) {
  const { reference_date: reference, frequency, horizon, data, alert_rule: rule, forecasts } = forecast;
  const days = written ? Math.max(0, daysSince(written)) : 0;
  const [dayBefore, end] = [0, horizon].map((ahead) => periodEnd(reference, frequency, ahead));
  const distinct = (name) => [...new Set(forecasts.map((series) => series[name]))];
  const age = data.age_days + days;
  return el("section", { id: "headline", class: "stack", tabindex: -1 },
    el("div", {},
      el("h2", {}, `${capitalised(distinct("disease").join(", "))}: ${dayName(new Date(dayBefore).setUTCHours(24))} to ${dayName(end)}`),
      el("p", { class: "hint" },
        `${source} · ${plural(distinct("location").length, "location")} · ${plural(horizon, frequency)} ahead · `,
        `latest report: ${periodName(data.last_report, frequency)}, which ${age < 0 ? "has not ended" : age ? `ended ${ago(age)}` : "has just ended"}`,
        written && ` · written ${dayName(written)}`)),
    ageWarning(forecast, end, days),
    el("p", { class: "hint" },
      `An alert is the chance of passing the threshold in any one ${frequency}. ${rule.description} `,
      `Fewer than ${plural(rule.min_cases, "case")} never alert.`));
}

function notesSection({ model, notes, forecasts }) {
  const noted = forecasts.filter((series) => series.notes.length).length;
  return el("section", { id: "notes", class: "card stack" },
    el("h2", {}, "What was done"),
    bullets([
      `Model: ${model.name}${model.version ? ` (version ${model.version})` : ""}. ${model.summary}.`,
      ...notes.map((note) => withCode(note.message)),
      ...(noted ? [`Notes on single locations stand under their charts: ${noted.toLocaleString("en")} of them have some.`] : []),
    ]));
}

function downloadsSection(reference, fileIn) {
  const save = (format) => async () => {
    const file = await fileIn(format);
    if (!file) return;
    const href = URL.createObjectURL(file);
    el("a", { href, download: `forecast-${reference}${format === "json" ? ".json" : `-${format}.csv`}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return el("section", { class: "card stack screen-only" },
    el("h2", {}, "Downloads"),
    el("div", { class: "row" },
      Object.entries(DOWNLOADS).map(([format, label]) => button(label, save(format))),
      button("Print or save as PDF", () => print())),
    el("div", { id: "download-problem" }));
}

/** `fileIn(format)` gives a Blob to download. `written` is a bulletin's date. */
export function showReport(forecast, { source, written, fileIn }) {
  fill(byId("report"),
    headline(forecast, source, written),
    locationSections(forecast),
    el("section", { class: "card stack" },
      el("h2", {}, "Backtest against the baseline"),
      el("div", { id: "backtest", class: "stack" }, el("p", { class: "hint" }, "Forecasting from past dates…"))),
    notesSection(forecast),
    downloadsSection(forecast.reference_date, fileIn));
}

export function showBacktest(outcome, forecast) {
  fill(byId("backtest"), backtestView(outcome, forecast.notes.map((note) => note.message)));
}
