// Makes elements and controls. Users' text only ever becomes text nodes.
const byId = id => document.getElementById(id);
const cssColour = name => getComputedStyle(document.body).getPropertyValue(name).trim();
const presentOnes = children => children.flat(Infinity).filter(child => child);

// make("td.left.code", {onclick}, "text", child). Keys that start with -- are CSS variables, and
// others with a dash are attributes. `key` finds a control again after a redraw, and `tip` is its
// tooltip: a text, or a function of the pointer's event.
function make(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("--"))
      element.style.setProperty(name, value);
    else if (name.includes("-") || name === "role")
      element.setAttribute(name, value);
    else
      element[name] = value;
  }
  for (const child of presentOnes(children))
    element.append(child);
  return element;
}

function button(key, changes, text, properties = {}) {
  return make("button", {key, onclick: () => go(changes), ...properties}, text);
}

// A button that reads as a link in the text.
function link(changes, ...children) {
  return make("button.link", {key: JSON.stringify(changes), onclick: () => go(changes)}, children);
}

// `options` are pairs of a value and its label. `resets` are settings that a change makes void.
function select(key, label, options, current, resets = {}) {
  const onchange = event => go({...resets, [key]: event.target.value});
  return options.length > 1 && make("select", {key, name: key, "aria-label": label, onchange},
    options.map(([value, text]) => make("option", {value, selected: value === current}, text)));
}

function checkbox(key, label, checked, resets = {}) {
  const onchange = () => go({...resets, [key]: checked ? "0" : "1"});
  return make("label", {}, make("input", {key, name: key, type: "checkbox", checked, onchange}), " ", label);
}

const dim = (...children) => make("span.dim", {}, children);
const note = (...children) => make("p.note", {}, children);
const dot = colour => make("span.dot", {"--colour": colour});
const legendKey = (kind, text) => make("span.key", {}, make(`span.swatch.${kind}`, {}), text);
const noMatches = () => note("No matches.");

// A view's title, with a hint and its controls.
function heading(title, hint, ...controls) {
  return make("div.bar", {}, make("h2", {}, title), make("span.hint", {}, hint), controls);
}

// `rows` are pairs of a term and its value. Those that are false are left out.
function facts(rows) {
  return make("dl", {}, rows.filter(row => row).map(([term, value]) =>
    [make("dt", {}, term), make("dd", {}, value)]));
}

function scrolling(label, ...children) {
  return make("div.scroll", {key: label, tabIndex: 0, role: "group", "aria-label": label}, children);
}

// The first rows of a list, and a line that counts them and offers more.
function firstRows(name, rows, fewest, noun, plural) {
  const key = `${name}.rows`, limit = Math.max(Math.floor(setting(key)) || 0, fewest);
  const footer = rows.length > limit && make("p.more", {},
    button(key, {[key]: 4 * limit}, "Show more"), " ",
    dim(`${countText(limit)} of ${counted(rows.length, noun, plural)}`));
  return [rows.slice(0, limit), footer];
}

function showTooltip(event) {
  let owner = event.target;
  while (owner && !owner.tip)
    owner = owner.parentNode;
  const text = typeof owner?.tip === "function" ? owner.tip(event) : owner?.tip;
  const tooltip = byId("tooltip");
  tooltip.hidden = !text;
  if (!text)
    return;
  tooltip.textContent = text;
  const left = Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20);
  const below = event.clientY + 18, above = event.clientY - tooltip.offsetHeight - 8;
  tooltip.style.left = `${Math.max(left, 0)}px`;
  tooltip.style.top = `${below + tooltip.offsetHeight < innerHeight ? below : above}px`;
}
