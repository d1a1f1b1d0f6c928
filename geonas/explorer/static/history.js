// The history of edits, as the documents before and after the present one.
//
// A gesture is any object that stands for one thing the user does, such as a drag or the typing of
// a number. Edits that follow each other under the same gesture are undone together.

import { same } from "./dom.js";

// The fields in which two documents differ. Seats follow from the rest, so they do not count.
const differences = (one, other) =>
  Object.keys(one).filter((name) => name !== "seats" && !same(one[name], other[name]));

const addsToPolygon = (before, after) =>
  after.corners.length && same(differences(before, after), ["corners"]);

export class EditHistory {
  #past = [];
  #future = [];
  #open = null; // the latest gesture, the document before it, and whether that is in the past

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  isOpen(gesture) {
    return this.#open?.gesture === gesture;
  }

  // The document as it was when a gesture began.
  before(gesture, present) {
    return this.isOpen(gesture) ? this.#open.before : present;
  }

  // Takes note that `present` becomes `next`. A gesture that has come back to where it began leaves no step.
  record(gesture, present, next) {
    if (!this.isOpen(gesture)) this.#open = { gesture, before: present, recorded: false };
    const wasRecorded = this.#open.recorded;
    this.#open.recorded = differences(this.#open.before, next).length > 0;
    if (this.#open.recorded === wasRecorded) return;
    if (wasRecorded) {
      this.#past.pop();
    } else {
      this.#past.push(this.#open.before);
      this.#future = [];
    }
  }

  // Makes the latest step, which has closed a polygon, take in the steps that placed its corners.
  absorbCorners() {
    while (this.#past.length > 1 && addsToPolygon(this.#past.at(-2), this.#past.at(-1))) this.#past.pop();
  }

  // The document so many steps on, or back if they are negative, as far as the history reaches.
  travel(steps, present) {
    const source = steps < 0 ? this.#past : this.#future;
    const destination = steps < 0 ? this.#future : this.#past;
    let document = present;
    for (let taken = 0; taken < Math.abs(steps) && source.length; taken += 1) {
      destination.push(document);
      document = source.pop();
    }
    this.#open = null;
    return document;
  }
}
