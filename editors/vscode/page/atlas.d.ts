// The output of `map --format json`, as docs/teams.md gives it, and what the page makes of it.

export interface Atlas {
  lanes: Lane[];
  shaders: Shader[];
  layouts: Layout[];
  partial: string[];
}

export interface Lane {
  class: string | null;
  space: number;
  slots: Slot[];
  switched_off: Span[];
  free: Span[];
}

/** Inclusive; `last` is `null` when unbounded. */
export interface Span {
  first: number;
  last: number | null;
}

export interface Site {
  file: string;
  line: number;
}

export interface Slot extends Span, Site {
  name: string;
  type: string;
  implicit: boolean;
  used_by: number[];
  fed_by: { layout: number; position: string }[];
}

export interface Shader extends Site {
  entry: string;
  stage: string;
  build: string | null;
}

export interface Layout extends Site {
  name: string;
  api: string;
  complete: boolean;
  cost: number | null;
  limit: number | null;
  parts: { label: string; text: string; cost: number | null }[];
  shaders: number[];
}

/** A slot with its lane, and its index among all. */
export interface Claim extends Slot {
  lane: Lane;
  index: number;
}

/** A run of registers that the same declarations take. */
export interface Cell extends Span {
  lane: Lane;
  index: number;
  claims: Claim[];
  isFree: boolean;
}

/** What the panel shows, and the declarations that the picture then marks. */
export interface View {
  title: string;
  body: (Node | string)[];
  marked?: Claim[];
}
