// The profile's data, and what all views use. Users' text only ever becomes text nodes.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const SPACE_COLOURS = {
  host: "#2f7de1", device: "#e8761e", managed: "#8e5bd0",
  pinned: "#14a394", pool: "#d6458b", opencl: "#7a9a1e",
};

const frames = data.frames.map(([text, full, file, line, inLibrary]) =>
  ({text, full: full || text, file, line, inLibrary, matches: false}));
for (const [frame, first, lines] of data.excerpts || [])
  frames[frame].excerpt = {first, lines};

function readContext(row, index) {
  const [space, allocs, bytes, atPeak, ownPeak, live, lost, lostBlocks, totalLifetime, accesses,
         site, stack, extras] = row;
  return {
    id: index + 1, space: data.spaces[space], allocs, bytes, atPeak, ownPeak, live, lost,
    lostBlocks, totalLifetime, accesses, site: frames[site], home: frames[extras.home ?? site],
    stack: stack.map(i => frames[i]), extras, matches: true,
  };
}
const contexts = data.contexts.map(readContext);
const contextById = id => contexts[id - 1];
const usedSpaces = data.spaces.filter(space => space in data.peaks);

// Each view adds a function here, to be called when the search text changes.
const searchListeners = [];
let query = "";

function search(text) {
  query = text.trim().toLowerCase();
  for (const frame of frames) {
    frame.searchText ??= `${frame.text}\n${frame.full}\n${frame.file}`.toLowerCase();
    frame.matches = query !== "" && frame.searchText.includes(query);
  }
  for (const context of contexts)
    context.matches = query === "" || context.stack.some(frame => frame.matches) ||
                      (context.extras.variable || "").toLowerCase().includes(query);
  searchListeners.forEach(listener => listener());
}

function threeDigits(value) {
  return value.toFixed(value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

function bytesText(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.length; unit++)
    bytes /= 1024;
  return `${unit ? threeDigits(bytes) : Math.round(bytes)} ${units[unit]}`;
}

const countText = count => count.toLocaleString("en-US");
const counted = (count, one, many = one + "s") => `${countText(count)} ${count === 1 ? one : many}`;
const timeText = ms => ms < 1000 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1000)} s`;
const percentText = (part, whole) => `${(whole ? 100 * part / whole : 0).toFixed(1)}%`;
const sumOf = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const maxOf = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const largest = (items, value, count) =>
  [...items].sort((a, b) => value(b) - value(a)).slice(0, count);
const processText = process =>
  "rank" in process ? `rank ${process.rank} on ${process.host}` : `pid ${process.pid}`;
const cssColour = name => getComputedStyle(document.body).getPropertyValue(name).trim();

// The user's frames outside the one that has the variable, or else outside the site.
const callersOf = ({stack, home}) => stack.slice(stack.indexOf(home) + 1).filter(frame => !frame.inLibrary);

const driverText = context => context.extras.driver ? " (inside the driver)" : "";

function siteText(context) {
  const {variable} = context.extras;
  return (variable ? `${variable} at ` : "") + context.home.text + driverText(context);
}

const callersText = (context, count) =>
  callersOf(context).slice(0, count).map(frame => ` < ${frame.text}`).join("");

// make("td.left.code", {onclick}, "text", child). Keys that start with -- are CSS variables.
function make(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("--"))
      element.style.setProperty(key, value);
    else
      element[key] = value;
  }
  element.append(...children.filter(child => child));
  return element;
}

function spaceLabel(context) {
  const {pool} = context.extras;
  return make("span", {}, make("span.dot", {"--colour": SPACE_COLOURS[context.space]}),
              context.space + (pool ? ` ${pool}` : ""));
}

// `choices` maps values to labels.
function fillSelect(id, choices, onchange) {
  const select = byId(id);
  select.append(...Object.entries(choices).map(([value, label]) => make("option", {value}, label)));
  select.hidden = select.length < 2;
  select.onchange = onchange;
  return select;
}

function showTooltip(event, text) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  tooltip.textContent = text;
  const left = Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20);
  const below = event.clientY + 18, above = event.clientY - tooltip.offsetHeight - 8;
  tooltip.style.left = `${Math.max(left, 0)}px`;
  tooltip.style.top = `${below + tooltip.offsetHeight < innerHeight ? below : above}px`;
}

function excerptOf(frame, linesAround = Infinity) {
  if (!frame?.excerpt)
    return null;
  const first = Math.max(frame.excerpt.first, frame.line - linesAround);
  const lines = frame.excerpt.lines.slice(first - frame.excerpt.first).slice(0, 2 * linesAround + 1);
  const indent = Math.min(...lines.filter(text => text.trim()).map(text => text.search(/\S/)));
  return make("pre", {title: frame.file}, ...lines.map((text, i) =>
    make(first + i === frame.line ? "span.here" : "span", {},
         make("span.dim", {}, `${first + i}`.padStart(5) + "  "), text.slice(indent))));
}
