// The ranked locations and their charts. Only one page of them is drawn, however many there are.

import { forecastCell, seriesCard } from "./card.js";
import { chartLegend } from "./chart.js";
import { periodDate } from "./dates.js";
import { button, el, fill, goTo } from "./dom.js";
import { LEVEL_NAMES, badge, isAlert, ranked } from "./ranking.js";
import { meter, orNone, table } from "./table.js";
import { chance, percent, plural, whole } from "./words.js";

const PAGE_SIZE = 10;
const SPANS = { day: [28, 56, 98], week: [26, 52, 104], month: [24, 48, 96] };

const searchable = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").toLowerCase();

function latestCell({ history, last_report: last }, { frequency, reference_date: reference }) {
  const latest = history.find((period) => period.date === last);
  const remark = last !== reference ? last && periodDate(last, frequency) : latest?.incomplete && "so far";
  return last && [latest && whole(latest.cases), " ", remark && el("span", { class: "hint" }, `(${remark})`)];
}

function rankingTable(rows, forecast, open) {
  const likelihood = ({ worst, alert }) => orNone((share) => [chance(share), meter(share, alert)], worst?.alert.probability);
  return table("Locations ranked by alert", [
    ["Location", (series) => (open ? button(series.name, () => open(series), { class: "link" }) : series.name)],
    ["Alert", (series) => badge(series.alert)],
    ["Chance above threshold", likelihood, "number"],
    [`Likeliest ${forecast.frequency}`, ({ worst }) => worst && periodDate(worst.date, forecast.frequency), "wide date"],
    ["Forecast then (90% range)", ({ worst }) => worst && forecastCell(worst), "wide number"],
    ["Threshold", ({ worst }) => orNone(whole, worst?.alert.threshold), "wide number"],
    ["Latest report", (series) => latestCell(series, forecast), "wide number"],
  ], rows);
}

function levelTiles(all, { levels }, choose) {
  const meanings = {
    warning: `${percent(levels.warning)} chance or more`,
    watch: `${percent(levels.watch)} to ${percent(levels.warning)}`,
    normal: `under ${percent(levels.watch)}`,
    unknown: "too little data",
  };
  return Object.keys(LEVEL_NAMES).map((level) => {
    const count = all.filter((series) => series.alert === level).length;
    const content = [el("b", {}, whole(count)), badge(level), el("span", { class: "hint" }, meanings[level])];
    return button(content, () => choose(level), { class: `tile ${count ? level : ""}`, value: level });
  });
}

function spanPicker({ frequency, horizon, forecasts }, choose) {
  const spans = SPANS[frequency];
  const initial = spans.find((span) => span >= 3 * horizon) ?? spans.at(-1);
  const option = (span) => el("option", { value: span, selected: span === initial }, plural(span, frequency));
  const enough = forecasts[0].history.length > spans[0];
  return el("label", { class: "row screen-only", hidden: !enough }, "History", el("select", { onchange: choose }, spans.map(option)));
}

export function locationSections(forecast) {
  const all = ranked(forecast.forecasts);
  const view = { level: null, words: [], start: 0 };
  const show = (change) => draw(Object.assign(view, change));
  const tiles = levelTiles(all, forecast.alert_rule, (level) => show({ level: view.level === level ? null : level, start: 0 }));
  const find = (event) => show({ words: searchable(event.target.value).split(/\s+/), start: 0 });
  const search = el("input", { type: "search", placeholder: "Find a location", "aria-label": "Find a location", class: "screen-only", oninput: find });
  const spans = spanPicker(forecast, () => show());
  const previous = button("Previous", () => show({ start: view.start - PAGE_SIZE }));
  const next = button("Next", () => show({ start: view.start + PAGE_SIZE }));
  const [position, ranking, printed, cards] = [
    el("p", { class: "hint", role: "status" }),
    el("div", { id: "ranking", class: "screen-only" }),
    el("div", { class: "print-only" }),
    el("div", { class: "cards" }),
  ];
  const names = new Map(all.map((series) => [series, searchable(series.name)]));

  function draw({ level, words, start }) {
    const matching = all.filter((series) => (!level || series.alert === level) && words.every((word) => names.get(series).includes(word)));
    const page = matching.slice(start, start + PAGE_SIZE);
    const range = `${whole(start + 1)}–${whole(start + page.length)} of ${whole(matching.length)}`;
    const filtered = matching.length < all.length ? `, filtered from ${whole(all.length)}` : "";
    position.textContent = page.length ? `Charts for ${range}${filtered}` : "No location matches.";
    for (const tile of tiles) tile.setAttribute("aria-pressed", tile.value === level);
    [previous.disabled, next.disabled] = [start === 0, start + PAGE_SIZE >= matching.length];
    fill(ranking, rankingTable(page, forecast, (series) => goTo(cards.children[page.indexOf(series)])));
    fill(cards, page.map((series) => seriesCard(series, forecast.frequency, Number(spans.control.value))));
    // Paper has no Next button, so it lists every alert.
    onbeforeprint = () => fill(printed, rankingTable(matching.filter((series) => isAlert(series) || page.includes(series)), forecast));
  }

  show();
  const paged = all.length > PAGE_SIZE;
  return [
    el("div", { class: "tiles", role: "group", "aria-label": "Show one level of alert" }, tiles),
    el("section", { class: "card stack" },
      el("div", { class: "row spread" }, el("h2", {}, "Locations, ranked by alert"), paged && search),
      ranking,
      printed,
      el("div", { class: paged ? "row spread" : "unseen" }, position, paged && el("div", { class: "row screen-only" }, previous, next))),
    el("section", { class: "card stack" },
      el("div", { class: "row spread" }, el("h2", {}, "Forecasts over the endemic channel"), spans),
      chartLegend(),
      cards),
  ];
}
