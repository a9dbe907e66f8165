// The project's details, and a download in each format.

import { download } from "../api.js";
import { $, counted, el, fill } from "../dom.js";
import { remembered, state } from "../state.js";
import { ask } from "./form.js";

const dialog = $("#export-dialog");
const form = $("form", dialog);
const detailsName = () => `project.${state.survey.id}`;

form.oninput = () => remembered.set(detailsName(), Object.fromEntries(new FormData(form)));
$("#show-export").onclick = () => {
  const { name, formats } = state.survey;
  const details = { reviewer: remembered.get("reviewer") ?? "", ...remembered.get(detailsName()) };
  for (const [field, value] of Object.entries(details)) form.elements[field].value = value;
  form.elements.title.placeholder = name;

  const left = [...state.rows.values()].filter((row) => row.state !== "reviewed").length + state.pending;
  $("#export-state").classList.toggle("warning", left > 0);
  $("#export-state").textContent = left
    ? `${counted(left, "photo")} still to review, so the report will be marked DRAFT.`
    : "Every photo has been reviewed.";

  fill($("#formats"), Object.entries(formats).map(([value, { title, suffix }], index) =>
    el(index ? "button.button" : "button.button.primary", { value }, el("b", {}, title), el("small", {}, suffix))));
  ask(dialog, async (values, { value }) => {
    await download(`api/report/${value}?${new URLSearchParams(values)}`, name + formats[value].suffix);
    return false;
  });
};
