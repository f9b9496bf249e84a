// The heading with its cards, and the table of processes.
function peakCard(space) {
  const allocs = sumOf(contexts, context => context.space === space ? context.figures.allocs : 0);
  return {title: isOneProcess ? `${space} peak` : `${space} peaks, added`,
          value: bytesText(run.peaks[space].bytes), remark: counted(allocs, "allocation"),
          colour: SPACE_COLOURS[space], show: `peak:${space}`};
}

function lostCard() {
  if (!data.hasLeakScan)
    return {title: "lost", value: NOT_MEASURED, remark: "there was no leak scan"};
  const total = key => sumOf(contexts, context => context.figures[key]);
  if (!data.seesHostHeap && !total("lostBlocks"))
    return {title: "lost", value: NOT_MEASURED, remark: "the program's own allocator is not seen"};
  const unscanned = run.processes.filter(process => !("lost_bytes" in process) && process.ending !== "exec").length;
  return {title: "lost", value: bytesText(total("lost")),
          remark: `in ${counted(total("lostBlocks"), "block")}` +
                  (unscanned ? `; ${counted(unscanned, "process", "processes")} not scanned` : ""),
          colour: total("lostBlocks") && "var(--bad)", show: total("lostBlocks") && "lost"};
}

function growthCard({bytes, space, unit}) {
  return {title: bytes ? `${space} growth` : "growth", value: bytesText(bytes), remark: `per ${unit}`,
          colour: bytes && "var(--bad)"};
}

function launchCard() {
  const unmeasured = sumOf(data.kernels, kernel => kernel.unmeasured);
  return {title: "kernel launches", value: countText(sumOf(data.kernels, kernel => kernel.launches)),
          remark: `of ${counted(data.kernels.length, "kernel")}` +
                  (unmeasured ? `; ${countText(unmeasured)} ${NOT_MEASURED}` : "")};
}

function drawSummary() {
  const notes = runNotes(run);
  if (data.isFiltered)
    notes.push("Only the allocations that --space and --match chose are listed. Peaks are of all.");
  if (contexts.length && !data.kernels.length && contexts.every(({figures}) => figures.accesses === null))
    notes.push("Accesses were not counted: rebuild with -fgpu-memprof to see what is used.");
  const cards = [...spacesOf(run).map(peakCard), lostCard(), data.growth && growthCard(data.growth),
                 data.kernels.length && launchCard()];
  return [make("h1", {}, run.processes[0].command), note(runText(run)), notes.map(warning),
          make("div.cards", {}, cards.filter(each => each).map(card))];
}

function drawProcesses() {
  const bytesColumn = (key, heading, value) => ({key, heading, value, text: bytesText});
  const columns = [
    {key: "name", heading: "process", value: process => process.rank ?? process.pid, cell: processText},
    {key: "command", heading: "command", isWide: true, value: process => process.command ?? "",
     cell: process => make("span.code", {}, shortened(process.command ?? "", 120))},
    {key: "ending", heading: "ending", value: process => process.ending, cell: process => process.ending},
    ...spacesOf(run).map(space => bytesColumn(space, `${space} peak`, process => process.peak_bytes[space] ?? 0)),
    bytesColumn("rss", "peak RSS", process => process.peak_rss_bytes ?? null),
    bytesColumn("lost", "lost", process => process.lost_bytes ?? null),
  ];
  const byLoss = run.processes.some(process => process.lost_bytes) || !spacesOf(run).includes(run.largestSpace);
  return [heading("Processes", ""),
          table("processes", columns, run.processes,
                {sort: byLoss ? "-lost" : `-${run.largestSpace}`, noun: "process", plural: "processes"})];
}
