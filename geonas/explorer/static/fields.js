// Controls that change the intent as they are typed in. Nothing but another change ever overwrites one.

import { $, grouped, same } from "./dom.js";
import { ownProblemOf } from "./intent.js";
import { adjust, edit, edits, intent, replacements, watch } from "./store.js";

const HALF_TYPED_MS = 600; // a half-typed number is no mistake yet
const faults = new Map(); // for each field whose text cannot be used: its message, and where that goes

export const hasFault = (field) => faults.has(field);

export const wholeNumber = (name, least, most) => (text) => {
  const value = text.trim() === "" ? NaN : Number(text);
  if (Number.isInteger(value) && least <= value && value <= most) return value;
  throw new Error(`${name} must be a whole number from ${grouped(least)} to ${grouped(most)}.`);
};

function showFaults(field, place) {
  field.setAttribute("aria-invalid", faults.has(field));
  place.textContent = [...faults.values()]
    .filter((fault) => fault.place === place)
    .map(({ text }) => text)
    .join(" ");
}

// Says in `place`, beside a field, what is wrong with it; or, with no text, that nothing is.
export function setFault(field, place, text, delay = 0) {
  if (!faults.has(field) && !text) return;
  if (text) faults.set(field, { place, text });
  else faults.delete(field);
  if (delay) setTimeout(showFaults, delay, field, place);
  else showFaults(field, place);
}

// Scrolls to a field and to the `place` of its fault. If there is room for only one, that is the field.
export function bringIntoView(field, place) {
  for (const node of [place, field]) node.scrollIntoView({ block: "nearest" });
}

// Whether every field in the parts of the page that a selector names can be used. If one cannot, the user is
// led to it. Ask in turn, since a paste may still be being read.
export function fieldsAreSound(selector) {
  for (const [field, { place }] of faults) {
    if (!field.closest(selector) || field.disabled || field.closest("[hidden]")) continue;
    showFaults(field, place);
    bringIntoView(field, place);
    field.focus();
    return false;
  }
  return true;
}

// What a field's text was judged by. When one of these changes, text that was refused gives way to the value.
export const groundsOfFaults = () => [replacements, ownProblemOf(intent)];

// Tells which keys belong to the typing of one value, and gives them one gesture.
// A value that could be used is finished once the user deletes from it or replaces it.
class Typing {
  gesture = {};
  #usableText = null;

  restart() {
    this.gesture = {};
    this.#usableText = null;
  }

  take(event, isUsable) {
    const text = event.target.value;
    const before = this.#usableText;
    if (before !== null && !(text.length > before.length && text.startsWith(before))) this.restart();
    this.#usableText = isUsable && !event.inputType?.startsWith("delete") ? text : null;
  }
}

// Binds a field to a value of the intent. Each key sets the value anew from where the typing began,
// so text that cannot be used changes nothing, whatever its first digits meant.
//
// get(intent): the value.
// parse(text): the value of a text. It throws if there is none.
// set(intent, value): the fields that change.
// undoable: whether that is an edit, or only says how the network is shown.
export function bindText(field, place, { get, parse, set, undoable = true }) {
  const typing = new Typing();
  function read() {
    try {
      return { value: parse(field.validity.badInput ? "?" : field.value) };
    } catch (error) {
      return { fault: error.message };
    }
  }

  field.setAttribute("aria-describedby", place.id);
  field.addEventListener("focus", () => typing.restart());
  field.addEventListener("blur", () => showFaults(field, place));
  // The wheel would step a number that has the focus, and not scroll.
  field.addEventListener("wheel", () => field.blur(), { passive: true });
  field.addEventListener("input", (event) => {
    const { value, fault } = read();
    typing.take(event, !fault);
    setFault(field, place, fault, fault ? HALF_TYPED_MS : 0);
    if (undoable)
      edit((now) => (fault ? { playing: false } : set(now, value)), {
        gesture: typing.gesture,
        afresh: true,
      });
    else if (!fault) adjust(set(intent, value));
  });

  watch(
    (value) => {
      if (hasFault(field) && edits.isOpen(typing.gesture)) return; // the fault itself has brought the old value back
      const typed = read();
      const isBeingTyped = field === document.activeElement && !typed.fault && same(typed.value, value);
      if (!isBeingTyped) field.value = value ?? "";
      setFault(field, place, null);
    },
    () => [get(intent), ...groundsOfFaults()],
  );
}

// A menu or a checkbox for a field of the intent that only says how the network is shown.
export function bindView(name) {
  const property = $(name).type === "checkbox" ? "checked" : "value";
  $(name).addEventListener("change", () => adjust({ [name]: $(name)[property] }));
  watch(
    (value) => ($(name)[property] = value),
    () => [intent[name]],
  );
}
