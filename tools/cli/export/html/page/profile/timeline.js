// Memory over time: each space's, or one space's by call stack.
const LAYER_COLOURS = ["#2f7de1", "#e8761e", "#14a394", "#d6458b", "#8e5bd0", "#c9a50e", "#7a9a1e"];
const byTime = (a, b) => a.x - b.x;

// Samples miss changes, but a mark is exact. Its figures are the timeline's only in a whole profile
// of one process.
function spaceLine(space) {
  const marks = isOneProcess && !data.isFiltered ? data.marks : [];
  return spacePoints(run, space)
    .concat(marks.map(mark => ({x: mark.ns / NS_PER_MS, y: bytesAt(mark, space)}))).sort(byTime);
}

function seriesBySpace() {
  const rss = run.samples.filter(([, bytes]) => bytes).map(([ns, y]) => ({x: ns / NS_PER_MS, y}));
  const highest = maxOf(Object.values(run.peaks), peak => peak.bytes);
  const dwarfsTheRest = maxOf(rss, point => point.y) > 4 * highest;
  return [
    ...spacesOf(run).map(space => series(`timeline.${space}`, space, spaceLine(space), SPACE_COLOURS[space],
                                         {fill: "origin", stepped: true})),
    series("timeline.rss", "RSS", rss, GREY, {borderDash: [5, 4], hidden: dwarfsTheRest}),
  ];
}

// Each layer is drawn at the sum of the visible ones so far, and filled down to the one before.
function seriesByStack(space) {
  const {contexts: ids, rows} = data.layers[space], total = spaceLine(space);
  const whileEmpty = total.filter(({y}) => !y).map(({x}) => rows[0].map((_, i) => i ? 0 : x * NS_PER_MS));
  const ordered = [...rows, ...whileEmpty].sort((a, b) => a[0] - b[0]);
  const labels = distinctLabels(ids.map(id => stackLabel(contextById(id), 1))).map(({name, rest}) => name + rest);
  if (rows[0].length > ids.length + 1)
    labels.push("all others");
  const heights = ordered.map(() => 0);
  let fill = "origin";
  const layers = labels.map((label, i) => {
    const key = `timeline.${space}.${i}`, colour = LAYER_COLOURS[i] ?? GREY, isShown = isOn(key, true);
    const points = ordered.map((row, j) => {
      heights[j] += isShown ? row[i + 1] : 0;
      return {x: row[0] / NS_PER_MS, y: heights[j],
              lines: `${shortened(label, 70)}: ${bytesText(row[i + 1])}, at ${nsText(row[0])}`};
    });
    const layer = series(key, label, points, colour, {fill, backgroundColor: `${colour}99`, borderWidth: 1});
    fill = isShown ? i : fill;
    return layer;
  });
  return [...layers, series("timeline.total", `all ${space} memory`, total, cssColour("--ink"),
                            {stepped: true, borderWidth: 1, borderDash: [4, 3]})];
}

// Marks and launches lie on an axis of their own, from 0 at the bottom to 1 at the top.
function eventSeries() {
  const marks = data.marks.map(mark => ({
    x: mark.ns / NS_PER_MS, y: 0.97, show: `mark:${mark.number}`,
    lines: [markText(mark) + momentTime(mark), ...momentFacts(mark).map(row => row.join(": "))],
  }));
  const launches = (data.streams ?? []).flatMap(stream => [...stream.measured, ...stream.unmeasured])
    .map(span => ({x: span[0] / NS_PER_MS, y: 0.02, show: launchToShow(span), lines: spanText(span)}));
  const events = (name, points, style) => points.length && series(
    `timeline.${name}`, name, points, cssColour("--dim"),
    {yAxisID: "events", showLine: false, pointRadius: 5, pointHitRadius: 3, borderWidth: 1, ...style});
  return [events("marks", marks, {pointStyle: "triangle", rotation: 180}),
          events("launches", launches, {pointStyle: "line", rotation: 90})].filter(each => each);
}

function drawTimeline() {
  const splits = [["space", "by space"], ...Object.keys(data.layers).map(space => [space, `${space}, by call stack`])];
  const split = choice("timeline.split", splits.map(([value]) => value)), range = timeRange(endOf(run));
  const datasets = [...(split === "space" ? seriesBySpace() : seriesByStack(split)), ...eventSeries()];
  const open = points => {
    const show = points.find(point => point.show)?.show;
    if (show)
      go({show});
  };
  return [
    heading("Memory over time", "Drag to zoom.", select("timeline.split", "Split", splits, split),
            data.marks.length && button("marks", {show: "marks"}, "Marks"), zoomButtons(range)),
    timeChart(datasets, range, open),
    split !== "space" && note("Stacks are known at snapshots, at the peak and at the end. Straight lines join those."),
  ];
}
