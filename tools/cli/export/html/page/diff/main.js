// The page that compares two profiles, A and B. Its contexts are the pairs that changed.
const UNIT_TEXTS = {bytes: bytesText, count: countText, ms: ms => `${countText(ms)} ms`};
const SIDE_NAMES = ["A", "B"];
const measured = data.measures.filter(measure => measure.isMeasured);

const presenceOf = context => ({new: "only in B", gone: "only in A"})[context.cells[0]] ?? "in both";
const valuesOf = (context, measure) => context.cells[1 + data.measures.indexOf(measure)];

function changeText([before, after], text) {
  if (before === after)
    return "same";
  const sign = after > before ? "+" : "-", size = Math.abs(after - before);
  return sign + text(size) + (before ? ` (${sign}${percentText(size, before)})` : "");
}

function changeLabel(values, text) {
  return make(["span.saving", "span.dim", "span.bad"][1 + Math.sign(values[1] - values[0])], {},
              changeText(values, text));
}

// For rows with `values`, which are null if either was not measured, and a `unit`.
const CHANGE_COLUMNS = [
  ...SIDE_NAMES.map((heading, side) => ({key: heading, heading, value: row => row.values?.[side] ?? null,
                                         text: (value, row) => UNIT_TEXTS[row.unit](value)})),
  {key: "change", heading: "change", value: ({values}) => values && Math.abs(values[1] - values[0]),
   text: (_, row) => changeLabel(row.values, UNIT_TEXTS[row.unit])},
];

function totalCard({name, unit, values}) {
  const text = UNIT_TEXTS[unit];
  return card({title: name, value: changeLabel(values, text), remark: values.map(text).join(" → "),
               colour: SPACE_COLOURS[name.split(" ")[0]]});
}

function drawTotals() {
  return [
    make("h1", {}, "From A to B"),
    data.runs.map((run, side) => [
      note(`${SIDE_NAMES[side]}: `, make("span.code", {}, run.processes[0].command), ` · ${runText(run)}`),
      runNotes(run).map(text => warning(`${SIDE_NAMES[side]}: ${text}`))]),
    make("div.cards.changes", {}, data.totals.map(totalCard)),
  ];
}

function drawTimelines() {
  const range = timeRange(maxOf(data.runs, endOf));
  const datasets = data.runs.flatMap((run, side) => spacesOf(run).map(space => series(
    `timeline.${SIDE_NAMES[side]}.${space}`, `${space} in ${SIDE_NAMES[side]}`, spacePoints(run, space),
    SPACE_COLOURS[space], side ? {stepped: true, fill: "origin"} : {stepped: true, borderDash: [5, 4]})));
  return [heading("Memory over time", "A is dashed. Drag to zoom.", zoomButtons(range)), timeChart(datasets, range)];
}

function drawStacks() {
  const name = choice("stacks.measure", measured.map(each => each.name), data.measure);
  const measure = measured.find(each => each.name === name), {query, contexts: found} = search();
  const rows = found.map(context => ({context, values: valuesOf(context, measure), unit: measure.unit}))
    .filter(({values}) => values && values[0] !== values[1]);
  const presence = {key: "presence", heading: "found", value: row => presenceOf(row.context),
                    cell: row => presenceOf(row.context)};
  return [
    heading("Call stacks that changed", counted(rows.length, "stack"),
            select("stacks.measure", "Figure", measured.map(each => [each.name, each.heading]), name)),
    rows.length || query
      ? table("stacks", [stackColumn("call stack"), spaceColumn(), presence, ...CHANGE_COLUMNS], rows,
              {sort: "-change", noun: "stack"})
      : note(`No call stack for which it was measured changed in "${measure.heading}".`),
  ];
}

function drawLines() {
  const {query, hasFrame} = search();
  const rows = data.lines.map(line => ({...line, frame: frames[line.frame], unit: "bytes"}))
    .filter(({frame}) => frame ? hasFrame(frame) : !query);
  const text = ({frame}) => frame?.text ?? "(an unknown place)";
  const columns = [
    {key: "name", heading: "line", isWide: true, value: text,
     cell: row => make("span.code", {tip: row.frame && placeText(row.frame)}, highlighted(text(row)))},
    {key: "side", heading: "by the", value: row => row.side, cell: row => row.side}, ...CHANGE_COLUMNS];
  return [heading("Lines that changed", "Bytes read and written."),
          table("lines", columns, rows, {sort: "-change", noun: "line"})];
}

function pairPanel(id) {
  const context = contextById(id);
  if (!context)
    return null;
  const rows = data.measures.map((measure, index) => ({...measure, index, values: valuesOf(context, measure)}));
  const name = {key: "name", heading: "figure", value: row => row.index, cell: row => row.heading};
  return [
    siteText(context),
    note(spaceLabel(context), `, ${presenceOf(context)}`),
    table("panel", [name, ...CHANGE_COLUMNS], rows, {sort: "name", noun: "figure"}), stackList(context.stack),
  ];
}

startPage(data.runs.map(run => run.processes[0].command).join(" → "), [
  {id: "summary", draw: drawTotals},
  data.runs.some(run => run.samples.length) && {id: "timeline", name: "Timeline", draw: drawTimelines},
  {id: "stacks", name: "Call stacks", draw: drawStacks},
  data.lines.length && {id: "lines", name: "Lines", draw: drawLines},
].filter(view => view), {stack: pairPanel});
