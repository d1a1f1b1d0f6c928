// Controls that edit the intent as they are typed in. Nothing but another edit ever overwrites one.

import { $, grouped, same } from "./dom.js";
import { change, hand, hold, intent, loads, warn, watch } from "./store.js";

const SETTLE_MS = 600; // a half-typed number is no mistake yet
const faults = new Map(); // for each field whose text cannot be used: its message, and where that goes

export const wholeNumber = (name, least, most) => (text) => {
  const value = text.trim() === "" ? NaN : Number(text);
  if (Number.isInteger(value) && least <= value && value <= most) return value;
  throw new Error(`${name} must be a whole number from ${grouped(least)} to ${grouped(most)}.`);
};

function showFaults(field, place) {
  field.setAttribute("aria-invalid", faults.has(field));
  place.textContent = [...faults.values()].filter((fault) => fault.place === place).map(({ text }) => text).join(" ");
}

// Says beside a field what is wrong with it, or with no text that nothing is.
export function fault(field, place, text, delay = 0) {
  const before = faults.get(field);
  if (before && before.text === hand.notice?.text) hold({ notice: null });
  if (text) faults.set(field, { place, text });
  else if (!faults.delete(field)) return;
  if (delay) setTimeout(showFaults, delay, field, place);
  else showFaults(field, place);
}

// Whether every field can be used. If one cannot, the user is led to it.
export function fieldsAreSound() {
  for (const [field, { place, text }] of faults) {
    if (!field.isConnected || field.disabled || field.closest("[hidden]")) continue;
    showFaults(field, place);
    field.focus();
    warn(text);
    return false;
  }
  return true;
}

// `get(intent)` is the field's value, and `edit(value)` the edit that sets it. `parse` throws on bad text.
export function bindText(field, place, { get, parse, edit, undoable = true }) {
  let gesture = {};
  const read = () => {
    if (field.validity.badInput) return parse("?");
    return parse(field.value);
  };
  field.setAttribute("aria-describedby", place.id);
  field.addEventListener("focus", () => (gesture = {}));
  field.addEventListener("blur", () => showFaults(field, place));
  field.addEventListener("input", () => {
    try {
      const value = read();
      fault(field, place, null);
      change(edit(value), undoable ? gesture : null);
    } catch (error) {
      fault(field, place, error.message, SETTLE_MS);
    }
  });
  const holds = (value) => {
    try {
      return same(read(), value);
    } catch {
      return false;
    }
  };
  watch((value) => {
    if (!holds(value)) field.value = value ?? "";
    fault(field, place, null);
  }, () => [get(intent), loads]);
}

// A menu or a checkbox for a field of the intent that only says how the network is shown.
export function bindView(name) {
  const property = $(name).type === "checkbox" ? "checked" : "value";
  $(name).addEventListener("change", () => change({ [name]: $(name)[property] }));
  watch((value) => ($(name)[property] = value), () => [intent[name]]);
}
