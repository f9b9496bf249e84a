// The matrix of kernels or launches against the buffers that they read and wrote.
const MATRIX_ROWS = 300, MATRIX_COLUMNS = 30;
const cellBytes = ([, read, written]) => read + written;

function matrixCell(cell, most) {
  if (!cell)
    return make("td.cell", {});
  const [, read, written, segments, ideal] = cell;
  const half = (kind, bytes) => make(bytes ? `div.${kind}` : "div",
    {"--strength": 0.12 + 0.55 * Math.sqrt(bytes / most)}, bytes ? bytesText(bytes) : "");
  const title = `${countText(read)} bytes read, ${countText(written)} written` +
                (segments ? `; ${percentText(ideal, segments)} coalesced` : "");
  return make("td.cell", {title}, half("read", read), half("written", written));
}

function matrixRow(row, byKernel, buffers, most) {
  const cells = new Map(row.cells.map(cell => [cell[0], cell]));
  const note = (byKernel ? ` ×${countText(row.launches)}` : "") +
               (row.unmeasured ? `, ${countText(row.unmeasured)} not measured` : "");
  return make("tr", {},
    make("td.left.code", {title: row.kernel}, byKernel ? "" : `#${row.id} `, row.kernel.slice(0, 60),
         make("span.dim", {}, note)),
    ...buffers.map(context => matrixCell(cells.get(context.id), most)));
}

function drawMatrix() {
  const byKernel = byId("matrix-view").value === "kernels";
  const all = byKernel ? largest(data.kernels, row => sumOf(row.cells, cellBytes)) : data.launches;
  const rows = all.filter(row => row.kernel.toLowerCase().includes(query) ||
                                 row.cells.some(([id]) => contextById(id).matches)).slice(0, MATRIX_ROWS);
  const cells = rows.flatMap(row => row.cells), totals = new Map();
  for (const cell of cells)
    totals.set(cell[0], (totals.get(cell[0]) ?? 0) + cellBytes(cell));
  const buffers = largest(totals.keys(), id => totals.get(id), MATRIX_COLUMNS)
    .sort((a, b) => a - b).map(contextById);
  const most = maxOf(cells, ([, read, written]) => Math.max(read, written));
  const heading = context => make("th.link.code",
    {onclick: () => showDetails(context), title: siteText(context) + callersText(context, 3)},
    make("div.name", {}, context.extras.variable?.split(" ")[0]),
    context.home.text + (context.extras.variable ? "" : callersText(context, 1)),
    make("div", {}, spaceLabel(context)));
  byId("matrix-table").replaceChildren(
    make("tr", {}, make("th", {}), ...buffers.map(heading)),
    ...rows.map(row => matrixRow(row, byKernel, buffers, most)));
  const count = byKernel ? all.length : sumOf(data.kernels, kernel => kernel.launches);
  byId("matrix-count").textContent = `${rows.length} of ${countText(count)} ` +
    `${byKernel ? "kernels" : "launches"}, ${buffers.length} of ${totals.size} buffers`;
}

function showMatrix() {
  fillSelect("matrix-view", {kernels: "by kernel", launches: "by launch"}, drawMatrix);
  searchListeners.push(drawMatrix);
  return data.kernels.length > 0;
}
