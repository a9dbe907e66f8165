// A list that builds only the rows in view, so that its cost does not grow with its length.

import { el, fill } from "./dom.js";

const SPARE_ROWS = 6;
export const TABLE_ROW_PX = matchMedia("(pointer: coarse)").matches ? 40 : 30;

export class VirtualList {
  items = [];
  #built = new Map();

  /** `build(item)` makes a row; `pick(item)` is called on a click. */
  constructor(element, rowPx, build, pick) {
    Object.assign(this, { element, rowPx, build, pick, inner: el("div"), nothing: el("p.nothing") });
    fill(element, this.nothing, this.inner);
    element.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(element);
  }

  show(items, whenEmpty = "") {
    this.items = items;
    Object.assign(this.nothing, { textContent: whenEmpty, hidden: items.length > 0 });
    this.inner.style.height = `${items.length * this.rowPx}px`;
    this.#draw();
  }

  /** Highlight the item that passes `isChosen`, and bring it into view if asked. */
  choose(isChosen, reveal = true) {
    this.isChosen = isChosen;
    const top = this.items.findIndex(isChosen) * this.rowPx;
    const { scrollTop, clientHeight } = this.element;
    if (reveal && top >= 0) {
      this.element.scrollTop = Math.min(top, Math.max(scrollTop, top + this.rowPx - clientHeight));
    }
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(Math.floor(scrollTop / this.rowPx) - SPARE_ROWS, 0);
    const items = this.items.slice(first, first + Math.ceil(clientHeight / this.rowPx) + 2 * SPARE_ROWS);
    // Rows that stay are left in place, or a redraw between press and release would lose the click.
    for (const [item, row] of this.#built) {
      if (!items.includes(item)) row.remove(), this.#built.delete(item);
    }
    let previous = null;
    items.forEach((item, index) => {
      const row = this.#built.get(item) ?? this.#row(item);
      row.style.top = `${(first + index) * this.rowPx}px`;
      row.setAttribute("aria-selected", Boolean(this.isChosen?.(item)));
      const next = previous ? previous.nextSibling : this.inner.firstChild;
      if (next !== row) this.inner.insertBefore(row, next);
      previous = row;
    });
  }

  #row(item) {
    const row = this.build(item);
    row.setAttribute("role", "option");
    row.style.height = `${this.rowPx}px`;
    row.onclick = () => this.pick(item);
    this.#built.set(item, row);
    return row;
  }
}
