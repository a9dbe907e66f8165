// The word in the top bar. It says "Saved" only after the server has the edit on disk.

import { $, fill, icon } from "./dom.js";

let unanswered = 0;
let outcome = "";
let inContact = true;

export const isSaving = () => unanswered > 0;

export async function whileSaving(promise) {
  unanswered += 1;
  draw();
  try {
    const result = await promise;
    outcome = "Saved";
    return result;
  } catch (error) {
    outcome = "Not saved";
    throw error;
  } finally {
    unanswered -= 1;
    draw();
  }
}

export function showContact(isAnswered) {
  if (inContact === isAnswered) return;
  inContact = isAnswered;
  draw();
}

function draw() {
  const text = !inContact ? "Server stopped" : unanswered ? "Saving…" : outcome;
  const hasFailed = !inContact || text === "Not saved";
  $("#saving").classList.toggle("failed", hasFailed);
  fill($("#saving"), hasFailed ? icon("warn") : text === "Saved" && icon("check"), text);
}

addEventListener("beforeunload", (event) => {
  document.activeElement?.blur(); // a note that is still being typed is sent on leaving its box
  if (unanswered) event.preventDefault();
});
