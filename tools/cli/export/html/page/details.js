// The side panel with all that is known of one context, and the heat maps.
function heatStrip(heat) {
  const hottest = maxOf(heat, count => count);
  return make("div.heat", {}, ...heat.map((count, bin) => make(count ? "span.written" : "span", {
    "--strength": 0.15 + 0.85 * count / hottest,
    title: `${percentText(bin, heat.length)} to ${percentText(bin + 1, heat.length)}: ` +
           counted(count, "access", "accesses"),
  })));
}

const heatOf = (context, side) =>
  context.extras[side]?.heat?.some(count => count) ? context.extras[side].heat : null;

function detailRows(context) {
  const rows = [
    ["space", spaceLabel(context)],
    ["allocated", `${bytesText(context.bytes)} in ${counted(context.allocs, "allocation")}`],
    ["at the space's peak", bytesText(context.atPeak)],
    ["own peak", bytesText(context.ownPeak)],
    ["live at the end", bytesText(context.live)],
    ["mean lifetime", timeText(context.totalLifetime / Math.max(context.allocs, 1))],
    ["accesses", context.accesses === null ? "not measured" : countText(context.accesses)],
  ];
  if (context.lostBlocks)
    rows.push(["lost", `${bytesText(context.lost)} in ${counted(context.lostBlocks, "block")}`]);
  for (const side of ["host", "device"].filter(side => context.extras[side])) {
    const [reads, read, writes, written] = context.extras[side].traffic;
    rows.push([side, `${counted(reads, "read")} of ${bytesText(read)}, ` +
                     `${counted(writes, "write")} of ${bytesText(written)}`]);
    if (heatOf(context, side))
      rows.push(["", heatStrip(heatOf(context, side))]);
  }
  if (context.extras.copied)
    rows.push(["copied in, out", context.extras.copied.map(bytesText).join(", ")]);
  return rows;
}

function frameItem(frame) {
  const place = frame.line ? `${frame.file}:${frame.line}` : frame.file;
  return make(frame.inLibrary ? "li.dim" : "li", {title: frame.full}, frame.text,
              !frame.inLibrary && make("div.dim", {}, place));
}

function showDetails(context, note) {
  const panel = byId("details");
  panel.replaceChildren(make("button", {onclick: () => panel.hidden = true}, "Close"), make("div", {},
    make("h2", {}, siteText(context)),
    note && make("p.dim", {}, note),
    make("dl", {}, ...detailRows(context).flatMap(([term, value]) =>
      [make("dt", {}, term), make("dd", {}, value)])),
    excerptOf(context.home),
    make("h3", {}, "Call stack"),
    make("ol.code", {start: 0}, ...context.stack.map(frameItem))));
  panel.hidden = false;
}

function showHeatMaps() {
  const maps = contexts.flatMap(context =>
    ["host", "device"].filter(side => heatOf(context, side)).map(side => ({context, side})));
  searchListeners.push(() => {
    const shown = largest(maps.filter(map => map.context.matches), map => map.context.ownPeak, 15);
    byId("heat-table").replaceChildren(...shown.map(({context, side}) =>
      make("tr.link", {onclick: () => showDetails(context)},
        make("td.left.wide.code", {}, siteText(context), make("span.dim", {}, callersText(context, 2))),
        make("td", {}, `${countText(context.allocs)} × ${bytesText(context.bytes / context.allocs)}`),
        make("td.left.dim", {}, `by the ${side}`),
        make("td", {}, heatStrip(heatOf(context, side))))));
  });
  return maps.length > 0;
}
