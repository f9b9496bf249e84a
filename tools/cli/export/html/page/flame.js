// The flame graph. A node's children are worked out when it is first drawn wide enough to show
// them, which keeps it quick with any number of contexts.
const FLAME_ROW = 21;
const FLAME_MEASURES = {
  atPeak: ["bytes at the peak", bytesText], bytes: ["bytes allocated", bytesText],
  allocs: ["allocations", countText], accesses: ["accesses", countText],
  lost: ["lost bytes", bytesText], lostBlocks: ["lost blocks", countText],
};
const flame = {root: null, focus: null, boxes: [], valueText: null};

function flamePath(context, inverted, withLibraries) {
  const {stack, site} = context;
  const path = withLibraries || site.inLibrary
    ? stack : stack.filter((frame, i) => i === 0 || !frame.inLibrary);
  return inverted ? path : [...path].reverse();
}

function childrenOf(node) {
  if (node.children)
    return node.children;
  const byFrame = new Map();
  for (const item of node.items) {
    const frame = item.path[node.depth];
    if (!frame)
      continue;
    if (!byFrame.has(frame))
      byFrame.set(frame, {frame, parent: node, depth: node.depth + 1, items: [], value: 0});
    const child = byFrame.get(frame);
    child.items.push(item);
    child.value += item.value;
  }
  return node.children = largest(byFrame.values(), child => child.value);
}

function layOutFlame(node, x, width) {
  flame.boxes.push({node, x, width});
  for (const child of childrenOf(node)) {
    const childWidth = width * child.value / node.value;
    if (childWidth < 3)
      break;
    layOutFlame(child, x, childWidth);
    x += childWidth;
  }
}

const isAllocator = node => node.frame === node.items[0]?.context.stack[0];
const nodeText = node => node.frame ? node.frame.text : "all";

function flameColour(node) {
  if (node.frame?.matches)
    return "#e879f9";
  if (node.frame && isAllocator(node))
    return SPACE_COLOURS[node.items[0].context.space];
  if (!node.frame || node.frame.inLibrary)
    return "#cfd5df";
  const name = node.frame.text.split(" ")[0];
  const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);
  return `hsl(${22 + hash % 30} 88% ${70 + hash % 11}%)`;
}

function drawFlameBox(pen, {node, x, width}) {
  const y = node.depth * FLAME_ROW;
  pen.globalAlpha = node.depth < flame.focus.depth ? 0.55 : 1;
  pen.fillStyle = flameColour(node);
  pen.fillRect(x, y, Math.max(width - 1, 1), FLAME_ROW - 1);
  const room = Math.floor((width - 8) / pen.measureText("m").width);
  if (room < 3)
    return;
  const name = nodeText(node), bare = name.replace(/^\S*::/, "");
  const text = [`${name}  ${flame.valueText(node.value)}`, name, bare].find(text => text.length <= room) ??
               bare.slice(0, room - 1) + "…";
  pen.fillStyle = node.frame && isAllocator(node) && !node.frame.matches ? "#fff" : "#1c2330";
  pen.fillText(text, x + 4, y + 14);
}

function drawFlame() {
  const canvas = byId("flame-canvas"), width = canvas.clientWidth, {root, focus} = flame;
  flame.boxes = [];
  for (let node = focus.parent; node; node = node.parent)
    flame.boxes.push({node, x: 0, width});
  layOutFlame(focus, 0, width);
  const height = (maxOf(flame.boxes, box => box.node.depth) + 1) * FLAME_ROW;
  canvas.style.height = `${height}px`;
  Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${cssColour("--mono")}`;
  flame.boxes.forEach(box => drawFlameBox(pen, box));

  const share = value => `${flame.valueText(value)}, ${percentText(value, root.value)}`;
  const matched = sumOf(root.items, item => item.context.matches ? item.value : 0);
  byId("flame-focus").textContent = `${nodeText(focus)}: ${share(focus.value)}`;
  byId("flame-matches").textContent = query && `matches: ${share(matched)}`;
  byId("flame-reset").disabled = focus === root;
}

function buildFlame() {
  const measure = byId("flame-measure").value, space = byId("flame-space").value;
  const inverted = byId("flame-inverted").checked, withLibraries = byId("flame-libraries").checked;
  const items = contexts
    .filter(context => context[measure] &&
                       (space === "all" ? context.space !== "pool" : context.space === space))
    .map(context => ({context, value: context[measure], path: flamePath(context, inverted, withLibraries)}));
  flame.valueText = FLAME_MEASURES[measure][1];
  flame.root = flame.focus = {depth: 0, items, value: sumOf(items, item => item.value)};
  drawFlame();
}

function flameNodeAt({offsetX, offsetY}) {
  const depth = Math.floor(offsetY / FLAME_ROW);
  return flame.boxes.find(({node, x, width}) =>
    node.depth === depth && offsetX >= x && offsetX < x + width)?.node;
}

function flameTooltip(node) {
  const frame = node.frame ?? {full: "all"};
  return [frame.full.slice(0, 400), frame.line ? `${frame.file}:${frame.line}` : frame.file,
          `${flame.valueText(node.value)}, ${percentText(node.value, flame.root.value)}, ` +
          `from ${counted(node.items.length, "stack")}`].filter(line => line).join("\n");
}

function showFlame() {
  const measures = Object.entries(FLAME_MEASURES)
    .filter(([key]) => contexts.some(context => context[key]));
  if (!measures.length)
    return false;
  fillSelect("flame-measure", Object.fromEntries(measures.map(([key, [name]]) => [key, name])), buildFlame);
  fillSelect("flame-space", {
    ...(usedSpaces.length > 1 && {all: usedSpaces.includes("pool") ? "all but pools" : "all spaces"}),
    ...Object.fromEntries(usedSpaces.map(space => [space, space])),
  }, buildFlame);
  const zoom = node => {
    flame.focus = node;
    drawFlame();
  };
  const canvas = byId("flame-canvas");
  byId("flame-inverted").onchange = byId("flame-libraries").onchange = buildFlame;
  byId("flame-reset").onclick = () => zoom(flame.root);
  canvas.onmouseleave = event => showTooltip(event, "");
  canvas.onmousemove = event => {
    const node = flameNodeAt(event);
    showTooltip(event, node ? flameTooltip(node) : "");
  };
  canvas.onclick = event => {
    const node = flameNodeAt(event);
    if (node?.frame && !childrenOf(node).length)
      showDetails(node.items[0].context);
    else if (node)
      zoom(node);
  };
  addEventListener("resize", drawFlame);
  searchListeners.push(() => flame.root ? drawFlame() : buildFlame());
  return true;
}
