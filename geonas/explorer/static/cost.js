// The slider for the cost of a block. Letting go of it shows the network that the search then ends on.

import { $, on, write } from "./dom.js";
import { setSetting } from "./edits.js";
import { jumpToEnd } from "./player.js";
import { usualValue } from "./settings.js";
import { edit, intent, watch } from "./store.js";

const showCost = (cost) => write($("cost-value"), cost);

export function bindCost() {
  on("cost", "input", () => showCost($("cost").value));
  on("cost", "change", () => {
    const cost = $("cost").valueAsNumber;
    edit((now) => setSetting(now, "block_cost", cost));
    jumpToEnd();
  });
  watch(
    (cost) => {
      $("cost").value = cost;
      showCost(cost);
    },
    () => [intent.search.block_cost ?? usualValue("block_cost") ?? 0],
  );
}
