// Calling the service. The key lives only in its field.

import { byId } from "./dom.js";

const UNREACHABLE = "The service could not be reached. Check the connection and try again.";

function keyProblem(detail) {
  byId("key-panel").open = true;
  return { status: 401, detail };
}

async function problemIn(response, key) {
  if (response.status === 401) {
    return keyProblem(key ? "The API key was not accepted." : "Enter the API key at the top of the page.");
  }
  // A proxy's own errors are not problem documents.
  if (response.headers.get("Content-Type")?.includes("problem+json")) return response.json();
  return { detail: `The service could not answer (HTTP ${response.status}). Try again shortly.` };
}

/** Gives `{reply}` or `{problem}`, and never throws. With a body it is a POST. */
export async function call(path, { body, signal, read = "json" } = {}) {
  const key = byId("api-key").value.trim();
  if (/[^ -~]/.test(key)) return { problem: keyProblem("The API key holds a character that no key has.") };
  try {
    const headers = key ? { "X-API-Key": key } : {};
    const response = await fetch(path, { method: body ? "POST" : "GET", headers, body, signal });
    return response.ok ? { reply: await response[read]() } : { problem: await problemIn(response, key) };
  } catch {
    return { problem: { detail: UNREACHABLE } };
  }
}

/** A function that aborts the signal it gave last and gives a new one, so only the newest reply is shown. */
export function newestOnly() {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return controller.signal;
  };
}

export const onNewKey = (listener) => byId("api-key").addEventListener("change", listener);

// The browser may keep a page alive for the Back button.
addEventListener("pagehide", () => (byId("api-key").value = ""));
