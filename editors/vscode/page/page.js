// The script of the project map. The server embeds this very file, so it imports nothing and is
// typed by comments. The project's text reaches the page only as text nodes and attribute values.

/** @import { Atlas, Cell, Claim, Lane, Layout, Shader, Site, Span, View } from "./atlas" */

/** How many items of a list are drawn at a time. */
const PAGE = 100;
const LAST_REGISTER = 0xffffffff;
const CLASSES = new Map([
  ["b", "constant buffers"],
  ["t", "shader resources"],
  ["u", "unordered access"],
  ["s", "samplers"],
]);

/** @type {(text: string) => Atlas} */
const parse = JSON.parse;
const atlas = parse(document.getElementById("atlas")?.textContent ?? "");
const editor = typeof acquireVsCodeApi === "function" ? acquireVsCodeApi() : undefined;

/** @type {Claim[]} */
const claims = atlas.lanes
  .flatMap((lane) => lane.slots.map((slot) => ({ ...slot, lane })))
  .map((claim, index) => ({ ...claim, index }));
/** @type {Cell[]} */
const cells = atlas.lanes.flatMap(cut).map((cell, index) => ({ ...cell, index }));

/**
 * Cuts a lane wherever a declaration or a free range begins or ends.
 * @param {Lane} lane
 */
function cut(lane) {
  const spans = [...lane.slots, ...lane.free, ...lane.switched_off];
  const edges = new Set(spans.flatMap(({ first, last }) => [first, (last ?? LAST_REGISTER) + 1]));
  const starts = [...edges].filter((edge) => edge <= LAST_REGISTER).sort((a, b) => a - b);
  const free = new Set(lane.free.map(({ first }) => first));
  const pieces = starts.map((first, index) => {
    const next = starts[index + 1];
    const last = next === undefined ? null : next - 1;
    return { lane, first, last, isFree: free.has(first), claims: /** @type {Claim[]} */ ([]) };
  });
  const positions = new Map(starts.map((first, index) => [first, index]));
  for (const claim of claims.filter((claim) => claim.lane === lane)) {
    const end = positions.get((claim.last ?? LAST_REGISTER) + 1);
    for (const piece of pieces.slice(positions.get(claim.first), end)) piece.claims.push(claim);
  }
  return pieces;
}

// Words

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
/** @type {(lane: Lane) => string} */
const laneName = (lane) => (lane.class ? `space${lane.space}` : `set ${lane.space}`);
/** @type {(it: Span & { lane: Lane }) => string} */
const range = ({ lane, first, last }) =>
  `${lane.class ?? ""}${first}${last === first ? "" : `–${last ?? "∞"}`}`;
/** @type {(it: Span & { lane: Lane }) => string} */
const place = (it) =>
  it.lane.class
    ? `${range(it)}, ${laneName(it.lane)}`
    : `${laneName(it.lane)}, binding ${range(it)}`;
/** @type {(shader: Shader) => string} */
const shaderName = ({ file, entry, build }) =>
  `${file}:${entry}${build === null || build === entry ? "" : ` [${build}]`}`;
/** @type {(layout: Layout) => string} */
const layoutName = ({ name, file, line }) => `${name} (${file}:${line})`;

// Elements

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** @type {(route: string, ...children: (Node | string)[]) => HTMLAnchorElement} */
const link = (route, ...children) => element("a", { href: `#${route}` }, ...children);
/** @type {(...children: (Node | string)[]) => HTMLElement} */
const note = (...children) => element("span", { class: "note" }, ...children);

/**
 * Only an editor can open the file.
 * @param {Site} site
 */
function source({ file, line }) {
  if (!editor) return note(`${file}:${line}`);
  const button = element("button", { class: "source" }, `${file}:${line}`);
  button.addEventListener("click", () => editor.postMessage({ file, line }));
  return button;
}

/**
 * Fills a container a page at a time, so that its cost does not grow with the project.
 * @template Item
 * @param {HTMLElement} container
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 */
function paged(container, items, draw) {
  const more = element("button", { class: "more" });
  const holder = element(container.tagName === "UL" ? "li" : "div", {}, more);
  let shown = 0;
  function extend() {
    const nodes = items.slice(shown, (shown += PAGE)).map(draw);
    holder.remove();
    container.append(...nodes, ...(shown < items.length ? [holder] : []));
    more.textContent = `Show more of ${(items.length - shown).toLocaleString("en")}`;
    return nodes[0];
  }
  more.addEventListener("click", () => {
    const first = extend();
    mark();
    (first?.querySelector("a") ?? first)?.focus();
  });
  extend();
  return container;
}

/**
 * @template Item
 * @param {string} title
 * @param {Item[]} items
 * @param {(item: Item) => (Node | string)[]} draw
 */
function section(title, items, draw) {
  const list = paged(element("ul"), items, (item) => element("li", {}, ...draw(item)));
  const heading = element("h3", {}, title, " ", note(items.length.toLocaleString("en")));
  return items.length > 0 ? [heading, list] : [];
}

/** @param {Claim} claim */
function claimRow(claim) {
  const uses = claim.used_by.length > 0 ? `used by ${claim.used_by.length}` : "unused";
  const facts = `${place(claim)}${claim.implicit ? " (implicit)" : ""} · ${claim.type} · ${uses}`;
  return [link(`slot/${claim.index}`, claim.name), " ", note(facts), element("br"), source(claim)];
}

/** @param {number} index */
function shaderRow(index) {
  const shader = atlas.shaders[index];
  return shader ? [link(`shader/${index}`, shaderName(shader)), " ", note(shader.stage)] : [];
}

/** @param {number} index */
function layoutRow(index) {
  const layout = atlas.layouts[index];
  if (!layout) return [];
  const users = note(counted(layout.shaders.length, "entry point"));
  return [link(`layout/${index}`, layoutName(layout)), element("br"), ...budget(layout), users];
}

/** @param {Layout} layout */
function budget({ complete, cost, limit }) {
  if (!complete) return [note("read in part · ")];
  if (cost === null) return [];
  if (limit === null) return [note(`${cost} DWORDs · `)];
  const meter = element("meter", { value: `${cost}`, max: `${limit}`, "aria-label": "Cost" });
  return [meter, note(` ${cost} of ${limit} DWORDs · `)];
}

// Views

/** @type {(indices: number[]) => number[]} */
const distinct = (indices) => [...new Set(indices)].sort((a, b) => a - b);

/** @returns {View} */
function overview() {
  const body = [
    ...section("Read only in part, so what is called free may not be", atlas.partial, (it) => [it]),
    ...section("Layouts", [...atlas.layouts.keys()], layoutRow),
    ...section("Entry points", [...atlas.shaders.keys()], shaderRow),
  ];
  return { title: "Overview", body };
}

/** @type {(cell: Cell) => View} */
function cellView(cell) {
  const feeders = cell.claims.flatMap((claim) => claim.fed_by.map(({ layout }) => layout));
  const body = [
    ...section("Declared as", cell.claims, claimRow),
    ...section("Fed by", distinct(feeders), layoutRow),
    ...section("Used by", distinct(cell.claims.flatMap((claim) => claim.used_by)), shaderRow),
  ];
  const empty = cell.isFree ? "No build takes it." : "Only code that is switched off takes it.";
  return { title: place(cell), body: body.length > 0 ? body : [empty] };
}

/** @type {(claim: Claim) => View} */
function claimView(claim) {
  const cell = cells.find(({ lane, first }) => lane === claim.lane && first === claim.first);
  const body = [
    element("p", {}, `${claim.type} at `, link(`cell/${cell?.index ?? 0}`, place(claim))),
    element("p", {}, source(claim)),
    ...section("Fed by", claim.fed_by, (it) => [
      ...layoutRow(it.layout),
      note(` · ${it.position}`),
    ]),
    ...section("Used by", claim.used_by, shaderRow),
  ];
  return { title: claim.name, body, marked: [claim] };
}

/** @type {(shader: Shader, index: number) => View} */
function shaderView(shader, index) {
  const marked = claims.filter((claim) => claim.used_by.includes(index));
  const layouts = atlas.layouts.flatMap((it, own) => (it.shaders.includes(index) ? [own] : []));
  const body = [
    element("p", {}, `${shader.stage} · `, source(shader)),
    ...section("Runs under", layouts, layoutRow),
    ...section("Uses", marked, claimRow),
  ];
  return { title: shaderName(shader), body, marked };
}

/** @type {(layout: Layout, index: number) => View} */
function layoutView(layout, index) {
  const marked = claims.filter((claim) => claim.fed_by.some((it) => it.layout === index));
  const body = [
    element("p", {}, ...budget(layout), source(layout)),
    ...section("Offers", layout.parts, ({ label, text, cost }) => [
      note(`${label}${cost === null ? "" : ` · ${counted(cost, "DWORD")}`}`),
      element("br"),
      element("code", {}, text),
    ]),
    ...section("Entry points", layout.shaders, shaderRow),
    ...section("Feeds", marked, claimRow),
  ];
  return { title: layout.name, body, marked };
}

/**
 * Every word must fit. `t3`, `space1`, `set 0` and `binding 2` name a place.
 * @param {string} query
 * @returns {View}
 */
function searchView(query) {
  const joined = query.toLowerCase().replace(/\b(space|set|binding) +(?=\d)/g, "$1");
  const words = joined.split(/[\s,]+/).filter(Boolean);
  /** @type {(text: string) => boolean} */
  const hasAll = (text) => words.every((word) => text.toLowerCase().includes(word));
  const tests = words.map((word) => {
    const [, kind, digits] = /^([btus]|space|set|binding)(\d+)$/.exec(word) ?? [];
    const number = Number(digits);
    return (/** @type {Claim} */ { lane, first, last, name, type, file }) => {
      if (kind === undefined) return `${name} ${type} ${file}`.toLowerCase().includes(word);
      const isInside = first <= number && number <= (last ?? LAST_REGISTER);
      const isLane = kind === (lane.class ? "space" : "set") && lane.space === number;
      return isLane || (kind === (lane.class ?? "binding") && isInside) || name === word;
    };
  });
  const marked = claims.filter((claim) => tests.every((test) => test(claim)));
  const layouts = atlas.layouts.flatMap((it, index) => (hasAll(layoutName(it)) ? [index] : []));
  const shaders = atlas.shaders.flatMap((it, index) => (hasAll(shaderName(it)) ? [index] : []));
  const body = [
    ...section("Declarations", marked, claimRow),
    ...section("Layouts", layouts, layoutRow),
    ...section("Entry points", shaders, shaderRow),
  ];
  return {
    title: counted(marked.length + layouts.length + shaders.length, "result"),
    body,
    marked,
  };
}

/** @type {(route: string) => View} */
function viewAt(route) {
  const [kind, digits] = route.split("/");
  const index = Number(digits);
  if (kind === "#cell" && cells[index]) return cellView(cells[index]);
  if (kind === "#slot" && claims[index]) return claimView(claims[index]);
  if (kind === "#shader" && atlas.shaders[index]) return shaderView(atlas.shaders[index], index);
  if (kind === "#layout" && atlas.layouts[index]) return layoutView(atlas.layouts[index], index);
  return overview();
}

// The picture

/** @type {Map<HTMLElement, Cell>} */
const drawn = new Map();

/** @param {Cell} cell */
function drawCell(cell) {
  const names = [...new Set(cell.claims.map((claim) => claim.name))];
  const users = new Set(cell.claims.flatMap((claim) => claim.used_by)).size;
  const bare = cell.isFree ? "free" : "switched off";
  const words = names.length > 1 ? counted(names.length, "name") : (names[0] ?? bare);
  const node = link(
    `cell/${cell.index}`,
    element("b", {}, range(cell)),
    " ",
    element("span", {}, words),
  );
  const heat = Math.min(`${users}`.length, 3);
  node.className = `cell ${cell.isFree ? "free" : users > 0 ? `heat${heat}` : "unused"}`;
  node.title = `${place(cell)}: ${words}${cell.isFree ? "" : `, used by ${users}`}`;
  node.tabIndex = drawn.size === 0 ? 0 : -1;
  drawn.set(node, cell);
  return node;
}

/** @param {Lane} lane */
function drawLane(lane) {
  const title = element("h3", {}, laneName(lane), " ", note(CLASSES.get(lane.class ?? "") ?? ""));
  const own = cells.filter((cell) => cell.lane === lane);
  const row = paged(element("div", { class: "cells" }), own, drawCell);
  return element("div", { class: `lane class-${lane.class ?? "set"}` }, title, row);
}

/**
 * The picture is one stop for the tab key, and the arrow keys move within it.
 * @param {KeyboardEvent} event
 */
function steer(event) {
  const all = [...picture.querySelectorAll("a")];
  const index = all.findIndex((node) => node === event.target);
  const lane = all[index]?.closest(".lane");
  if (!lane || event.altKey) return;
  const next = new Map([
    ["ArrowLeft", all[index - 1]],
    ["ArrowRight", all[index + 1]],
    ["ArrowUp", lane.previousElementSibling?.querySelector("a")],
    ["ArrowDown", lane.nextElementSibling?.querySelector("a")],
  ]).get(event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

// The page

const search = element("input", {
  type: "search",
  "aria-label": "Search",
  placeholder: "Search for a name, a file, t3 or set 1  ( / )",
});
const legend = element(
  "p",
  { class: "legend" },
  ...Object.entries({
    free: "free",
    unused: "unused",
    heat1: "1+",
    heat2: "10+",
    heat3: "100+",
  }).map(([look, words]) => element("span", { class: `cell ${look}` }, words)),
  note("entry points use it. The arrow keys move in the picture."),
);
const picture = element("section", { class: "picture", "aria-label": "Slots" }, legend);
const panel = element("section", { class: "panel", "aria-label": "Details" });
const status = element("p", { class: "note", role: "status" });
let route = location.hash;
/** @type {Set<Claim> | undefined} */
let marked;

function mark() {
  for (const [node, cell] of drawn) {
    const isMarked = cell.claims.some((claim) => marked?.has(claim));
    node.classList.toggle("faded", marked !== undefined && !isMarked);
    node.ariaCurrent = route === `#cell/${cell.index}` ? "true" : null;
  }
}

function show() {
  const query = search.value.trim();
  const view = query ? searchView(query) : viewAt(route);
  const heading = element("h2", { tabindex: "-1" }, view.title);
  panel.replaceChildren(heading, ...view.body);
  panel.scrollTop = 0;
  status.textContent = query ? view.title : "";
  marked = view.marked && new Set(view.marked);
  mark();
  return heading;
}

/** @param {string} target */
function go(target) {
  route = target;
  search.value = "";
  show().focus();
}

// An editor's frame swallows clicks on links that bubble up to it, so they are taken here first.
document.addEventListener(
  "click",
  (event) => {
    const anchor = event.target instanceof Element ? event.target.closest("a") : null;
    if (!anchor || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (!editor) history.pushState(null, "", anchor.hash);
    go(anchor.hash);
  },
  { capture: true },
);
addEventListener("popstate", () => go(location.hash));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    search.value = "";
    show();
    [...drawn.keys()].find((node) => node.tabIndex === 0)?.focus();
  } else if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
search.addEventListener("input", show);
search.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  panel.querySelector("a")?.focus();
});
picture.addEventListener("keydown", steer);
picture.addEventListener("focusin", ({ target }) => {
  if (!(target instanceof HTMLElement && drawn.has(target))) return;
  for (const node of drawn.keys()) node.tabIndex = node === target ? 0 : -1;
});

const totals = [
  counted(claims.length, "declaration"),
  counted(atlas.shaders.length, "entry point"),
  counted(atlas.layouts.length, "layout"),
];
const title = element("h1", {}, link("overview", "Project Map"));
picture.append(paged(element("div"), atlas.lanes, drawLane));
document.body.append(
  element("header", {}, title, search, note(totals.join(" · ")), status),
  element("main", {}, picture, panel),
);
show();
