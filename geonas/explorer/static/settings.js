// The settings of a search. The server lists them, so a newly registered operator appears by itself.

import { settings } from "./api.js";
import { $, grouped, html, listed, sentence } from "./dom.js";
import { setSetting } from "./edits.js";
import { bindText, bringIntoView, wholeNumber } from "./fields.js";
import { applies, factsOf, partOf, searchPlacementOf } from "./intent.js";
import { run, scene } from "./replies.js";
import { edit, intent, watch } from "./store.js";

// An empty field means the usual value.
function parseNumber({ label, least, most, usual, whole }, text) {
  if (text === "") return usual;
  if (whole) return wholeNumber(label, least, most)(text);
  if (least <= Number(text) && Number(text) <= most) return Number(text);
  throw new Error(`${label} must be a number from ${least} to ${grouped(most)}.`);
}

function parseParameter(part, text) {
  if (text === "") return text;
  if (!part.parameter) throw new Error(`${part.name} takes no parameter.`);
  if (!Number.isFinite(Number(text))) throw new Error(`${part.parameter.symbol} must be a number.`);
  return text;
}

// A setting's value in a text, such as a link's. It throws if there is none.
export function parseSetting(setting, text) {
  if (!setting.parts) return parseNumber(setting, text);
  const part = partOf(setting, text);
  const names = setting.parts.map(({ name }) => name).filter(Boolean);
  if (!part) throw new Error(`${setting.label} must be one of ${listed(names)}.`);
  parseParameter(part, text.slice(part.name.length + 1));
  return text;
}

// The server names a setting as the command does, by its field or its flag. After these, a name is plain English.
const BEFORE_A_NOUN = ["an?", "the", "its", "many", "of", "against", "comma", "\\d+"].join("|");
const mentionOf = ({ name }) =>
  new RegExp(`(?<!\\b(?:${BEFORE_A_NOUN}) )(?:--|\\b)${name.replaceAll("_", "[_-]")}\\b`, "g");

// A refusal or a note of the server's, with the settings called as the page calls them.
export function inPageWords(message) {
  const anyMention = new RegExp(settings.map((setting) => `(${mentionOf(setting).source})`).join("|"), "g");
  return message.replace(anyMention, (_, ...groups) => `“${settings[groups.findIndex(Boolean)].label}”`);
}

// The setting beside which a refusal stands: the first that it names of those on show, if any.
export function blamed(message) {
  const position = (setting) => message.search(mentionOf(setting));
  return settings
    .filter((setting) => position(setting) >= 0 && applies(setting, intent))
    .sort((one, other) => position(one) - position(other))[0];
}

// The value that the placement gives to an empty setting, if any. Under free weights, a search for one network
// takes its target and the cost of a block from the problem.
export function usualValue(name) {
  const placement = searchPlacementOf(intent);
  const byProblem = placement.takesShapes && !factsOf(intent).archives;
  return (byProblem ? scene.reply?.freeDefaults[name] : null) ?? placement.defaults[name];
}

function numberField(setting, place) {
  const { name, least, most, whole, usual, empty } = setting;
  const input = html("input", { id: name, type: "number", min: least, max: most, step: whole ? 1 : "any" });
  bindText(input, place, {
    get: (now) => now.search[name],
    parse: (text) => parseNumber(setting, text),
    set: (now, value) => setSetting(now, name, value),
  });
  watch(
    (value) => (input.placeholder = value ?? usual ?? empty),
    () => [usualValue(name)],
  );
  return [input];
}

// A menu of parts, and a field for the chosen one's parameter: `bit-wise` and 2 are `bit-wise:2`.
function partFields(setting, place) {
  const options = setting.parts.map(({ name, text }) =>
    html("option", { value: name, title: text }, name || setting.empty),
  );
  const select = html("select", { id: setting.name }, ...options);
  const input = html("input", { id: `${setting.name}-parameter`, type: "number", step: "any" });
  const symbol = html("span");
  const parameter = html("label", { class: "parameter" }, symbol, input);
  const chosenIn = (now) => partOf(setting, now.search[setting.name]);
  select.addEventListener("change", () => {
    const name = select.value;
    edit((now) => setSetting(now, setting.name, name));
  });
  bindText(input, place, {
    get: (now) => now.search[setting.name].split(":")[1] ?? "",
    parse: (text) => parseParameter(chosenIn(intent), text),
    set: (now, text) => setSetting(now, setting.name, chosenIn(now).name + (text ? `:${text}` : "")),
  });
  watch(
    (part) => {
      select.value = part.name;
      select.title = part.text;
      parameter.hidden = !part.parameter;
      symbol.textContent = part.parameter?.symbol ?? "";
      input.placeholder = part.parameter?.usual ?? "";
      input.setAttribute("aria-label", `${symbol.textContent} of the ${setting.label.toLowerCase()}`);
    },
    () => [chosenIn(intent)],
  );
  watch(
    (usual) => usual && (options[0].textContent = `${setting.empty}: ${usual}`),
    () => [searchPlacementOf(intent).defaults[setting.name]],
  );
  return [select, parameter];
}

export function bindSettings() {
  for (const setting of settings) {
    const place = html("p", { class: "fault", id: `${setting.name}-fault`, "aria-live": "polite" });
    const refusal = html("p", { class: "fault", role: "alert" });
    const fields = setting.parts ? partFields(setting, place) : numberField(setting, place);
    const label = html("label", { for: setting.name }, setting.label);
    const row = html("div", { class: "setting" }, label, html("div", {}, ...fields), place, refusal);
    $("settings").append(row);
    watch(
      (counts) => {
        row.hidden = !counts;
        fields[0].disabled = !counts;
      },
      () => [applies(setting, intent)],
    );
    watch(
      (message) => {
        refusal.textContent = message && blamed(message) === setting ? sentence(inPageWords(message)) : "";
        if (refusal.textContent) bringIntoView(fields[0], refusal);
      },
      () => [run.refusal],
    );
  }
}
