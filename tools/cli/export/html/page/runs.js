// What ran: its heading, what its profile lacks, and its spaces over time.
const processText = process =>
  "rank" in process ? `rank ${process.rank} on ${process.host}` : `pid ${process.pid}`;
const spacesOf = run => spaceNames.filter(space => space in run.peaks);
const durationOf = run => maxOf(run.processes, process => process.duration_ns) / NS_PER_MS;
const endOf = run => Math.max(durationOf(run), maxOf(run.samples, ([ns]) => ns / NS_PER_MS), 1e-3);

function runText(run) {
  const count = run.processes.length;
  return `${count > 1 ? `${countText(count)} processes, summed` : processText(run.processes[0])} · ` +
         timeText(durationOf(run));
}

function runNotes(run) {
  const signalled = run.processes.find(process => process.signal);
  return [
    !run.hasEnded && "Incomplete: a process was killed or is still running, or the file was cut.",
    run.lostRecords && "Incomplete: some records were lost, so any figure may be too low.",
    signalled && `Signal ${signalled.signal} ended ${processText(signalled)}.`,
    ...run.notes,
  ].filter(text => text);
}

const warning = text => make("p.warning", {}, text);

// `show` makes it a button that opens the panel.
function card({title, value, remark, colour, show}) {
  const opens = show ? {key: show, onclick: () => go({show})} : {};
  return make(show ? "button.card" : "div.card", {"--colour": colour || "var(--line)", ...opens},
              dim(title), make("strong", {}, value), make("small.dim", {}, remark));
}

// The peak is drawn at its own time. Any other high between two samples is drawn halfway.
function spacePoints(run, space) {
  const column = 2 + spaceNames.indexOf(space), points = [{x: 0, y: 0}], peak = run.peaks[space];
  const peakMs = peak.time_ns / NS_PER_MS;
  for (const sample of run.samples) {
    const last = points.at(-1), x = sample[0] / NS_PER_MS, y = sample[column];
    const highest = sample[column + spaceNames.length];
    if (peakMs > last.x && peakMs <= x)
      points.push({x: peakMs, y: peak.bytes});
    else if (highest > Math.max(y, last.y))
      points.push({x: (last.x + x) / 2, y: highest});
    points.push({x, y});
  }
  return points;
}
