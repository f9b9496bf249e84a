// The two Chart.js charts: memory over time, and lifetime against access density.
const LAYER_COLOURS = ["#2f7de1", "#e8761e", "#14a394", "#d6458b", "#8e5bd0", "#c9a50e", "#7a9a1e"];
const GREY = "#8a94a6";

function hasChartLibrary(canvas) {
  if (typeof Chart === "undefined") {
    canvas.parentNode.replaceWith(make("p.dim", {}, "This gpu-memprof was built without Chart.js."));
    return false;
  }
  Object.assign(Chart.defaults, {color: cssColour("--dim"), borderColor: cssColour("--line"),
                                 animation: false, maintainAspectRatio: false});
  Object.assign(Chart.defaults.plugins.legend.labels, {usePointStyle: true, boxHeight: 7});
  return true;
}

function series(label, points, colour, more) {
  return {label, data: points, borderColor: colour, backgroundColor: colour + "22",
          borderWidth: 1.6, pointRadius: 0, pointHitRadius: 12, showLine: true, ...more};
}

// A high between two samples gets a point of its own, so that the chart reaches the true peak.
function spacePoints(space) {
  const column = 2 + data.spaces.indexOf(space), points = [{x: 0, y: 0}];
  for (const sample of data.samples) {
    const last = points.at(-1), x = sample[0] / 1e6, y = sample[column];
    const highest = sample[column + data.spaces.length];
    if (highest > Math.max(y, last.y))
      points.push({x: (last.x + x) / 2, y: highest});
    points.push({x, y});
  }
  return points;
}

function seriesBySpace() {
  const rss = data.samples.filter(row => row[1]).map(row => ({x: row[0] / 1e6, y: row[1]}));
  const highest = maxOf(Object.values(data.peaks), peak => peak.bytes);
  return [
    ...usedSpaces.map(space => series(space, spacePoints(space), SPACE_COLOURS[space],
                                      {fill: "origin", stepped: true})),
    // Beside a much larger RSS the heap would be a flat line.
    series("RSS", rss, GREY, {borderDash: [5, 4], hidden: maxOf(rss, point => point.y) > 4 * highest}),
  ];
}

function seriesByStack() {
  const labels = data.layerContexts.map(contextById)
    .map(context => (siteText(context) + callersText(context, 1)).slice(0, 70));
  return [...labels, "all others"].map((label, i) => {
    const colour = i < labels.length ? LAYER_COLOURS[i] : GREY;
    const points = data.layers.map(row => ({x: row[0] / 1e6, y: row[i + 1]}));
    return series(label, points, colour,
                  {fill: i ? "-1" : "origin", backgroundColor: colour + "99", borderWidth: 1});
  });
}

// Marks and launches lie on an axis of their own, from 0 at the bottom to 1 at the top.
function eventSeries() {
  const events = (label, rows, y, text, more) => rows.length ? [series(
    label, rows.map(([ns, number, name]) => ({x: ns / 1e6, y, text: text(number, name)})),
    cssColour("--dim"), {yAxisID: "events", showLine: false, pointHitRadius: 3, ...more})] : [];
  return [
    ...events("marks", data.marks, 0.98, (number, name) => `mark ${number}: ${name}`,
              {pointStyle: "triangle", rotation: 180, pointRadius: 4, borderWidth: 1}),
    ...events("launches", data.launchTimes, 0.02, (number, name) => `launch ${number}: ${name}`,
              {pointStyle: "line", rotation: 90, pointRadius: 5, borderWidth: 1}),
  ];
}

// Puts the ticks at round numbers of KiB, MiB or GiB.
function binaryTicks(axis) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(axis.max / 6)), 0);
  axis.ticks = Array.from({length: Math.floor(axis.max / step) + 1}, (_, i) => ({value: i * step}));
}

function zoomOnDrag(chart, end) {
  let start = null;
  const zoom = (min, max) => {
    Object.assign(chart.options.scales.x, {min, max});
    chart.update();
  };
  chart.canvas.onmousedown = event => start = event.offsetX;
  chart.canvas.onmouseup = ({offsetX}) => {
    if (start !== null && Math.abs(offsetX - start) > 8)
      zoom(...[Math.min(start, offsetX), Math.max(start, offsetX)]
        .map(pixel => Math.max(chart.scales.x.getValueForPixel(pixel), 0)));
    start = null;
  };
  chart.canvas.ondblclick = () => zoom(0, end);
}

function showTimeline() {
  const canvas = byId("timeline-chart");
  if (!data.samples.length || !hasChartLibrary(canvas))
    return data.samples.length > 0;
  const end = data.samples.at(-1)[0] / 1e6;
  const label = ({raw, dataset}) =>
    `${raw.text ?? `${dataset.label}: ${bytesText(raw.y)}`}, at ${timeText(raw.x)}`;
  const chart = new Chart(canvas, {type: "scatter", options: {
    scales: {
      x: {min: 0, max: end, ticks: {callback: timeText, maxTicksLimit: 12, includeBounds: false}},
      y: {min: 0, grace: "6%", ticks: {callback: bytesText}, afterBuildTicks: binaryTicks},
      events: {axis: "y", display: false, min: 0, max: 1},
    },
    interaction: {mode: "nearest", intersect: false},
    plugins: {tooltip: {callbacks: {label}}},
  }});
  const draw = () => {
    const stacked = view.value === "stack";
    chart.options.scales.y.stacked = stacked;
    chart.data.datasets = [...(stacked ? seriesByStack() : seriesBySpace()), ...eventSeries()];
    chart.update();
  };
  const view = fillSelect("timeline-view",
    {space: "by space", ...(data.layers.length > 1 && {stack: "by call stack"})}, draw);
  zoomOnDrag(chart, end);
  draw();
  return true;
}

// Logarithmic axes have no 0, so what is below these is drawn on them.
const LEAST_LIFETIME_MS = 0.1, LEAST_DENSITY = 1e-4;

function densitySeries(measured) {
  const shown = largest(measured.filter(context => context.matches), context => context.ownPeak, 600);
  const most = maxOf(shown, context => context.ownPeak) || 1;
  return usedSpaces.map(space => ({
    label: space, borderColor: SPACE_COLOURS[space], backgroundColor: SPACE_COLOURS[space] + "55",
    clip: false,
    data: shown.filter(context => context.space === space).map(context => ({
      x: Math.max(context.totalLifetime / context.allocs, LEAST_LIFETIME_MS),
      y: Math.max(context.accesses / context.bytes, LEAST_DENSITY),
      r: 2.5 + 17 * Math.sqrt(context.ownPeak / most), context,
    })),
  })).filter(dataset => dataset.data.length);
}

function decadeAxis(text, least) {
  const afterDataLimits = axis => {
    axis.min = 10 ** Math.floor(Math.log10(axis.min));
    axis.max = 10 ** Math.floor(Math.log10(axis.max) + 1.1);
  };
  const afterBuildTicks = axis =>
    axis.ticks = axis.ticks.filter(({value}) => value.toExponential(2).startsWith("1.00"));
  const callback = value => value < least * 1.01 ? `≤ ${least}` : `${+value.toPrecision(1)}`;
  return {type: "logarithmic", title: {display: true, text}, ticks: {callback, padding: 14},
          afterDataLimits, afterBuildTicks};
}

function showDensity() {
  const measured = contexts.filter(context => context.accesses !== null && context.bytes);
  const canvas = byId("density-chart");
  if (!measured.length || !hasChartLibrary(canvas))
    return measured.length > 0;
  const label = ({raw: {context}}) => `${siteText(context)}: ${bytesText(context.ownPeak)}, ` +
                                      counted(context.accesses, "access", "accesses");
  const chart = new Chart(canvas, {type: "bubble", options: {
    scales: {x: decadeAxis("mean lifetime, ms", LEAST_LIFETIME_MS),
             y: decadeAxis("accesses per byte", LEAST_DENSITY)},
    plugins: {tooltip: {callbacks: {label}}},
    onClick: (event, [hit]) => hit && showDetails(
      chart.data.datasets[hit.datasetIndex].data[hit.index].context),
  }});
  searchListeners.push(() => {
    chart.data.datasets = densitySeries(measured);
    chart.update();
  });
  return true;
}
