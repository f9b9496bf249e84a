// A struct's layout, with each field coloured by its accesses.
const CACHE_LINE_BYTES = 64, MOST_LAYOUT_ROWS = 8;
const accessesOf = field => field.reads + field.writes;

// The fields, and what lies between and after them.
function layoutParts(layout) {
  const parts = [];
  let end = 0;
  const addGap = (name, offset) => {
    if (offset > end)
      parts.push({name, offset: end, size: offset - end, reads: 0, writes: 0});
  };
  layout.fields.forEach((field, index) => {
    addGap("(hole)", field.offset);
    parts.push({...field, show: `field:${layout.site}.${index}`});
    end = Math.max(end, field.offset + field.size);
  });
  addGap("(padding)", layout.isOpen ? 0 : layout.size);
  return parts;
}

// A count that leaves some accesses out is a lower bound.
const fieldCount = (layout, count) => (layout.isWhole ? "" : "≥ ") + countText(count);

function fieldPiece(layout, part, start, rowBytes, hottest) {
  const from = Math.max(part.offset, start), to = Math.min(part.offset + part.size, start + rowBytes);
  const heat = accessesOf(part) ? "written" : "cold";
  return to > from && make(`div.${part.show ? heat : "gap"}`, {
    "--left": `${100 * (from - start) / rowBytes}%`, "--width": `${100 * (to - from) / rowBytes}%`,
    "--strength": 0.12 + 0.48 * accessesOf(part) / hottest, onclick: () => part.show && go({show: part.show}),
    tip: `${part.name}: ${counted(part.size, "byte")} at ${part.offset}` +
         (part.show ? `; reads ${fieldCount(layout, part.reads)}, writes ${fieldCount(layout, part.writes)}` : ""),
  }, part.show && part.name);
}

// A row is a cache line, or several of a large type. The table says the same, for the keyboard.
function layoutPicture(layout, parts) {
  const size = Math.max(layout.size, 1), hottest = maxOf(parts, accessesOf) || 1;
  const rowBytes = Math.min(size, CACHE_LINE_BYTES * Math.ceil(size / CACHE_LINE_BYTES / MOST_LAYOUT_ROWS));
  const starts = Array.from({length: Math.ceil(size / rowBytes)}, (_, row) => row * rowBytes);
  return make("div.layout.code", {role: "img", "aria-label": `Layout of ${layout.type}`}, starts.map(start => [
    dim(countText(start)), make("div", {}, parts.map(part => fieldPiece(layout, part, start, rowBytes, hottest)))]));
}

function fieldTable(layout, parts) {
  const count = key => figureColumn(key, key, (value, part) => part.show && fieldCount(layout, value));
  return table("fields", [
    {key: "name", heading: "field", isWide: true, value: part => part.name,
     cell: part => make("span.code", {}, part.show ? link({show: part.show}, highlighted(part.name)) : dim(part.name))},
    {key: "type", heading: "type", value: part => part.type ?? "",
     cell: part => make("span.code", {}, shortened(part.type ?? "", 50))},
    {key: "offset", heading: "offset", value: part => part.offset, cell: part => countText(part.offset)},
    figureColumn("size", "size", size => size ? countText(size) : "to the end"), count("reads"), count("writes"),
  ], parts, {sort: "offset", noun: "field", fewest: 20});
}

const membersBySite = remembered(() => groupBy(contexts, context => context.siteId));
const layoutMembers = layout => membersBySite().get(layout.site);
const layoutSiteLink = layout => labelLink(siteLabel(layoutMembers(layout)), `site:${layout.site}`);

function drawLayouts() {
  const {hasText, hasContext} = search();
  const found = data.layouts.filter(layout => hasText(layout.type) || layoutMembers(layout).some(hasContext) ||
                                              layout.fields.some(field => hasText(field.name)));
  const site = choice("layouts.site", found.map(layout => `${layout.site}`));
  const layout = found.find(each => `${each.site}` === site);
  if (!layout)
    return [heading("Types", ""), noMatches()];
  const parts = layoutParts(layout), labels = distinctLabels(found.map(each => siteLabel(layoutMembers(each))));
  const options = found.map((each, i) => [`${each.site}`, `${each.type}: ${labels[i].name}${labels[i].rest}`]);
  return [
    heading("Types", [legendKey("written", "accessed"), legendKey("cold", layout.isWhole ? "never" : "none seen"),
                      legendKey("gap", "padding")], select("layouts.site", "Allocation", options, site)),
    make("p", {}, make("span.code", {}, highlighted(layout.type)), `, ${counted(layout.size, "byte")}, in `,
         layoutSiteLink(layout)),
    layoutPicture(layout, parts), fieldTable(layout, parts),
    layout.unplaced && note(`The field of ${counted(layout.unplaced, "access", "accesses")} is not known.`),
  ];
}

function fieldPanel(id) {
  const [site, index] = id.split(".").map(Number);
  const layout = data.layouts.find(each => each.site === site), field = layout?.fields[index];
  return field && [`${field.name} in ${layout.type}`, facts([
    ["type", field.type], ["offset", countText(field.offset)],
    ["size", field.size ? counted(field.size, "byte") : "to the end of the block"],
    ["reads", fieldCount(layout, field.reads)], ["writes", fieldCount(layout, field.writes)],
    ["allocation", layoutSiteLink(layout)]])];
}
