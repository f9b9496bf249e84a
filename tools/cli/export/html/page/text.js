// Numbers as text, in the command line's units, and sums over lists.
const NOT_MEASURED = "not measured";
const NS_PER_MS = 1e6;

// Halves go to the even digit, as in C's printf.
const FIXED_POINT = [0, 1, 2].map(digits => new Intl.NumberFormat("en-US", {
  minimumFractionDigits: digits, maximumFractionDigits: digits, roundingMode: "halfEven", useGrouping: false,
}));
const threeDigits = value => FIXED_POINT[(value < 99.95) + (value < 9.995)].format(value);

function bytesText(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.length; unit++)
    bytes /= 1024;
  return `${unit ? threeDigits(bytes) : Math.round(bytes)} ${units[unit]}`;
}

function timeText(ms) {
  if (ms && ms < 0.1)
    return `${threeDigits(ms * 1000)} µs`;
  return ms < 1000 ? `${threeDigits(ms)} ms` : `${threeDigits(ms / 1000)} s`;
}

const nsText = ns => timeText(ns / NS_PER_MS);
const countText = count => count.toLocaleString("en-US");
const ratioText = ratio => ratio < 1000 ? `${+ratio.toPrecision(3)}` : countText(Math.round(ratio));
const percentText = (part, whole) => `${FIXED_POINT[1].format(whole ? 100 * part / whole : 0)}%`;
const counted = (count, one, many = `${one}s`) => `${countText(count)} ${count === 1 ? one : many}`;
const exactBytes = bytes => counted(bytes, "byte") + (bytes < 1024 ? "" : ` (${bytesText(bytes)})`);
const shortened = (text, width) => text.length > width ? `${text.slice(0, width - 1)}…` : text;

const sumOf = (items, value) => items.reduce((sum, item) => sum + value(item), 0);
const maxOf = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const largestFirst = (items, value) => [...items].sort((a, b) => value(b) - value(a));

// A Map from each key to its items, in the order of their first appearance.
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item), group = groups.get(key);
    if (group)
      group.push(item);
    else
      groups.set(key, [item]);
  }
  return groups;
}

// Wraps a function so that it runs again only when its arguments change.
function remembered(compute) {
  let last = null;
  return (...values) => {
    if (!last || values.some((value, i) => value !== last.values[i]))
      last = {values, result: compute(...values)};
    return last.result;
  };
}
