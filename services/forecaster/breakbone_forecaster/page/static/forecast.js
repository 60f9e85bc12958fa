// The forecast page: from a chosen file to its report.

import { call, newestOnly, onNewKey } from "./api.js";
import { button, byId, fill, goTo } from "./dom.js";
import { problemBox } from "./problem.js";
import { showBacktest, showReport } from "./report.js";
import { askAbout, backtestPath, forecastPath, forgetFileSettings, listModels, settings } from "./settings.js";

const UNREADABLE = { detail: "The browser could not read it. Choose one saved file, not a folder." };
const newSignal = newestOnly();
// The chosen counts: their name, and `read`, which gives `{reply}` with their bytes or `{problem}`.
let counts = null;

function showProblem(problem) {
  const question = askAbout(problem, () => run(true));
  const heading = question ? `${counts.name} needs one more answer` : `No forecast for ${counts.name}`;
  const mayPass = problem.status !== 422 && problem.status !== 413;
  const box = problemBox(heading, problem, { remedy: question ?? (mayPass && button("Try again", () => run(true))) });
  box.classList.toggle("problem", !question);
  fill(byId("report"), box);
  byId("status").textContent = "";
  question?.elements[0].focus();
}

async function download(path, body) {
  const { reply, problem } = await call(path, { body, read: "blob" });
  fill(byId("download-problem"), problem && problemBox("No download", problem));
  return reply;
}

async function run(takeFocus = false) {
  if (!counts) return;
  const signal = newSignal();
  const { name, read } = counts;
  const [path, replay] = [forecastPath(), backtestPath()];
  fill(byId("report"));
  byId("status").textContent = `Forecasting from ${name}…`;
  const { reply: body, problem: unread } = await read();
  const { reply, problem } = unread ? { problem: unread } : await call(path, { body, signal });
  if (signal.aborted) return;
  if (problem) return showProblem(problem);
  byId("status").textContent = "";
  showReport(reply, { source: name, fileIn: (format) => download(`${path}&format=${format}`, body) });
  if (takeFocus) goTo(byId("headline"), "nearest");
  const backtest = await call(replay, { body, signal });
  if (!signal.aborted) showBacktest(backtest, reply);
}

function choose(name, read) {
  counts = { name, read };
  forgetFileSettings();
  run(true);
}

function chooseFile(file) {
  if (!file) return;
  // Read now and once: the browser refuses a file that has been saved again since it was chosen.
  const bytes = file.arrayBuffer().then((reply) => ({ reply }), () => ({ problem: UNREADABLE }));
  choose(file.name, () => bytes);
}

byId("file").addEventListener("change", ({ target }) => {
  chooseFile(target.files[0]);
  // So that the same file, once mended, can be chosen again.
  target.value = "";
});
byId("example").addEventListener("click", () => choose("Simulated example", () => call("v1/example", { read: "blob" })));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    byId("source").classList.toggle("dragging", type === "dragover");
    if (type === "drop") chooseFile(event.dataTransfer.files[0]);
  });
}
settings.addEventListener("change", () => run());
onNewKey(() => Promise.all([listModels(), run()]));
listModels();
