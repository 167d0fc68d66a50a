// What the extension and the Binding Map's webview say to each other.

import type { BindingMap, Location, Selection } from "../protocol";

export type ToWebview =
  { kind: "map"; file: string; map: BindingMap } | { kind: "notice"; text: string };

export type FromWebview =
  | { kind: "ready" }
  | { kind: "reveal"; location: Location }
  | { kind: "select"; change: Partial<Selection> };
