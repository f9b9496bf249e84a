// Charts, and the stretch of time that those over time show.

// A Chart.js chart that lives as long as its element is in the page.
customElements.define("chart-box", class extends HTMLElement {
  connectedCallback() {
    Object.assign(Chart.defaults, {color: cssColour("--dim"), borderColor: cssColour("--line"),
                                   animation: false, maintainAspectRatio: false});
    Chart.defaults.plugins.legend.display = false;
    this.chart = new Chart(this.firstChild, this.config);
  }

  disconnectedCallback() {
    this.chart.destroy();
  }
});

// `onPoints` gets the data of the points under a click, the nearest first.
function chartBox(label, config, onPoints) {
  if (typeof Chart === "undefined")
    return note("This gpu-memprof was built without Chart.js.");
  const box = make("chart-box", {config}, make("canvas", {role: "img", "aria-label": label}));
  box.firstChild.onclick = event => {
    const distance = ({element}) => Math.hypot(element.x - event.offsetX, element.y - event.offsetY);
    const hits = box.chart.getElementsAtEventForMode(event, "point", {intersect: true})
      .sort((a, b) => distance(a) - distance(b));
    if (hits.length)
      onPoints?.(hits.map(({datasetIndex, index}) => config.data.datasets[datasetIndex].data[index]));
  };
  return box;
}

// In milliseconds, within a run that lasts until `end`.
function timeRange(end) {
  const [from, to] = setting("zoom").split("~").map(Number);
  return from >= 0 && to <= end && to - from >= 1e-4 ? {from, to, end} : {from: 0, to: end, end};
}

// The change of settings that shows that stretch, moved to lie within the run.
function zoomTo(from, to, end) {
  const length = Math.max(to - from, 1e-3), start = Math.max(Math.min(from, end - length), 0);
  const rounded = ms => Math.floor(ms * NS_PER_MS) / NS_PER_MS;
  return {zoom: length < end ? `${rounded(start)}~${rounded(start + length)}` : null};
}

function zoomButtons({from, to, end}) {
  const length = to - from, isWhole = length >= end;
  const step = (text, label, before, after, disabled) =>
    button(label, zoomTo(from + before * length, to + after * length, end), text,
           {"aria-label": label, tip: label, disabled});
  return make("span.buttons", {},
    step("+", "Zoom in", 0.25, -0.25, false), step("−", "Zoom out", -0.5, 0.5, isWhole),
    step("←", "Earlier", -0.5, -0.5, isWhole), step("→", "Later", 0.5, 0.5, isWhole),
    button("whole run", {zoom: null}, "Whole run", {disabled: isWhole}));
}

// `edges` gives the left and right of the plot in the window.
function zoomOnDrag(element, {from, to, end}, edges) {
  const selection = make("div.selection", {hidden: true});
  let start = null;
  const dragged = event => {
    const {left, right} = edges();
    return [start, event.clientX].map(x => Math.min(Math.max(x, left), right)).sort((a, b) => a - b);
  };
  element.onpointerdown = event => start = event.button ? null : event.clientX;
  element.onpointermove = event => {
    if (start === null || !event.buttons || (selection.hidden && Math.abs(event.clientX - start) < 6))
      return;
    element.setPointerCapture(event.pointerId);
    const [low, high] = dragged(event);
    selection.hidden = false;
    selection.style.left = `${low - element.getBoundingClientRect().left}px`;
    selection.style.width = `${high - low}px`;
  };
  element.onpointercancel = () => {
    selection.hidden = true;
    start = null;
  };
  element.onpointerup = event => {
    const {left, right} = edges();
    const [low, high] = dragged(event).map(x => from + (to - from) * (x - left) / (right - left));
    const wasDragged = !selection.hidden && high > low;
    element.onpointercancel();
    if (wasDragged)
      go(zoomTo(low, high, end));
  };
  element.ondblclick = () => go({zoom: null});
  element.classList.add("draggable");
  element.append(selection);
  return element;
}

// Round times, each with as many decimals as it takes to tell it from the next.
function timeTicks({from, to}) {
  const rough = (to - from) / 6, decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find(factor => factor * decade >= rough);
  const [unit, scale] = to >= 2000 ? ["s", 1000] : ["ms", 1];
  const decimals = Math.max(Math.ceil(-Math.log10(step / scale) - 1e-9), 0), ticks = [];
  for (let i = Math.ceil(from / step); i * step <= to; i++)
    ticks.push({value: i * step, text: `${(i * step / scale).toFixed(decimals)} ${unit}`});
  return ticks;
}

// Puts the ticks at round numbers of KiB, MiB or GiB.
function binaryTicks(axis) {
  const step = 2 ** Math.max(Math.ceil(Math.log2(axis.max / 6)), 0);
  axis.ticks = Array.from({length: Math.floor(axis.max / step) + 1}, (_, i) => ({value: i * step}));
}

// `key` is the setting that shows or hides it.
function series(key, label, points, colour, more = {}) {
  return {key, label, data: points, borderColor: colour, backgroundColor: `${colour}22`,
          borderWidth: 1.6, pointRadius: 0, showLine: true, ...more,
          hidden: !isOn(key, !more.hidden)};
}

// Bytes over time. A point's `lines` replace its tooltip.
function timeChart(datasets, range, onPoints) {
  const ticks = timeTicks(range);
  const label = ({raw, dataset}) => raw.lines ?? `${dataset.label}: ${bytesText(raw.y)}, at ${timeText(raw.x)}`;
  const box = chartBox("Memory over time", {type: "scatter", data: {datasets}, options: {
    scales: {
      x: {min: range.from, max: range.to, afterBuildTicks: axis => axis.ticks = ticks.map(tick => ({...tick})),
          ticks: {callback: value => ticks.find(tick => tick.value === value)?.text, maxRotation: 0}},
      y: {min: 0, grace: "24%", ticks: {callback: bytesText}, afterBuildTicks: binaryTicks},
      events: {axis: "y", display: false, min: 0, max: 1},
    },
    interaction: {mode: "nearest", intersect: false},
    plugins: {tooltip: {displayColors: false, callbacks: {label}}},
  }}, onPoints);
  if (!box.config)
    return box;
  const edges = () => {
    const {left} = box.getBoundingClientRect(), area = box.chart.chartArea;
    return {left: left + area.left, right: left + area.right};
  };
  return [make("div.legend", {}, datasets.map(({key, label: text, borderColor, hidden}) =>
            checkbox(key, [dot(borderColor), text], !hidden))),
          zoomOnDrag(box, range, edges)];
}
