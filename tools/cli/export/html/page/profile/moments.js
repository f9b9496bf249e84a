// The panels for what was live at a mark or at a peak.
const markText = mark => `mark ${mark.number} "${mark.label ?? ""}"`;
const momentTime = moment => isOneProcess ? `, at ${nsText(moment.ns)}` : ", summed over the processes";
const bytesAt = (moment, space) => moment.spaces[space]?.[0] ?? 0;

// Pairs of a term and its value.
function momentFacts(moment) {
  const spaces = Object.entries(moment.spaces).filter(([space]) => space !== "pool")
    .map(([space, amount]) => [space, amountText(space, amount)]);
  const pools = moment.pools.flatMap(([name, reserved, inUse]) => [
    reserved[1] && [`pool ${name}, reserved`, amountText("pool", reserved)],
    [`pool ${name}, in use`,
     amountText("pool", inUse) + (reserved[0] ? `, ${percentText(inUse[0], reserved[0])}` : "")],
  ]);
  return [...spaces, ...pools].filter(row => row);
}

function momentContent(moment) {
  if (!moment.stackCount)
    return note("Nothing was live.");
  const rows = moment.stacks.map(([id, [bytes, blocks]]) => ({context: contextById(id), bytes, blocks}));
  const columns = [stackColumn("call stack"), spaceColumn(), figureColumn("bytes", "live", bytesText),
                   figureColumn("blocks", "blocks", countText)];
  return [facts(momentFacts(moment)), make("h3", {}, "By call stack"),
          table("panel", columns, rows, {sort: "-bytes", noun: "stack", fewest: rows.length}),
          rows.length < moment.stackCount &&
            note(`The largest ${rows.length} of ${countText(moment.stackCount)}; gpu-memprof live lists all.`)];
}

function markPanel(number) {
  const index = data.marks.findIndex(mark => `${mark.number}` === number), mark = data.marks[index];
  const step = (text, other) => button(text, {show: `mark:${other?.number}`}, text, {disabled: !other});
  return mark && [`Live at ${markText(mark)}${momentTime(mark)}`,
                  make("p.buttons", {}, step("Previous mark", data.marks[index - 1]),
                       step("Next mark", data.marks[index + 1])),
                  momentContent(mark)];
}

function peakPanel(space) {
  const peak = spacesOf(run).includes(space) && data.atPeaks[space];
  return peak && [`Live at the ${space} peak${momentTime(peak)}`, momentContent(peak)];
}

function marksPanel() {
  const columns = [
    {key: "number", heading: "mark", value: mark => mark.number,
     cell: mark => link({show: `mark:${mark.number}`}, shortened(markText(mark), 40))},
    ...(isOneProcess ? [figureColumn("ns", "time", nsText)] : []),
    ...spacesOf(run).map(space => ({key: space, heading: space, text: bytesText, value: mark => bytesAt(mark, space)})),
  ];
  return data.marks.length && [
    counted(data.markCount, "mark"),
    data.marks.length < data.markCount && note(`The page has ${countText(data.marks.length)}, evenly spaced.`),
    table("panel", columns, data.marks, {sort: "number", noun: "mark", fewest: 50})];
}
