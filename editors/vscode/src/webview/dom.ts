// The only way the page makes nodes. Strings become text nodes, so shader text cannot be markup.

import type { FromWebview } from "../map/messages";
import type { Filter } from "../map/filter";
import type { Location } from "../protocol";

export const vscode = acquireVsCodeApi<Filter>();

export function post(message: FromWebview): void {
  vscode.postMessage(message);
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** A button that goes to `location`, or plain content when there is nowhere to go. */
export function link(
  location: Location | null,
  className: string,
  tooltip: string,
  ...children: (Node | string)[]
): HTMLElement {
  const node = element(location ? "button" : "div", className, ...children);
  node.title = tooltip;
  if (location) node.addEventListener("click", () => post({ kind: "reveal", location }));
  return node;
}

/** While the pointer or the focus is on `node`, lights up all that belongs to its root parameter. */
export function tieToParameter(node: HTMLElement, parameter: number): HTMLElement {
  node.dataset.parameter = String(parameter);
  const light = (lit: boolean) => () => {
    document.querySelectorAll(`[data-parameter="${parameter}"]`).forEach((peer) => {
      peer.classList.toggle("lit", lit);
    });
  };
  for (const event of ["pointerenter", "focus"]) node.addEventListener(event, light(true));
  for (const event of ["pointerleave", "blur"]) node.addEventListener(event, light(false));
  return node;
}
