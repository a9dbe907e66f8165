// Accept, reject, undo, and the walk through the doubtful cracks.

import { toast } from "../dom.js";
import { selectedCrack, set, state } from "../state.js";
import { rowsAfter } from "./library.js";
import { stage } from "./picture.js";
import { edit, openPhoto } from "./session.js";

let reachedByNext = null; // a decision on this crack moves on to the next doubtful one

export function goTo(crack) {
  set({ selected: crack.id });
  stage.fitBox(crack.box);
}

export async function decide(action) {
  const crack = selectedCrack();
  if (!crack) return toast("Pick a crack first, or press N for the next doubtful one.");
  const photo = await edit({ action, cracks: [crack.id] });
  if (photo?.undecided && state.selected === crack.id && reachedByNext === crack.id) nextDoubtful();
}

const doubtful = () => state.photo.cracks.filter((crack) => crack.state === "unreviewed").sort((a, b) => a.confidence - b.confidence);

/** The least certain undecided crack, here or in the next photo that has one. */
export async function nextDoubtful() {
  if (!doubtful().length) {
    const row = rowsAfter().find((each) => each.undecided);
    if (!row) return toast("No crack in the listed photos is left to decide.");
    await openPhoto(row.key);
    await stage.opened;
  }
  const cracks = doubtful();
  const at = state.selected === reachedByNext ? cracks.findIndex((crack) => crack.id === state.selected) : -1;
  const next = cracks[(at + 1) % cracks.length];
  if (!next) return;
  reachedByNext = next.id;
  goTo(next);
}

export function undo() {
  if (state.clicks.length) return set({ clicks: state.clicks.slice(0, -1) });
  const { key } = state.photo;
  edit((photo) => ({ action: "undo", steps: photo.key === key ? photo.steps : null }));
}

export const finishPhoto = () => edit({ action: "finish" });
