// How a class of severity looks. Worse is thicker as well as darker, and is always named in words.

import { $$, el, fill, swatch } from "./dom.js";
import { on, state } from "./state.js";

export function styleOf(rank) {
  const { classes, ungraded_colour } = state.survey.grading;
  if (!classes[rank]) return { colour: ungraded_colour, width: 2, label: "Not graded" };
  return { ...classes[rank], width: 2 + (2.5 * rank) / Math.max(classes.length - 1, 1) };
}

export function severityChip(grade) {
  const { colour, label } = styleOf(grade?.rank);
  return el("span.chip", { title: label }, swatch(colour), el("span.clip", {}, label));
}

export function legendEntry({ colour, width, label }) {
  const line = el("i");
  Object.assign(line.style, { background: colour, height: `${Math.round(width + 0.5)}px` });
  return el("span", {}, line, label);
}

on("survey rows", () => {
  const { title, note, classes } = state.survey.grading;
  const ungraded = [...state.rows.values()].some((row) => !row.scaled) ? [null] : [];
  for (const legend of $$("[data-legend]")) {
    const entries = [...classes.keys(), ...ungraded].map(styleOf).map(legendEntry);
    fill(legend, el("span.muted", { title: note }, title), entries);
  }
});
