// The server's additions to LSP, as docs/protocol.md gives them. Types only, so that the webview
// and the unit tests can use them without VS Code.

export interface BindingMap {
  target: "d3d" | "vulkan";
  compiler: "DXC" | "FXC";
  variants: string[];
  variant: string | null;
  /** Where the shown build comes from, such as `game.vcxproj:80`, or else `inferred`. */
  origin: string;
  entries: { name: string; stage: string }[];
  entry: string | null;
  /** The shaders that a header can be shown through. */
  includers: { name: string; uri: string }[];
  /** The URI of the one shown. */
  includer: string | null;
  /** Whether every declaration was read. */
  complete: boolean;
  lanes: Lane[];
  unplaced: Resource[];
  rootSignature: RootSignature | null;
}

export type RegisterClass = "b" | "t" | "u" | "s";

export interface Lane {
  /** `null` for a Vulkan set. */
  class: RegisterClass | null;
  space: number;
  bindings: Binding[];
  free: Span[];
  /** Takes the place of `free` in a map that is not complete. */
  unknown: Span[];
  rootRanges: RootRange[];
}

/** Inclusive; `last` is `null` when unbounded. */
export interface Span {
  first: number;
  last: number | null;
}

export interface Resource {
  name: string;
  type: string;
  used: boolean;
  location: Location;
}

export interface Binding extends Resource, Span {
  implicit: boolean;
  overlapping: boolean;
}

export interface RootRange extends Span {
  /** `null` for a static sampler. */
  parameter: number | null;
  label: string;
  location: Location | null;
}

/** Costs are in DWORDs. */
export interface RootSignature {
  cost: number;
  limit: number;
  parameters: { label: string; cost: number; location: Location | null }[];
}

export interface Location {
  uri: string;
  range: Record<"start" | "end", { line: number; character: number }>;
}

export type Selection = Pick<BindingMap, "entry" | "variant" | "includer">;

export interface ProjectMap {
  /** The page of `map --format html`. */
  html: string;
  /** The URI of each file that it names. */
  uris: Record<string, string>;
}
