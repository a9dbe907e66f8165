// Keyboard shortcuts. The same table makes the list that "?" shows.

import { ask } from "./dialogs/form.js";
import { $, el, fill } from "./dom.js";
import { decide, finishPhoto, nextDoubtful, undo } from "./photos/decisions.js";
import { stepPhoto } from "./photos/library.js";
import { stage as photos } from "./photos/picture.js";
import { stepCrack } from "./photos/table.js";
import { backOut, finishClicks, useTool } from "./photos/tools.js";
import { set, state } from "./state.js";
import { stage as changes } from "./visits/changes.js";
import { stage as elevation } from "./visits/elevation.js";

const PAN_PX = 140;
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const CAPS = { arrowleft: "←", arrowright: "→", arrowup: "↑", arrowdown: "↓", escape: "Esc", enter: "Enter", delete: "Del", "ctrl+z": "Ctrl+Z" };
const stage = () => ({ photos, elevation, changes })[state.tab];
const toggle = (layer) => () => set({ [layer]: !state[layer] });
const showKeys = () => ask($("#keys-dialog"));

// Each is: its keys, what it does, and a function of the key.
const IN_A_PHOTO = [
  ["n", "Next doubtful crack", nextDoubtful],
  [", .", "Previous or next crack", (key) => stepCrack(key === "." ? 1 : -1)],
  ["a", "Accept", () => decide("accept")],
  ["r delete", "Reject", () => decide("reject")],
  ["f", "Accept the rest and finish", () => state.photo.state === "reviewed" || finishPhoto()],
  ["[ ]", "Previous or next photo", (key) => stepPhoto(key === "]" ? 1 : -1)],
  ["u ctrl+z", "Undo", undo],
  ["m", "Write a note", () => $("#detail textarea").focus()],
  ["v", "Select", () => useTool("select")],
  ["d", "Draw a missed crack", () => useTool("draw")],
  ["j", "Join", () => useTool("join")],
  ["s", "Split", () => useTool("split")],
  ["t", "Trim", () => useTool("trim")],
  ["i", "Ignore a region", () => useTool("ignore")],
  ["c", "Set the scale", () => useTool("scale")],
  ["enter", "Finish a line or region", finishClicks],
  ["escape", "Back out", backOut],
  ["1 2", "Original or enhanced", (key) => set({ base: key === "1" ? "original" : "enhanced" })],
  ["3", "Heat map", toggle("heat")],
  ["b", "Boxes", toggle("boxes")],
];
const IN_ANY_PICTURE = [
  ["h", "Hide or show the lines", toggle("lines")],
  ["+ = -", "Zoom", (key) => stage().zoomBy(key === "-" ? 0.5 : 2)],
  ["0", "Fit the picture", () => stage().fit()],
  [Object.keys(ARROWS).join(" "), "Pan", (key) => stage().panBy(...ARROWS[key].map((way) => way * PAN_PX))],
  ["p", "Save the view as a picture", () => stage().savePicture()],
  ["?", "This list", showKeys],
];

function isForControl({ target, key }) {
  if (target.matches("input[type=range], select")) return key.startsWith("Arrow") || key === "Enter";
  return target.matches("input, textarea") || (key === "Enter" && !state.clicks.length);
}

addEventListener("keydown", (event) => {
  if ($("dialog[open]") || !state.rows.size || !event.key) return;
  if (isForControl(event)) return event.key === "Escape" && event.target.blur();
  // AltGr, which some layouts need for brackets, reports itself as Ctrl and Alt.
  const key = ((event.ctrlKey && !event.altKey) || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
  const shortcuts = [...(state.tab === "photos" && state.photo ? IN_A_PHOTO : []), ...IN_ANY_PICTURE];
  const shortcut = shortcuts.find(([keys]) => keys.split(" ").includes(key));
  if (!shortcut || (event.altKey && /^[a-z]/.test(key)) || (key === "ctrl+z" && event.shiftKey)) return;
  event.preventDefault();
  // A held key would decide on cracks faster than they can be seen.
  if (!event.repeat || key in ARROWS) shortcut[2](key);
});

$("#show-keys").onclick = showKeys;
fill($("#keys"), [...IN_A_PHOTO, ...IN_ANY_PICTURE].flatMap(([keys, what]) => [
  el("dt", {}, keys.split(" ").map((key) => el("kbd", {}, CAPS[key] ?? key.toUpperCase()))),
  el("dd", {}, what),
]));
