// What a click in the photo does, for each tool.

import { askScale } from "../dialogs/scale.js";
import { $, $$, press, toast } from "../dom.js";
import { pick, polygonPath, stroke } from "../stage/lines.js";
import { on, set, shownCracks, state } from "../state.js";
import { overlays, stage } from "./picture.js";
import { edit } from "./session.js";

const SAME_CLICK_PX = 6;
let pointer = null;

const standing = () => shownCracks().filter((crack) => crack.state !== "rejected");
const isNear = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) * stage.zoom < SAME_CLICK_PX;

const TOOLS = {
  select: {
    tap: (point) => set({ selected: (state.lines && pick(stage, shownCracks(), point)?.id) || null }),
  },
  draw: {
    hint: () => "Click the crack's ends and its bends, then press Enter.",
    least: 2,
    tap: addClick,
    finish: (points) => editAndSelect({ action: "draw", points }),
  },
  join: {
    hint: () => (state.selected ? "Click the crack to join it to." : "Click the first crack."),
    tap(point) {
      const crack = pick(stage, standing(), point);
      if (!crack || crack.id === state.selected) return;
      if (state.selected) editAndSelect({ action: "join", cracks: [state.selected, crack.id] });
      else set({ selected: crack.id });
    },
  },
  split: { hint: () => "Click a crack where it should be cut in two.", tap: (point) => cut("split", point) },
  trim: { hint: () => "Click where a crack should end. The shorter side goes.", tap: (point) => cut("trim", point) },
  ignore: {
    hint: () => "Click its corners, then press Enter; two make a box. Click a region to restore it.",
    least: 2,
    outline: (points) => (points.length === 2 ? [points[0], [points[1][0], points[0][1]], points[1], [points[0][0], points[1][1]]] : points),
    tap(point) {
      const probe = new OffscreenCanvas(1, 1).getContext("2d");
      const isInRegion = state.photo.ignored.some((region) => probe.isPointInPath(polygonPath(region), ...point));
      if (isInRegion && !state.clicks.length) edit({ action: "unignore", at: point });
      else addClick(point);
    },
    finish: (points) => edit({ action: "ignore", points: TOOLS.ignore.outline(points) }),
  },
  scale: {
    hint: () => "Click two points whose distance apart you know, such as the ends of a rule.",
    async tap(point) {
      addClick(point);
      if (state.clicks.length < 2) return;
      await askScale(state.clicks);
      useTool("select");
    },
  },
};

function addClick(point) {
  const inside = point.map((px, axis) => Math.min(Math.max(px, -0.5), stage.size[axis] - 0.5));
  const last = state.clicks.at(-1);
  if (!last || !isNear(last, inside)) set({ clicks: [...state.clicks, inside] });
}

function cut(action, at) {
  const crack = pick(stage, standing(), at);
  if (crack) editAndSelect({ action, crack: crack.id, at });
}

/** Make an edit, and select the crack that comes of it. */
async function editAndSelect(change) {
  const known = new Set(shownCracks().map((crack) => crack.id));
  const photo = await edit(change);
  const made = photo?.cracks.find((crack) => !known.has(crack.id) && crack.state !== "unreviewed");
  if (!made || photo.key !== state.key) return;
  set({ selected: made.id, tool: "select" });
  if (change.action === "draw" && made.width_px === null) toast("No crack shows along that line, so it has no width.");
}

export const useTool = (tool) => set({ tool, clicks: [], lines: state.lines || tool !== "select" });

export function finishClicks() {
  const { finish, least } = TOOLS[state.tool];
  const { clicks } = state;
  if (!finish || clicks.length < least) return;
  set({ clicks: [] });
  finish(clicks);
}

export function backOut() {
  if (state.clicks.length) set({ clicks: [] });
  else if (state.tool !== "select") useTool("select");
  else set({ selected: null });
}

stage.onTap = (point) => state.photo && TOOLS[state.tool].tap(point);
stage.onDoubleTap = (point) => (state.tool === "select" ? stage.zoomBy(2, point) : finishClicks());
stage.onHover = (point) => {
  pointer = point;
  if (state.clicks.length) stage.redraw();
  const isOver = point && state.tool === "select" && state.lines && pick(stage, shownCracks(), point);
  stage.element.classList.toggle("over-crack", Boolean(isOver));
};

overlays.push((context) => {
  const { clicks, tool } = state;
  if (!clicks.length) return;
  const { outline } = TOOLS[tool];
  const points = pointer && !isNear(pointer, clicks.at(-1)) && !$("dialog[open]") ? [...clicks, pointer] : clicks;
  stroke(context, stage, polygonPath(outline?.(points) ?? points, Boolean(outline)), { colour: "#fff", width: 1.5, dash: [6, 5] });
  for (const point of clicks) {
    const ring = new Path2D();
    ring.arc(...point, 5 / stage.zoom, 0, 2 * Math.PI);
    stroke(context, stage, ring, { colour: "#fff", width: 2 });
  }
});

on("survey tool clicks selected", () => {
  const { hint, finish, least } = TOOLS[state.tool];
  for (const button of $$("[data-tool]")) press(button, button.dataset.tool === state.tool);
  stage.element.classList.toggle("aiming", Boolean(hint));
  $("#hint").hidden = !hint;
  $("#hint span").textContent = hint?.() ?? "";
  Object.assign($("#hint-done"), { hidden: !finish, disabled: state.clicks.length < least });
});
for (const button of $$("[data-tool]")) button.onclick = () => useTool(button.dataset.tool);
$("#hint-done").onclick = finishClicks;
$("#hint-cancel").onclick = () => useTool("select");
