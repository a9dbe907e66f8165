// The photo list, with its search, order and filters.

import { photoUrl } from "../api.js";
import { $, counted, el, fileName, fill, icon, option, swatch } from "../dom.js";
import { styleOf } from "../severity.js";
import { on, set, state } from "../state.js";
import { VirtualList } from "../virtual-list.js";
import { openPhoto } from "./session.js";

const ROW_PX = 60;
const SURE = 0.8;
const STATES = { started: "Started", unreviewed: "Not started", reviewed: "Reviewed" };
const { compare } = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  name: () => 0,
  severity: (a, b) => (b.severity ?? -1) - (a.severity ?? -1) || b.max_width_mm - a.max_width_mm || b.cracks - a.cracks,
  confidence: (a, b) => b.confidence - a.confidence,
  doubt: (a, b) => (a.doubt ?? 2) - (b.doubt ?? 2),
  state: (a, b) => Object.keys(STATES).indexOf(a.state) - Object.keys(STATES).indexOf(b.state),
};
const FINDINGS = {
  "Any finding": () => true,
  "Cracked": (row) => row.cracks > 0,
  "None found": (row) => row.cracks === 0,
  [`Sure: ${100 * SURE}% up`]: (row) => row.cracks > 0 && row.confidence >= SURE,
  [`Doubtful: under ${100 * SURE}%`]: (row) => row.doubt !== null && row.doubt < SURE,
  "No scale": (row) => !row.scaled,
};
let byName = [];

const list = new VirtualList($("#photo-list"), ROW_PX, buildRow, (row) => {
  $("#library").classList.remove("open");
  openPhoto(row.key);
});

function buildRow(row) {
  const { colour, label } = styleOf(row.severity);
  const finding = row.error ? "Cannot be read" : row.cracks ? counted(row.cracks, "crack") : "None found";
  const notes = [finding, row.severity !== null && label, row.label, ...row.flags].filter(Boolean).join(" · ");
  const src = `${photoUrl(row.key)}/thumbnail.jpg?v=${row.version}`;
  return el("div.photo-row", { title: `${row.name}\n${row.error ?? notes}` },
    el("img", { src, alt: "", loading: "lazy", fetchPriority: "low" }),
    el("div", {},
      el("b.name", {}, fileName(row.name.split("/").pop())),
      el("span.row.muted", {}, row.cracks > 0 && swatch(colour), el("span.clip", {}, notes)),
    ),
    el(`span.state.${row.state}`, { title: STATES[row.state] }, row.state === "reviewed" && icon("check")),
  );
}

function arrange() {
  const [search, order, wanted, finding] = ["#search", "#sort", "#filter-state", "#filter-found"].map((id) => $(id).value);
  const hasFinding = FINDINGS[finding] ?? ((row) => row.severity !== null && row.severity >= Number(finding));
  const inState = (row) => !wanted || (wanted === "open" ? row.state !== "reviewed" : row.state === wanted);
  const named = (row) => row.name.toLowerCase().includes(search.trim().toLowerCase());
  const listed = byName.filter((row) => inState(row) && hasFinding(row) && named(row)).sort(ORDERS[order]);
  const reviewed = byName.filter((row) => row.state === "reviewed").length;
  const some = listed.length < byName.length ? `${listed.length.toLocaleString("en")} of ` : "";
  $("#photo-count").textContent = some + counted(byName.length, "photo");
  $("#reviewed-count").textContent = state.pending ? `reading ${state.pending} more` : `${reviewed} reviewed`;
  $("#reviewed-share").value = reviewed / (byName.length || 1);
  list.show(listed, "No photo matches. Change the search or the filters.");
  set({ listed });
}

/** The listed photos, from the one after the open one, going round. */
export function rowsAfter(step = 1) {
  const { listed, key } = state;
  const rows = step > 0 ? listed : listed.toReversed();
  const at = rows.findIndex((row) => row.key === key);
  return [...rows.slice(at + 1), ...rows.slice(0, Math.max(at, 0))];
}

export function stepPhoto(step) {
  const [row] = rowsAfter(step);
  if (row) openPhoto(row.key);
}

on("survey", () => {
  const select = $("#filter-found");
  const { value } = select;
  const classes = state.survey.grading.classes.map(({ label }, rank) => option(rank, `${label} or worse`));
  fill(select, Object.keys(FINDINGS).map((name) => option(name, name)), classes.slice(1));
  select.value = value;
  if (!select.value) select.selectedIndex = 0;
});
on("rows pending", () => {
  byName = [...state.rows.values()].sort((a, b) => compare(a.name, b.name) || compare(a.label, b.label));
  arrange();
  if (state.rows.has(state.key) || !byName.length) return;
  const linked = decodeURIComponent(location.hash.slice(1));
  if (state.rows.has(linked)) openPhoto(linked);
  else if (!linked || !state.pending) openPhoto(byName[0].key);
});
on("key", () => list.choose((row) => row.key === state.key));
$("#library .pair").addEventListener("input", () => {
  list.element.scrollTop = 0;
  arrange();
});
$("#show-library").onclick = () => $("#library").classList.toggle("open");
$("#photo-stage").addEventListener("pointerdown", () => $("#library").classList.remove("open"), true);
