// Open a photo, and send its edits one after another.

import { call, get, photoUrl } from "../api.js";
import { toast } from "../dom.js";
import { isSaving, whileSaving } from "../saving.js";
import { on, remembered, set, state } from "../state.js";
import { syncSoon } from "../sync.js";

const OUTDATED = 409;
let queue = Promise.resolve();
let askedStamp = null;

export async function openPhoto(key) {
  document.activeElement?.blur(); // sends a half-typed note, while it is still this photo's
  history.replaceState(null, "", `#${encodeURIComponent(key)}`);
  if (key !== state.key) set({ key, selected: null, clicks: [], threshold: null });
  await load();
}

function load() {
  const { key } = state;
  askedStamp = state.rows.get(key)?.stamp;
  queue = queue.then(async () => {
    if (key !== state.key) return;
    const photo = await get(photoUrl(key)).catch((error) => toast(error.message));
    if (key === state.key) set({ photo: photo ?? (state.photo?.key === key ? state.photo : null) });
  });
  return queue;
}

const everyCrack = (photo) => (photo ? [...photo.cracks, ...photo.below_threshold, ...photo.rejected] : []);

/** Give a lean answer the lines that the page holds already. False if some are still missing. */
function keepLines(photo) {
  const held = new Map(everyCrack(state.photo).map(({ id, lines }) => [id, lines]));
  return everyCrack(photo).every((crack) => (crack.lines = held.get(crack.id) ?? crack.lines));
}

/** Send an edit, or a function of the photo as it will be by then. Rejects with the server's line. */
export function send(change, key = state.photo.key) {
  const sent = queue.then(async () => {
    const body = typeof change === "function" ? change(state.photo) : change;
    let photo = await call("POST", `${photoUrl(key)}/edits?lean=true`, { ...body, reviewer: remembered.get("reviewer") ?? "" });
    if (!keepLines(photo)) photo = await get(photoUrl(key));
    if (key === state.key) set({ photo });
    return photo;
  });
  queue = sent.then(() => {}, (error) => error.status === OUTDATED && void load());
  return whileSaving(sent).finally(syncSoon);
}

/** As send(), but a refusal is shown, and gives undefined. */
export const edit = (change, key) => send(change, key).catch((error) => toast(error.message));

// The list says when the photo has been changed from elsewhere.
on("rows", () => {
  const stamp = state.rows.get(state.key)?.stamp;
  if (stamp && stamp !== state.photo?.stamp && stamp !== askedStamp && !isSaving()) load();
});
