// A form in a dialog, which stays open with the server's line if it is refused.

import { $, $$, busy, sentence } from "../dom.js";

/** Resolves when the dialog closes. `submit(values, button)` may return false to keep it open. */
export function ask(dialog, submit) {
  const [form, error] = [$("form", dialog), $(".error", dialog)];
  error?.replaceChildren();
  form.onsubmit = (event) => {
    event.preventDefault();
    error.replaceChildren();
    const values = Object.fromEntries(new FormData(form));
    busy(event.submitter, async () => (await submit(values, event.submitter)) === false || dialog.close())
      .catch(({ message }) => (error.textContent = sentence(message)));
  };
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}

for (const button of $$("[data-close]")) button.onclick = () => button.closest("dialog").close();
