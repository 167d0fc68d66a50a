// Narrows a binding map to what the user asked to see. What is hidden never turns into free space.

import type { BindingMap, Lane, Resource } from "../protocol";
import { laneLabel } from "./labels";

export interface Filter {
  /** Words that must all match: part of a name or a type, a register such as `t7`, or `space2`. */
  query: string;
  hideUnused: boolean;
}

export function applyFilter(map: BindingMap, { query, hideUnused }: Filter): BindingMap {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0 && !hideUnused) return map;

  const keeps = (resource: Resource, isAt: (word: string) => boolean) =>
    (resource.used || !hideUnused) &&
    words.every(
      (word) => isAt(word) || `${resource.name} ${resource.type}`.toLowerCase().includes(word),
    );

  const narrow = (lane: Lane): Lane => {
    const bindings = lane.bindings.filter((binding) =>
      keeps(binding, (word) => {
        const [, letter, digits] = /^([btus]?)(\d+)$/.exec(word) ?? [];
        const register = letter === (lane.class ?? "") ? Number(digits) : NaN;
        const inRange = binding.first <= register && register <= (binding.last ?? Infinity);
        return inRange || word === laneLabel(lane).replace(" ", "");
      }),
    );
    if (words.length === 0) return { ...lane, bindings };
    const rootRanges = lane.rootRanges.filter((range) =>
      bindings.some(
        ({ first, last }) => first <= (range.last ?? Infinity) && range.first <= (last ?? Infinity),
      ),
    );
    return { ...lane, bindings, rootRanges, free: [] };
  };

  return {
    ...map,
    lanes: map.lanes.map(narrow).filter((lane) => lane.bindings.length > 0),
    unplaced: map.unplaced.filter((resource) => keeps(resource, () => false)),
  };
}
