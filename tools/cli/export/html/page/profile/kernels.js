// The matrix of kernels or launches against the buffers that they read and wrote, and their panels.
const MATRIX_COLUMNS = 20;

for (const rows of [data.kernels, data.launches]) {
  rows.forEach((row, index) => {
    row.index = index;
    row.isMeasured = row.unmeasured < row.launches;
    row.uses = row.cells.map(([id, reads, read, writes, written, steps, idealSteps]) => ({
      context: contextById(id), traffic: [reads, read, writes, written], steps, idealSteps,
      isPartial: row.unmeasured > 0,
    }));
  });
}
const launchText = launch => `#${launch.id} ${launch.name}`;

function matrixCell(row, context, most) {
  const use = row.uses.find(each => each.context === context);
  if (!use)
    return dim(row.unmeasured ? "none seen" : "none");
  const [, read, , written] = use.traffic;
  const half = (kind, bytes) => make(bytes ? `div.${kind}` : "div",
    {"--strength": 0.12 + 0.4 * Math.sqrt(bytes / most)}, bytes && (use.isPartial ? "≥ " : "") + bytesText(bytes));
  return make("div.halves", {tip: trafficText(use.traffic)}, half("read", read), half("written", written));
}

// Those of the buffers with the most traffic, in order of allocation.
function bufferColumns(byContext) {
  const busiest = largestFirst(byContext, ([, uses]) => sumOf(uses, use => trafficBytes(use.traffic)))
    .slice(0, MATRIX_COLUMNS).sort(([a], [b]) => a.id - b.id);
  const most = maxOf(busiest.flatMap(([, uses]) => uses), ({traffic}) => Math.max(traffic[1], traffic[3]));
  return distinctLabels(busiest.map(([context]) => stackLabel(context, 0))).map(({context, name, rest}) => ({
    key: `${context.id}`,
    heading: make("span.buffer.code", {}, highlighted(name + rest), make("span", {}, spaceLabel(context))),
    value: row => row.isMeasured
      ? sumOf(row.uses, use => use.context === context ? trafficBytes(use.traffic) : 0) : null,
    text: (_, row) => matrixCell(row, context, most),
  }));
}

function kernelColumns(byLaunch) {
  const total = (key, heading, of) => ({key, heading, value: row => row.isMeasured ? of(row) : null,
                                        text: (bytes, row) => (row.unmeasured ? "≥ " : "") + bytesText(bytes)});
  const name = row => make("span.code", {}, link({show: `${byLaunch ? "launch" : "kernel"}:${row.index}`},
    highlighted(byLaunch ? launchText(row) : row.name)));
  const launchCount = (count, row) => [
    countText(count), row.isMeasured && row.unmeasured && dim(`, ${countText(row.unmeasured)} ${NOT_MEASURED}`)];
  return [
    {key: "name", heading: byLaunch ? "launch" : "kernel", isWide: true, cell: name,
     value: row => byLaunch ? row.index : row.name},
    ...(byLaunch ? [] : [figureColumn("launches", "launches", launchCount)]),
    total("read", "read", row => row.read), total("written", "written", row => row.written),
  ];
}

function drawKernels() {
  const {hasText, hasContext} = search(), mode = choice("kernels.by", ["kernel", "launch"]);
  const byLaunch = mode === "launch";
  const rows = (byLaunch ? data.launches : data.kernels)
    .filter(row => hasText(row.name) || row.uses.some(use => hasContext(use.context)));
  const byContext = groupBy(
    rows.flatMap(row => row.uses.filter(use => hasText(row.name) || hasContext(use.context))), use => use.context);
  const launches = sumOf(data.kernels, kernel => kernel.launches);
  return [
    heading("Kernel traffic by buffer", [legendKey("read", "read"), legendKey("written", "written")],
            select("kernels.by", "Rows", [["kernel", "by kernel"], ["launch", "by launch"]], mode,
                   {"kernels.sort": null})),
    table("kernels", [...kernelColumns(byLaunch), ...bufferColumns(byContext)], rows,
          {sort: byLaunch ? "name" : "-read", noun: mode, plural: byLaunch ? "launches" : "kernels"}),
    byContext.size > MATRIX_COLUMNS &&
      note(`The busiest ${MATRIX_COLUMNS} of ${countText(byContext.size)} buffers. Click a row for all of its own.`),
    byLaunch && data.launches.length < launches &&
      note(`The page has the first ${countText(data.launches.length)} of ${countText(launches)} launches.`),
  ];
}

function kernelTraffic(row, moreFacts) {
  const bytes = value => row.isMeasured ? (row.unmeasured ? "at least " : "") + exactBytes(value) : NOT_MEASURED;
  return [facts([...moreFacts, ["read", bytes(row.read)], ["written", bytes(row.written)]]),
          row.uses.length && trafficTable("panel", [stackColumn("buffer"), spaceColumn()], row.uses, "buffer")];
}

function kernelPanel(index) {
  const kernel = data.kernels[+index];
  return kernel && [kernel.name, kernelTraffic(kernel, [
    ["launches", countText(kernel.launches)], kernel.unmeasured && [NOT_MEASURED, countText(kernel.unmeasured)]])];
}

function launchPanel(index) {
  const launch = data.launches[+index], extent = sizes => sizes.map(countText).join(" × ");
  return launch && [launchText(launch), kernelTraffic(launch, [
    ["queue", launch.queue], ["grid", extent(launch.grid)], ["work-group", extent(launch.workgroup)],
    ["called at", nsText(launch.ns)], ["ran for", ifMeasured(launch.durationNs ?? null, nsText)],
    frames[launch.site] && ["launched from", lineLink(frames[launch.site])],
    launch.unmeasured && ["accesses", `${NOT_MEASURED}: ${launch.state}`]])];
}
