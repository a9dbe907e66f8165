// The survey's standard and units, and the reviewer's name.

import { call, get } from "../api.js";
import { $, fill, option } from "../dom.js";
import { whileSaving } from "../saving.js";
import { remembered, set, state } from "../state.js";
import { sync } from "../sync.js";
import { ask } from "./form.js";

const dialog = $("#settings-dialog");
const fields = $("form", dialog).elements;

function showExposures() {
  const exposures = state.survey.standards.find(({ name }) => name === fields.standard.value)?.exposures ?? [];
  fill(fields.exposure, exposures.map((name) => option(name, name)));
  fields.exposure.disabled = !exposures.length;
}

fields.standard.onchange = showExposures;
$("#show-settings").onclick = () => {
  const { grading, standards } = state.survey;
  const isOwnTable = !standards.some(({ name }) => name === grading.standard);
  fill(fields.standard, isOwnTable && option("", grading.title), standards.map(({ name, title }) => option(name, title)));
  fields.standard.value = isOwnTable ? "" : grading.standard;
  showExposures();
  fields.exposure.value = grading.exposure;
  fields.units.value = grading.units;
  fields.reviewer.value = remembered.get("reviewer") ?? "";
  ask(dialog, async ({ standard, exposure, units, reviewer }) => {
    remembered.set("reviewer", reviewer.trim());
    await whileSaving(call("PUT", "api/grading", { standard: standard || null, exposure, units }));
    set({ survey: await get("api/survey") });
    await sync();
  });
};
