// Sortable tables. A column has a `key`, a `heading`, and a row's `value`, which is null if it was
// not measured. A column of figures has `text`, of the value and the row. Any other has `cell`, of
// the row, or `cells`, of all the rows that are shown.

// The setting is a column's key, after a minus for the largest first.
function sortOrder(name, columns, fallback) {
  const order = choice(`${name}.sort`, columns.flatMap(({key}) => [key, `-${key}`]), fallback);
  return {column: columns.find(({key}) => key === order.replace(/^-/, "")), isDescending: order[0] === "-"};
}

// What was not measured comes last either way.
function sortedRows(rows, {column, isDescending}) {
  const sign = isDescending ? -1 : 1;
  const compare = (a, b) => (a === null) - (b === null) || sign * ((a > b) - (a < b));
  return rows.map(row => ({row, value: column.value(row)}))
    .sort((a, b) => compare(a.value, b.value)).map(({row}) => row);
}

function columnHeading(name, column, order) {
  const isSorted = column === order.column, key = `${name}.sort`;
  const nextIsDescending = isSorted ? !order.isDescending : "text" in column;
  const direction = order.isDescending ? "descending" : "ascending";
  return make(column.text ? "th" : "th.left", {scope: "col", ...(isSorted && {"aria-sort": direction})},
    button(`${key} ${column.key}`, {[key]: (nextIsDescending ? "-" : "") + column.key}, column.heading));
}

function columnCells(column, rows, isSorted) {
  if (!column.text) {
    const cells = column.cells?.(rows) ?? rows.map(column.cell);
    return cells.map(cell => make(column.isWide ? "td.left.wide" : "td.left", {}, cell));
  }
  const most = maxOf(rows, row => Math.abs(column.value(row)));
  return rows.map(row => {
    const value = column.value(row);
    if (value === null)
      return make("td.dim", {}, NOT_MEASURED);
    return make(isSorted ? "td.share" : "td", {"--share": percentText(Math.abs(value), most)},
                column.text(value, row));
  });
}

// A click anywhere in a row is one on its first link.
function openRow(event) {
  const first = event.currentTarget.querySelector("button");
  if (first && !event.target.closest("button") && getSelection().isCollapsed) {
    first.focus();
    first.click();
  }
}

function table(name, columns, rows, {sort, noun, plural, fewest = 12}) {
  if (!rows.length)
    return noMatches();
  const order = sortOrder(name, columns, sort);
  const [shown, footer] = firstRows(name, sortedRows(rows, order), fewest, noun, plural);
  const cells = columns.map(column => columnCells(column, shown, column === order.column));
  return [scrolling(`Table of ${plural ?? `${noun}s`}`, make("table", {"data-name": name},
    make("thead", {}, make("tr", {}, columns.map(column => columnHeading(name, column, order)))),
    make("tbody", {}, shown.map((_, i) => make("tr", {onclick: openRow}, cells.map(column => column[i])))))),
  footer];
}

const figureColumn = (key, heading, text) => ({key, heading, text, value: row => row[key]});

// `labelOf` gives a row's label, and `showOf` what the panel shows for it.
function labelColumn(heading, contextOf, labelOf, showOf) {
  return {
    key: "name", heading, isWide: true, value: row => contextOf(row).site.text,
    cells: rows => distinctLabels(rows.map(labelOf)).map((label, i) => labelLink(label, showOf(rows[i]))),
  };
}

function stackColumn(heading, contextOf = row => row.context) {
  return labelColumn(heading, contextOf, row => stackLabel(contextOf(row)), row => `stack:${contextOf(row).id}`);
}

function spaceColumn(contextOf = row => row.context) {
  return {key: "space", heading: "space", value: row => spaceText(contextOf(row)),
          cell: row => spaceLabel(contextOf(row))};
}
