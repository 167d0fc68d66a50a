// The root signature's cost as a bar of DWORDs, with its parameters listed beneath.

import { counted, parameterRanges } from "../map/labels";
import type { Lane, RootSignature } from "../protocol";
import { element, link, tieToParameter } from "./dom";

export function drawBudget({ cost, limit, parameters }: RootSignature, lanes: Lane[]): HTMLElement {
  const scale = Math.max(cost, limit);
  const percent = (dwords: number) => `${(100 * dwords) / scale}%`;
  const bar = element("div", "bar");
  bar.style.setProperty("--dword", percent(1));
  const list = element("div", "parameters");

  parameters.forEach((parameter, index) => {
    const ranges = parameterRanges(lanes, index) || "(other stages)";
    const tooltip = `Parameter ${index}: ${parameter.label} ${ranges}\n${counted(parameter.cost, "DWORD")}`;
    const segment = link(parameter.location, "segment", tooltip);
    segment.style.width = percent(parameter.cost);
    // The list has the same links, with names.
    segment.tabIndex = -1;
    segment.ariaHidden = "true";
    bar.append(tieToParameter(segment, index));
    const entry = link(
      parameter.location,
      "parameter",
      tooltip,
      element("span", "index", `#${index}`),
      element("span", "label", parameter.label, " ", element("span", "detail", ranges)),
      element("span", "cost", String(parameter.cost)),
    );
    list.append(tieToParameter(entry, index));
  });

  const total = element("span", "detail", `${cost} of ${limit} DWORDs`);
  if (cost > limit) {
    const excess = element("div", "excess");
    excess.style.width = percent(cost - limit);
    bar.append(excess);
    total.append(`, ${cost - limit} too many`);
    total.classList.add("fault");
  }
  return element("section", "budget", element("h2", "", "Root signature", total), bar, list);
}
