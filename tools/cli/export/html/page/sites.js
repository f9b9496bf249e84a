// The sortable table of call sites.
const SITE_COLUMNS = [
  ["atPeak", "at peak", bytesText], ["allocs", "allocations", countText],
  ["bytes", "allocated", bytesText], ["accesses", "accesses", countText],
  ["live", "live at end", bytesText], ["lost", "lost", bytesText],
];

// A sum's accesses are unknown, null, if those of any part are.
function sumSite(members) {
  const row = {members};
  for (const [key] of SITE_COLUMNS)
    row[key] = members.some(member => member[key] === null) ? null : sumOf(members, member => member[key]);
  return row;
}

function siteRows(byStack) {
  const matching = contexts.filter(context => context.matches);
  if (byStack)
    return matching;
  const bySite = new Map();
  for (const context of matching) {
    const {site, space, extras} = context;
    context.siteKey ??= [site.text, site.file, space, extras.driver, extras.pool].join("\n");
    if (!bySite.has(context.siteKey))
      bySite.set(context.siteKey, []);
    bySite.get(context.siteKey).push(context);
  }
  return [...bySite.values()].map(sumSite);
}

function siteRowElement(row, columns, sortKey, most) {
  const members = row.members ?? [row], [context] = largest(members, member => member[sortKey], 1);
  const stacks = counted(members.length, "stack"), several = members.length > 1;
  return make("tr.link", {onclick: () => showDetails(context, several && `The largest of ${stacks}.`)},
    make("td.left.wide.code", {}, several ? context.site.text + driverText(context) : siteText(context),
         make("span.dim", {}, several ? ` (${stacks})` : callersText(context, 4))),
    make("td.left", {}, spaceLabel(context)),
    ...columns.map(([key, , text]) => make(
      key === sortKey ? "td.share" : key === "lost" && row.lost ? "td.bad" : "td",
      {"--share": percentText(row[sortKey], most)}, row[key] === null ? "" : text(row[key]))));
}

function showSites() {
  const columns = SITE_COLUMNS.filter(([key]) => contexts.some(context => context[key]));
  let sortKey = columns[0]?.[0], limit = 12, rows;
  const draw = () => {
    const shown = largest(rows, row => row[sortKey], limit);
    const heading = ([key, name]) => make(key === sortKey ? "th.link.sorted" : "th.link", {
      onclick: () => {
        sortKey = key;
        draw();
      },
    }, name);
    byId("sites-table").replaceChildren(
      make("tr", {}, make("th.left", {}, "site"), make("th.left", {}, "space"), ...columns.map(heading)),
      ...shown.map(row => siteRowElement(row, columns, sortKey, shown[0][sortKey])));
    byId("sites-count").textContent =
      `${shown.length} of ${countText(rows.length)}. Click a column to sort, a row for its stack.`;
    byId("sites-more").hidden = rows.length <= limit;
  };
  const regroup = () => {
    rows = siteRows(byId("sites-by-stack").checked);
    draw();
  };
  byId("sites-more").onclick = () => {
    limit += 100;
    draw();
  };
  byId("sites-by-stack").onchange = regroup;
  searchListeners.push(regroup);
  return contexts.length > 0;
}
