// Asking which columns of a table hold the points.

import { $, offer, write } from "./dom.js";

const MENUS = ["x-column", "y-column", "label-column"];

// A promise of the numbers of the three columns, from 1; or of null, if the user cancels.
export function askForColumns({ name, headings }) {
  const options = headings.map((heading, k) => [k + 1, heading]);
  const guesses = [1, 2, headings.length];
  MENUS.forEach((id, k) => offer($(id), options, guesses[k]));
  write($("table-name"), name);
  const dialog = $("columns");
  dialog.returnValue = "";
  dialog.showModal();
  const chosen = () => (dialog.returnValue ? MENUS.map((id) => Number($(id).value)) : null);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(chosen()), { once: true }));
}
