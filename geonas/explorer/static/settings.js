// The settings of a search. The server lists them, so a newly registered operator appears by itself.

import { settings } from "./api.js";
import { $, html } from "./dom.js";
import { bindText, wholeNumber } from "./fields.js";
import { applies, editing } from "./intent.js";
import { run } from "./replies.js";
import { change, intent, watch } from "./store.js";

const partOf = (setting, value) => setting.parts.find(({ name }) => name === value.split(":")[0]);
const choose = ({ name }, value) => editing((now) => ({ search: { ...now.search, [name]: value } }));

function numberIn({ label, least, most, usual }, text) {
  return text === "" && usual === null ? null : wholeNumber(label, least, most)(text);
}

// Reads a setting's value in an address, or gives undefined.
export const takes = (setting) => (text) => {
  if (setting.parts) return partOf(setting, text) && text;
  try {
    return numberIn(setting, text);
  } catch {
    return undefined;
  }
};

function numberField(setting, place) {
  const { name, least, most, empty } = setting;
  const input = html("input", { id: name, type: "number", min: least, max: most, placeholder: empty ?? "" });
  bindText(input, place, {
    get: (now) => now.search[name],
    parse: (text) => numberIn(setting, text),
    edit: (value) => choose(setting, value),
  });
  return [input];
}

// A menu of parts, and a field for the chosen one's parameter: `bit-wise` and 2 are `bit-wise:2`.
function partFields(setting, place) {
  const options = setting.parts.map(({ name, text }) => html("option", { title: text }, name));
  const select = html("select", { id: setting.name }, ...options);
  const input = html("input", { id: `${setting.name}-parameter`, type: "number", step: "any" });
  const symbol = html("span");
  const parameter = html("label", { class: "parameter" }, symbol, input);
  select.addEventListener("change", () => change(choose(setting, select.value), {}));
  bindText(input, place, {
    get: (now) => now.search[setting.name].split(":")[1] ?? "",
    parse: (text) => {
      if (text === "" || Number.isFinite(Number(text))) return text;
      throw new Error(`${symbol.textContent} must be a number.`);
    },
    edit: (text) => choose(setting, text ? `${select.value}:${text}` : select.value),
  });
  watch((part) => {
    select.value = part.name;
    select.title = part.text;
    parameter.hidden = !part.parameter;
    symbol.textContent = part.parameter?.symbol ?? "";
    input.placeholder = part.parameter?.usual ?? "";
    input.setAttribute("aria-label", `${symbol.textContent} of the ${setting.label.toLowerCase()}`);
  }, () => [partOf(setting, intent.search[setting.name])]);
  return [select, parameter];
}

export function bindSettings() {
  for (const setting of settings) {
    const place = html("p", { class: "fault", id: `${setting.name}-fault`, "aria-live": "polite" });
    const refusal = html("p", { class: "fault" });
    const fields = (setting.parts ? partFields : numberField)(setting, place);
    $("settings").append(html("label", { for: setting.name }, setting.label), html("div", {}, ...fields), place, refusal);
    watch((used) => (fields[0].disabled = !used), () => [applies(setting, intent)]);
    watch((text) => (refusal.textContent = blamed(text) === setting ? text : ""), () => [run.refusal]);
  }
}

// The server's messages name the setting at fault first.
function blamed(text) {
  const at = ({ name }) => text.search(new RegExp(`\\b${name}\\b`));
  return text && settings.filter((setting) => at(setting) >= 0).sort((one, other) => at(one) - at(other))[0];
}
