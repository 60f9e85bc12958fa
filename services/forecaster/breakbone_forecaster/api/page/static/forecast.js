// The forecast page: from the chosen files to their report.

import { call, newestOnly, onNewKey } from "./api.js";
import { showBacktest } from "./backtest.js";
import { button, byId, fill } from "./dom.js";
import "./downloads.js";
import { hasCounts, showFiles, takeFiles } from "./files.js";
import { forgetViews, nameSettings, showPlaces } from "./places.js";
import { problemBox } from "./problem.js";
import { backtest, forecastAs } from "./requests.js";
import { askAbout, forgetFileSettings, listModels, offerChoices, settings } from "./settings.js";
import { onNewLanguage, say } from "./words.js";

const newSignal = newestOnly();
let adding = false;
let again = run;

function showProblem(problem) {
  byId("results").hidden = true;
  const question = askAbout(problem, () => run(true));
  const mayPass = problem.status !== 422 && problem.status !== 413;
  const remedy = question ?? (mayPass && button(say("try_again"), () => again(true)));
  const box = problemBox(say(question ? "one_more_answer" : "no_forecast"), problem, remedy);
  box.classList.toggle("problem", !question);
  fill(byId("problem"), box);
  question?.elements[0].focus();
}

/** The service has escaped every name in `html`. The old report stays until this moment, to hold the scroll. */
function showReport(html) {
  const [report, scrolled] = [byId("report"), scrollY];
  const searching = [...report.querySelectorAll("[type=search]")].indexOf(document.activeElement);
  fill(byId("problem"));
  report.innerHTML = html;
  nameSettings(report);
  report.querySelectorAll(".places").forEach(showPlaces);
  report.querySelectorAll("[type=search]")[searching]?.focus({ preventScroll: true });
  offerChoices(JSON.parse(report.firstElementChild.dataset.choices));
  if (byId("results").hidden) showBacktest();
  byId("results").hidden = false;
  scrollTo(0, scrolled);
}

function setWorking(working) {
  byId("status").textContent = working ? say("working") : "";
  byId("results").setAttribute("aria-busy", working);
}

async function run(takeFocus = false) {
  const signal = newSignal();
  again = run;
  setWorking(hasCounts());
  if (!hasCounts()) {
    byId("results").hidden = true;
    return fill(byId("problem"));
  }
  const { reply, problem } = await forecastAs("page", signal);
  if (signal.aborted) return;
  setWorking(false);
  if (problem) return showProblem(problem);
  showReport(reply);
  // Someone who has gone on to type a setting must not lose it.
  if (takeFocus && !settings.contains(document.activeElement)) byId("report").focus({ preventScroll: true });
  byId("backtest").setAttribute("aria-busy", true);
  const outcome = await backtest(signal);
  if (signal.aborted) return;
  byId("backtest").setAttribute("aria-busy", false);
  showBacktest(outcome);
}

function filesChanged(takeFocus = false) {
  showFiles(filesChanged, () => {
    adding = true;
    byId("file").click();
  });
  run(takeFocus);
}

async function choose(chosen, added = false) {
  const hadCounts = hasCounts();
  try {
    if ((await takeFiles(chosen, added)) && hadCounts) {
      forgetFileSettings();
      forgetViews();
      byId("results").hidden = true;
    }
  } catch {
    return showProblem({ status: 422, detail: say("unreadable") });
  }
  filesChanged(true);
}

async function loadExample() {
  again = loadExample;
  const { reply, problem } = await call("v1/example", { read: "blob" });
  if (problem) showProblem(problem);
  else choose([new File([reply], say("example.name"))]);
}

byId("file").addEventListener("change", async ({ target }) => {
  const [chosen, added] = [[...target.files], adding];
  // So that the same file, once mended, can be chosen again.
  target.value = "";
  adding = false;
  await choose(chosen, added);
});
byId("file").addEventListener("cancel", () => (adding = false));
byId("example").addEventListener("click", loadExample);
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    byId("source").classList.toggle("dragging", type === "dragover");
    if (type === "drop") choose(event.dataTransfer.files);
  });
}
settings.addEventListener("change", () => run());
settings.addEventListener("submit", (event) => event.preventDefault());
onNewKey(() => Promise.all([listModels(), again()]));
onNewLanguage(() => filesChanged());
if (!byId("api-key")) listModels();
