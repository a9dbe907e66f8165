// What the elevation and the changes have in common: a picture, a table and a panel of details.

import { call, get } from "../api.js";
import { $, busy, el, fill, toast } from "../dom.js";
import { goTo } from "../photos/decisions.js";
import { stage as photoStage } from "../photos/picture.js";
import { openPhoto } from "../photos/session.js";
import { pick, shapeOf } from "../stage/lines.js";
import { Stage } from "../stage/stage.js";
import { on, set, state } from "../state.js";
import { TABLE_ROW_PX, VirtualList } from "../virtual-list.js";

const PROGRESS_MS = 400;

export class Scene {
  items = [];
  selected = null;

  /** `describe(item)` gives the details of an item, or of the whole scene for null. */
  constructor(tab, buildRow, describe, margins) {
    this.stage = new Stage($(`#${tab}-stage`), { bottom: 56, ...margins });
    this.list = new VirtualList($(`#${tab}-list`), TABLE_ROW_PX, buildRow, (item) => {
      this.select(item);
      if (item.lines.length) this.stage.fitBox(shapeOf(item.lines).box);
    });
    Object.assign(this, { tab, describe });
    this.stage.onTap = (point) => this.select(pick(this.stage, this.items, point) ?? null);
    on("lines", () => this.stage.redraw());
  }

  /** Call `load` whenever the tab is shown, and `make` when the tab's form is sent. */
  connect(form, load, make) {
    const fail = ({ message }) => toast(message);
    on("tab survey", () => state.tab === this.tab && load().catch(fail));
    form.onsubmit = (event) => {
      event.preventDefault();
      const values = Object.fromEntries(new FormData(form));
      busy(event.submitter, () => withProgress(form, make(values))).catch(fail);
    };
  }

  show(items, whenEmpty) {
    this.items = items;
    this.list.show(items, whenEmpty);
    this.select(null);
  }

  select(item) {
    this.selected = item;
    fill($(`#${this.tab}-detail`), this.describe(item));
    this.list.choose((each) => each === item);
    this.stage.redraw();
  }
}

async function withProgress(form, work) {
  const bar = el("progress", { value: 0 });
  const cancel = el("button.button", { type: "button", onclick: () => call("DELETE", "api/task") }, "Cancel");
  const row = form.appendChild(el("div.row", {}, bar, cancel));
  const timer = setInterval(() => get("api/task").then(({ share }) => (bar.value = share ?? bar.value), () => {}), PROGRESS_MS);
  await work.finally(() => (clearInterval(timer), row.remove()));
}

/** A link to a crack in the photo that shows it. */
export function sightingLink({ key, source, number }) {
  const onclick = async () => {
    set({ tab: "photos" });
    await openPhoto(key);
    await photoStage.opened;
    const crack = state.photo?.cracks[number - 1];
    if (crack) goTo(crack);
  };
  return el("button.link", { onclick }, `${source}, crack ${number}`);
}

/** The photos that were left out, each with its reason. */
export function leftOut(heading, photos) {
  return photos.length ? [el("h2", {}, heading), ...photos.map(({ source, reason }) => el("p.muted", {}, `${source}: ${reason}`))] : [];
}
