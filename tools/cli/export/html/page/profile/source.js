// The source with traffic in the margin, and the ways from a line to its allocations and back.
const sourceTexts = new Map(data.sources);

function usesOf(context) {
  return (context.extras.lines ?? []).map(([frame, side, traffic, steps, idealSteps]) =>
    ({context, frame: frames[frame], side, traffic, steps, idealSteps, isPartial: !context.extras[side]}));
}

// By file and then by number, the lines that access memory, allocate it, launch or have a finding.
const notableLines = new Map();

function notableLine(frame) {
  if (!frame?.line)
    return null;
  if (!notableLines.has(frame.file))
    notableLines.set(frame.file, new Map());
  const lines = notableLines.get(frame.file);
  if (!lines.has(frame.line))
    lines.set(frame.line, {frame, uses: [], allocations: [], findings: []});
  return lines.get(frame.line);
}

for (const context of contexts) {
  usesOf(context).forEach(use => notableLine(use.frame)?.uses.push(use));
  const site = notableLine(context.site), home = notableLine(context.home);
  site?.allocations.push(context);
  if (home !== site)
    home?.allocations.push(context);
}
for (const finding of data.findings)
  new Set(finding.places.map(({frame}) => notableLine(frame))).forEach(line => line?.findings.push(finding));
data.launches.forEach(launch => notableLine(frames[launch.site]));

const lineAt = frame => notableLines.get(frame?.file)?.get(frame.line);
const lineChanges = frame => ({"source.file": frame.file, "source.line": frame.line, show: `line:${frame.index}`});

function lineLink(frame, text = frame.text.replace(/^\?\? /, "")) {
  return make("span.code", {}, lineAt(frame) ? link({...lineChanges(frame), at: "source"}, text) : text);
}

function sumUses(uses) {
  const sum = key => sumOf(uses, use => use[key]);
  return {...uses[0], traffic: [0, 1, 2, 3].map(i => sumOf(uses, use => use.traffic[i])), steps: sum("steps"),
          idealSteps: sum("idealSteps"), isPartial: uses.some(use => use.isPartial)};
}

// A pool's blocks lie in others, whose traffic has theirs. Shared memory is no traffic to memory.
function lineTotal(line) {
  line.total ??= sumUses(line.uses.filter(({context}) => context.space !== "pool" && context.space !== "shared"));
  return line.total;
}

function excerpt(frame, around) {
  const texts = sourceTexts.get(frame.file) ?? {};
  if (!(frame.line in texts))
    return null;
  const numbers = Array.from({length: 2 * around + 1}, (_, i) => frame.line - around + i).filter(n => n in texts);
  const indent = Math.min(...numbers.map(n => texts[n].search(/\S/)).filter(column => column >= 0));
  return make("pre", {}, numbers.map(number => make(number === frame.line ? "span.here" : "span", {},
    dim(`${number}`), make("span", {}, texts[number].slice(indent)))));
}

const sideColumn = {key: "side", heading: "by the", value: use => use.side, cell: use => use.side};

// For a panel on these contexts.
function accessingLines(members) {
  const key = ({frame, side}) => `${side} ${frame?.line ? placeText(frame) : frame?.index}`;
  const isOneSpace = members.every(member => member.space === members[0].space);
  const rows = isOneSpace ? [...groupBy(members.flatMap(usesOf), key).values()].map(sumUses) : [];
  const column = {key: "name", heading: "line", isWide: true, value: ({frame}) => frame?.text ?? "",
                  cell: ({frame}) => frame ? lineLink(frame) : "(an unknown place)"};
  return rows.length && [make("h3", {}, "Lines that access it"),
                         trafficTable("panel.lines", [column, sideColumn], rows, "line")];
}

function linePanel(index) {
  const line = lineAt(frames[+index]);
  if (!line)
    return null;
  const bySite = [...groupBy(line.uses, use => `${use.context.siteId} ${use.side}`).values()]
    .map(uses => ({...sumUses(uses), members: uses.map(use => use.context)}));
  const show = ({members}) => members.length > 1 ? `site:${members[0].siteId}` : `stack:${members[0].id}`;
  const siteColumn = labelColumn("allocation", row => row.context, row => siteLabel(row.members), show);
  const {traffic, isPartial} = lineTotal(line);
  const isShownBelow = line.allocations.length === 1 && lineAt(line.allocations[0].home) === line;
  return [
    placeText(line.frame), !isShownBelow && [excerpt(line.frame, 1), line.findings.slice(0, 10).map(findingNote)],
    line.uses.length && [
      make("h3", {}, "What it accesses"), facts([["traffic", (isPartial ? "at least " : "") + trafficText(traffic)]]),
      trafficTable("panel.uses", [siteColumn, spaceColumn(), sideColumn], bySite, "allocation")],
    line.allocations.length && [make("h3", {}, "What it allocates"), groupContent(line.allocations, "bytes")],
  ];
}

function sourceRow(number, text, line, most, isCurrent) {
  const {traffic, isPartial} = line ? lineTotal(line) : {traffic: [0, 0, 0, 0]};
  const margin = (kind, bytes) => make(bytes ? `td.${kind}` : "td",
    {"--strength": 0.12 + 0.4 * Math.sqrt(bytes / most), tip: bytes && trafficText(traffic)},
    bytes && (isPartial ? "≥ " : "") + bytesText(bytes));
  const allocated = line?.allocations.length &&
    [...groupBy(line.allocations, context => context.space)].map(([space, members]) => make("div", {},
      dot(SPACE_COLOURS[space]), bytesText(sumOf(members, context => context.figures.bytes))));
  return make(isCurrent ? "tr.here" : "tr", {onclick: openRow},
    margin("read", traffic[1]), margin("written", traffic[3]), make("td", {}, allocated),
    make("td.dim", {}, line ? link(lineChanges(line.frame), `${number}`) : `${number}`),
    make("td.left.text", {}, text === undefined ? dim(highlighted(line.frame.text)) : highlighted(text), " ",
         line?.findings.slice(0, 3).map(kindBadge)));
}

function sourceTable(file, lines, current) {
  const texts = sourceTexts.get(file) ?? {}, byNumber = new Map(lines.map(line => [line.frame.line, line]));
  const near = lines.flatMap(({frame}) => [-3, -2, -1, 1, 2, 3].map(step => frame.line + step));
  const numbers = [...new Set([...byNumber.keys(), ...near.filter(number => number in texts)])].sort((a, b) => a - b);
  const most = maxOf(lines, line => Math.max(lineTotal(line).traffic[1], lineTotal(line).traffic[3]));
  const gap = () => make("tr", {}, ["", "", "", "⋮", ""].map(text => make("td.dim", {}, text)));
  return make("table.source.code", {},
    make("thead", {}, make("tr", {}, ["read", "written", "allocated", "line"].map(text => make("th", {}, text)),
                           make("th.left", {}, "source"))),
    make("tbody", {}, numbers.map((number, i) => [
      i > 0 && number > numbers[i - 1] + 1 && gap(),
      sourceRow(number, texts[number], byNumber.get(number), most, `${number}` === current)])));
}

function sourceNotes(file) {
  return [
    !sourceTexts.has(file) && "The text of this file is not in the page: it is gone, was changed after the run, " +
                              "is a library's, or was left out with --no-sources.",
    data.whyNoLines && `Traffic is missing: ${data.whyNoLines}.`,
    !contexts.some(context => context.extras.host) &&
      `The host's traffic by line was ${NOT_MEASURED}: it needs all code built with -fgpu-memprof-detail.`,
    data.kernels.some(kernel => kernel.unmeasured) && `The traffic of some launches was ${NOT_MEASURED}.`,
  ].filter(text => text).map(text => note(text));
}

// The line that a link led to is shown whatever the search.
function drawSource() {
  const {hasFrame, hasContext} = search(), current = setting("source.line");
  const isShown = ({frame, uses, allocations}) =>
    hasFrame(frame) || uses.some(use => hasContext(use.context)) || allocations.some(hasContext) ||
    (frame.file === setting("source.file") && `${frame.line}` === current);
  const files = [...notableLines].map(([file, all]) => {
    const lines = [...all.values()].filter(isShown);
    return {file, lines, bytes: sumOf(lines, line => trafficBytes(lineTotal(line).traffic))};
  }).filter(({lines}) => lines.length);
  const ordered = largestFirst(largestFirst(files, ({file}) => sourceTexts.has(file)), ({bytes}) => bytes);
  const file = choice("source.file", ordered.map(each => each.file));
  if (!file)
    return [heading("Source", ""), noMatches()];
  const options = ordered.map(each => [each.file, each.file + (each.bytes ? `, ${bytesText(each.bytes)}` : "")]);
  return [
    heading("Source", "Click a line for its allocations.",
            select("source.file", "File", options, file, {"source.line": null}) || dim(file.split("/").at(-1))),
    scrolling(`Source of ${file}`, sourceTable(file, files.find(each => each.file === file).lines, current)),
    sourceNotes(file),
  ];
}

function revealCurrentLine(section) {
  const box = section.querySelector(".scroll"), row = section.querySelector("tr.here");
  const top = row && row.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (row && (top < 2 * row.offsetHeight || top > box.clientHeight - row.offsetHeight))
    box.scrollBy(0, top - box.clientHeight / 3);
}
