// The flame graph. A node's children are worked out when it is first drawn wide enough to show
// them, which keeps it quick with any number of contexts.
const FLAME_MEASURES = [
  ["atPeak", "bytes at the peak"], ["bytes", "bytes allocated"], ["allocs", "allocations"],
  ["accesses", "accesses"], ["lost", "lost bytes"], ["lostBlocks", "lost blocks"],
].filter(([key]) => contexts.some(context => context.figures[key]));
const NARROWEST_FRAME = 0.003; // As a share of the graph's width.
const SPACES_APART = ["pool", "mapped", "symbol", "shared"]; // They add to no other's figures.

function flamePath({stack, site}, isInverted, withLibraries) {
  const path = stack.filter((frame, i) => withLibraries || site.inLibrary || i === 0 || !frame.inLibrary);
  return isInverted ? path : path.reverse();
}

const isInFlame = (context, space) =>
  space === "all" ? !SPACES_APART.includes(context.space) : context.space === space;

// Contexts with a value of 0 have no width, but they count in their frames' other figures.
const flameRoot = remembered((measure, space, isInverted, withLibraries) => {
  const items = contexts.filter(context => isInFlame(context, space)).map(context =>
    ({context, value: context.figures[measure] ?? 0, path: flamePath(context, isInverted, withLibraries)}));
  return {id: "", depth: 0, items, value: sumOf(items, item => item.value)};
});

// A node's id is the indices of the frames on the way to it.
function childrenOf(node) {
  node.children ??= largestFirst(
    [...groupBy(node.items, item => item.path[node.depth])].filter(([frame]) => frame).map(([frame, items]) => ({
      id: node.id ? `${node.id}.${frame.index}` : `${frame.index}`,
      frame, parent: node, depth: node.depth + 1, items, value: sumOf(items, item => item.value),
    })), child => child.value);
  return node.children;
}

function flameNode(root, id) {
  const step = (node, index) => node && childrenOf(node).find(child => `${child.frame.index}` === index);
  return id.split(".").filter(index => index).reduce(step, root);
}

// The spaces' peaks came at different times, so they are never added.
function flameSettings() {
  const measure = choice("flame.measure", FLAME_MEASURES.map(([key]) => key));
  const spaces = usedSpaces.filter(space => measure !== "atPeak" || space in run.peaks);
  const canAdd = measure !== "atPeak" && spaces.filter(space => !SPACES_APART.includes(space)).length > 1;
  const choices = canAdd ? ["all", ...spaces] : spaces;
  const space = choice("flame.space", choices,
                       !canAdd && spaces.includes(run.largestSpace) ? run.largestSpace : choices[0]);
  const isInverted = isOn("flame.inverted"), withLibraries = isOn("flame.libraries");
  return {measure, space, choices, isInverted, withLibraries, text: figureColumns([measure])[0].text,
          root: flameRoot(measure, space, isInverted, withLibraries)};
}

function rootText({measure, space}) {
  if (measure === "atPeak")
    return `the ${space} peak${momentTime(data.atPeaks[space])}`;
  const apart = usedSpaces.filter(each => SPACES_APART.includes(each));
  return space === "all" ? `all spaces${apart.length ? ` but ${apart.join(", ")}` : ""}` : `${space} memory`;
}

function layOutFlame(boxes, node, x, width) {
  boxes.push({node, x, width});
  for (const child of childrenOf(node)) {
    const childWidth = width * child.value / node.value;
    if (!(childWidth >= NARROWEST_FRAME))
      break;
    layOutFlame(boxes, child, x, childWidth);
    x += childWidth;
  }
}

function flameColour({frame, items}) {
  const {context} = items[0] ?? {};
  if (frame && frame === context.stack[0])
    return `color-mix(in srgb, ${SPACE_COLOURS[context.space]} 60%, white)`;
  if (!frame || frame.inLibrary)
    return "#cfd5df";
  const hash = [...frame.text.split(" ")[0]].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);
  return `hsl(${30 + hash % 22} 88% ${74 + hash % 9}%)`;
}

function matchedValue(node) {
  const {query, hasContext} = search();
  return query ? sumOf(node.items, item => hasContext(item.context) ? item.value : 0) : 0;
}

// A search colours the frames that it finds, and underlines in each frame the share that it finds.
function flameBox(box, settings, focus) {
  const {node, x, width} = box, {frame} = node, {query, hasFrame} = search();
  const name = frame?.text ?? rootText(settings), value = settings.text(node.value);
  const stacks = counted(node.items.length, "stack");
  const share = `${value}, ${percentText(node.value, settings.root.value)}, from ${stacks}`;
  return make(query && frame && hasFrame(frame) ? "button.found" : "button", {
    box, key: `frame ${node.id}`, tabIndex: node === focus ? 0 : -1, "aria-label": `${name}, ${value}`,
    tip: frame ? `${shortened(frame.full, 400)}\n${placeText(frame)}\n${share}` : share,
    onclick: () => go({"flame.zoom": node.id || null, show: `frame:${node.id}`}),
    "--left": `${100 * x}%`, "--width": `${100 * width}%`, "--row": node.depth,
    "--colour": flameColour(node), "--found": percentText(matchedValue(node), node.value),
  }, width > 0.015 && `${width < 0.2 ? name.replace(/^\S*::/, "") : name}  ${value}`);
}

function moveInFlame(event) {
  const buttons = [...event.currentTarget.children], {node} = event.target.box;
  const row = buttons.filter(({box}) => box.node.depth === node.depth), column = row.indexOf(event.target);
  const next = {
    ArrowUp: () => buttons.find(({box}) => box.node === node.parent),
    ArrowDown: () => buttons.find(({box}) => box.node.parent === node),
    ArrowLeft: () => row[column - 1],
    ArrowRight: () => row[column + 1],
  }[event.key];
  if (!next || event.altKey)
    return;
  event.preventDefault();
  next()?.focus();
}

function flameControls({measure, space, choices, isInverted, withLibraries}, focus) {
  const resets = {"flame.zoom": null, show: null};
  return [
    select("flame.measure", "Width", FLAME_MEASURES, measure, resets),
    select("flame.space", "Space", choices.map(each => [each, each === "all" ? "all spaces" : each]), space, resets),
    checkbox("flame.inverted", "allocators first", isInverted, resets),
    checkbox("flame.libraries", "library frames", withLibraries, resets),
    button("reset", resets, "Reset zoom", {disabled: !focus.parent}),
  ];
}

function drawFlame() {
  const settings = flameSettings(), {root, text, measure} = settings;
  const focus = flameNode(root, setting("flame.zoom")) ?? root, boxes = [];
  for (let node = focus.parent; node; node = node.parent)
    boxes.unshift({node, x: 0, width: 1});
  layOutFlame(boxes, focus, 0, 1);
  const unmeasured = root.items.filter(item => item.context.figures[measure] === null).length;
  const matched = matchedValue(root);
  return [
    heading("Flame graph", "Click a frame, or use the arrow keys and Enter.", flameControls(settings, focus)),
    search().query && make("p", {}, make("mark", {},
      matched ? `Matches: ${text(matched)}, ${percentText(matched, root.value)}` : "No matches")),
    make("div.scroll", {key: "flame"},
      make("div.flame", {onkeydown: moveInFlame, "--rows": maxOf(boxes, box => box.node.depth) + 1},
           boxes.map(box => flameBox(box, settings, focus)))),
    unmeasured && note(`The accesses of ${counted(unmeasured, "stack")} were ${NOT_MEASURED}, and are left out.`),
  ];
}

function framePanel(id) {
  const settings = FLAME_MEASURES.length && flameSettings(), node = settings && flameNode(settings.root, id);
  return node?.items.length && [
    node.frame?.text ?? rootText(settings), node.frame && note(lineLink(node.frame, placeText(node.frame))),
    groupContent(node.items.map(item => item.context), settings.measure)];
}
