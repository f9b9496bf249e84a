// GPU buffers over time, under the launches of each stream. A span is a start and an end in
// nanoseconds, the index of its first launch, and its number of launches.
const TRACK_UNITS = 1000;

const launchToShow = ([, , first]) => first in data.launches ? `launch:${first}` : null;

function spanText([start, end, first, count]) {
  const launch = data.launches[first];
  return `${launch ? shortened(launchText(launch), 80) : counted(count, "launch", "launches")}, at ` +
         nsText(start) + (end > start ? `, for ${nsText(end - start)}` : "");
}

const unusedNs = buffer => sumOf(buffer.unused, ([start, end]) => end - start);
const heldBytes = buffer => contextById(buffer.context).figures.ownPeak;
const BUFFER_ORDERS = {
  size: ["largest first", heldBytes],
  start: ["in order of allocation", buffer => -buffer.startNs],
  unused: ["most unused first", buffer => unusedNs(buffer) * heldBytes(buffer)],
};

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children);
  return element;
}

// A band is a class, its spans, and its top and bottom as shares of the track's height.
function track(bands, {from, to}, describe) {
  const x = ns => Math.min(Math.max(TRACK_UNITS * (ns / NS_PER_MS - from) / (to - from), -9), TRACK_UNITS + 9);
  const paths = bands.filter(([, spans]) => spans.length).map(([kind, spans, top, bottom]) => svg("path", {
    class: kind, d: spans.map(([start, end]) => `M${x(start)} ${top}H${x(end)}V${bottom}H${x(start)}Z`).join(""),
  }));
  const launches = bands.flatMap(([, spans]) => spans).filter(span => span[3]);
  const launchAt = event => {
    const {left, width} = element.getBoundingClientRect(), at = TRACK_UNITS * (event.clientX - left) / width;
    const distance = ([start, end]) => Math.max(x(start) - at, at - x(end), 0);
    return largestFirst(launches.filter(span => distance(span) < 4 * TRACK_UNITS / width), span => -distance(span))[0];
  };
  const onclick = event => {
    const span = launchAt(event);
    if (span && launchToShow(span))
      go({show: launchToShow(span)});
  };
  const element = make("div.track", {
    onclick, role: "img", "aria-label": describe, tip: event => launchAt(event) ? spanText(launchAt(event)) : describe,
  }, svg("svg", {viewBox: `0 0 ${TRACK_UNITS} 1`, preserveAspectRatio: "none"}, ...paths));
  return element;
}

function streamLane({name, measured, unmeasured}, range) {
  const count = spans => sumOf(spans, span => span[3]);
  const text = counted(count(measured) + count(unmeasured), "launch", "launches") +
               (unmeasured.length ? `, ${countText(count(unmeasured))} ${NOT_MEASURED}` : "");
  return make("div.lane.stream", {}, make("div", {}, name, dim(`: ${text}`)),
              track([["launch", measured, 0.15, 0.85], ["unmeasured", unmeasured, 0.15, 0.85]], range, text));
}

function bufferText(buffer, {allocs, live}) {
  const several = allocs > 1 ? "first " : "";
  return [
    `${several}allocated at about ${nsText(buffer.startNs)}`,
    live ? "live at the end" : `${several && "last "}freed at about ${nsText(buffer.endNs)}`,
    buffer.unused.length && `unused for about ${nsText(unusedNs(buffer))} of that`,
    !buffer.isMeasured && `some uses ${NOT_MEASURED}`,
  ].filter(text => text).join(", ");
}

// A bar's thickness grows with its bytes.
function bufferLane(buffer, label, range, most) {
  const {context} = label, {figures} = context;
  const half = 0.1 + 0.34 * Math.sqrt(figures.ownPeak / most), top = 0.5 - half, bottom = 0.5 + half;
  const size = figures.allocs > 1
    ? `${counted(figures.allocs, spaceNouns[context.space])}, up to ${bytesText(figures.ownPeak)}`
    : bytesText(figures.ownPeak);
  return make("div.lane", {},
    make("div", {}, labelLink(label, `stack:${context.id}`), make("div.size", {},
      dim(spaceLabel(context), `, ${size}`, !buffer.isMeasured && `, uses ${NOT_MEASURED}`), " ",
      findingsOf(context).map(kindBadge))),
    track([[figures.allocs > 1 ? "held several" : "held", [[buffer.startNs, buffer.endNs]], top, bottom],
           ["unused", buffer.unused, top, bottom], ["read", buffer.reads, top, 0.5],
           ["written", buffer.writes, 0.5, bottom]], range, bufferText(buffer, figures)));
}

function drawBuffers() {
  const range = timeRange(endOf(run)), order = choice("buffers.order", Object.keys(BUFFER_ORDERS));
  const found = data.buffers.filter(buffer => search().hasContext(contextById(buffer.context)));
  const [shown, footer] = firstRows("buffers", largestFirst(found, BUFFER_ORDERS[order][1]), 12, "stack");
  const [streams, moreStreams] = firstRows("streams", data.streams, 8, "stream");
  const labels = distinctLabels(shown.map(buffer => stackLabel(contextById(buffer.context), 1)));
  const most = maxOf(data.buffers, heldBytes);
  const axis = make("div.axis", {}, timeTicks(range).map(({value, text}) =>
    make("span", {"--left": `${100 * (value - range.from) / (range.to - range.from)}%`}, text)));
  const lanes = make("div.lanes", {}, streams.map(stream => streamLane(stream, range)), moreStreams,
                     shown.map((buffer, i) => bufferLane(buffer, labels[i], range, most)),
                     make("div.lane", {}, make("div", {}), axis));
  const orders = Object.entries(BUFFER_ORDERS).map(([key, [text]]) => [key, text]);
  return [
    heading("GPU buffers over time", "", select("buffers.order", "Order", orders, order), zoomButtons(range)),
    make("div.legend", {}, legendKey("held", "held"), legendKey("held.several", "first allocation to last free"),
         legendKey("unused", "not yet or no longer used"), legendKey("read", "a kernel reads"),
         legendKey("written", "a kernel writes")),
    zoomOnDrag(lanes, range, () => axis.getBoundingClientRect()), !found.length && noMatches(), footer,
    data.buffers.length < data.bufferCount &&
      note(`The page has the largest ${data.buffers.length} of ${countText(data.bufferCount)} stacks' buffers.`),
  ];
}
