// Showing what the service refused.

import { bullets, el } from "./dom.js";
import { capitalised } from "./words.js";

const FAULTS_SHOWN = 8;

/** The service's messages put the names of options in backticks. */
export const withCode = (message) =>
  message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", {}, part) : part));

function faultText({ row, field, message }) {
  const place = [row && `row ${row}`, field].filter(Boolean).join(", ");
  return withCode(capitalised(place ? `${place}: ${message}` : message));
}

export function problemBox(heading, { detail, errors = [] }, { describe = faultText, remedy } = {}) {
  const shown = errors.slice(0, FAULTS_SHOWN).map(describe);
  return el(
    "div",
    { class: "notice problem", role: "alert" },
    el("strong", {}, heading),
    shown.length > 1 ? bullets(shown) : el("p", {}, shown[0] ?? withCode(detail)),
    errors.length > shown.length && el("p", {}, "There are more."),
    remedy,
  );
}
