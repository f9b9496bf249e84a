// The figures of a context, or of a sum of them. One that was not measured is null.
const {run} = data;
const usedSpaces = spaceNames.filter(space => contexts.some(context => context.space === space));
const isOneProcess = run.processes.length === 1;

for (const context of contexts) {
  const [site, allocs, bytes, atPeak, ownPeak, live, lost, lostBlocks, lifetimes, accesses, extras] =
    context.cells;
  context.siteId = site;
  context.extras = extras;
  context.figures = {
    allocs, bytes, atPeak, ownPeak, live, lifetimes, accesses,
    lost: data.hasLeakScan ? lost : null, lostBlocks: data.hasLeakScan ? lostBlocks : null,
  };
}

// Each context's own peak came at its own time, so a sum has none.
function sumFigures(members) {
  if (members.length === 1)
    return members[0].figures;
  const sum = {allocs: 0, bytes: 0, atPeak: 0, live: 0, lifetimes: 0, accesses: 0, lost: 0, lostBlocks: 0};
  for (const key of Object.keys(sum))
    sum[key] = members.some(({figures}) => figures[key] === null)
      ? null : sumOf(members, ({figures}) => figures[key]);
  return sum;
}

const densityOf = ({accesses, bytes}) => accesses === null ? null : accesses / Math.max(bytes, 1);
const lifetimeOf = ({lifetimes, allocs}) => lifetimes / Math.max(allocs, 1);
const lifetimeText = ms => ms < 1 ? "< 1 ms" : timeText(ms);

// Columns for rows that have `figures`.
const FIGURE_COLUMNS = [
  ["atPeak", "at peak", bytesText], ["allocs", "allocations", countText],
  ["bytes", "allocated", bytesText], ["accesses", "accesses", countText],
  ["density", "per byte", ratioText, densityOf], ["lifetime", "lifetime", lifetimeText, lifetimeOf],
  ["live", "live at end", bytesText], ["lost", "lost", bytesText], ["lostBlocks", "lost blocks", countText],
].map(([key, heading, text, of = figures => figures[key]]) =>
  ({key, heading, text, value: row => of(row.figures)}));

const figureColumns = keys => [...new Set(keys)].map(key => FIGURE_COLUMNS.find(column => column.key === key));
const ifMeasured = (value, text) => value === null ? NOT_MEASURED : text(value);
const amountText = (space, [bytes, blocks]) => `${exactBytes(bytes)} in ${counted(blocks, spaceNouns[space])}`;

function figureFacts(context, figures) {
  const {space} = context;
  return [
    ["space", spaceLabel(context)],
    ["allocations", countText(figures.allocs)],
    ["allocated", exactBytes(figures.bytes)],
    space in run.peaks && [`at the ${space} peak`, exactBytes(figures.atPeak)],
    "ownPeak" in figures && ["own peak", exactBytes(figures.ownPeak)],
    ["live at the end", exactBytes(figures.live)],
    ["lost", ifMeasured(figures.lost, lost => amountText(space, [lost, figures.lostBlocks]))],
    ["mean lifetime", lifetimeText(lifetimeOf(figures))],
    ["accesses", ifMeasured(figures.accesses, countText)],
    ["accesses per byte", ifMeasured(densityOf(figures), ratioText)],
  ];
}

// Traffic is reads, bytes read, writes and bytes written. These columns are for rows that have it.
const TRAFFIC_COLUMNS = [["reads", countText], ["read", bytesText], ["writes", countText], ["written", bytesText]]
  .map(([key, text], i) => ({key, heading: key, value: row => row.traffic[i],
                             text: (value, row) => (row.isPartial ? "≥ " : "") + text(value)}));
const trafficBytes = ([, read, , written]) => read + written;

function trafficText([reads, read, writes, written]) {
  return `${counted(reads, "read")} of ${bytesText(read)}, ${counted(writes, "write")} of ${bytesText(written)}`;
}

// A table of rows with `traffic`, the busiest first. Those of detail builds have `steps` too.
function trafficTable(name, firstColumns, rows, noun) {
  const coalesced = {key: "coalesced", heading: "coalesced", text: share => percentText(share, 1),
                     value: row => row.steps ? row.idealSteps / row.steps : null};
  const total = {key: "total", heading: "total", value: row => trafficBytes(row.traffic),
                 text: TRAFFIC_COLUMNS[1].text};
  const columns = [...firstColumns, total, ...TRAFFIC_COLUMNS, ...(rows.some(row => row.steps) ? [coalesced] : [])];
  return table(name, columns, rows, {sort: "-total", noun});
}
