// The table of call sites, and the panels for one stack and for several.
const SITE_COLUMNS = FIGURE_COLUMNS.filter(({key}) => key !== "lostBlocks");

const siteRows = remembered((matching, byStack) => {
  const groups = byStack ? matching.map(context => [context])
                         : [...groupBy(matching, context => context.siteId).values()];
  return groups.map(members => ({members, context: members[0], figures: sumFigures(members)}));
});

function drawSites() {
  const byStack = isOn("sites.stacks"), rows = siteRows(search().contexts, byStack);
  const show = ({members, context}) => members.length > 1 ? `site:${context.siteId}` : `stack:${context.id}`;
  const columns = [labelColumn("site", row => row.context, row => siteLabel(row.members), show),
                   spaceColumn(), ...SITE_COLUMNS];
  const noun = byStack ? "stack" : "site";
  return [heading("Call sites", counted(rows.length, noun), checkbox("sites.stacks", "each stack apart", byStack)),
          table("sites", columns, rows, {sort: "-atPeak", noun})];
}

function layoutLink(context) {
  const layout = data.layouts.find(({site}) => site === context.siteId);
  return layout && ["type", link({"layouts.site": layout.site, at: "layouts", show: null}, layout.type)];
}

function stackContent(context) {
  const {extras} = context;
  const sides = ["host", "device"].filter(side => extras[side]).map(side =>
    [`by the ${side}`, [trafficText(extras[side].traffic), extras[side].heat && heatStrip(extras[side].heat)]]);
  return [
    facts([...figureFacts(context, context.figures), ...sides, layoutLink(context),
           extras.copied && ["copied in, out", extras.copied.map(bytesText).join(", ")]]),
    findingsOf(context).map(findingNote),
    excerpt(context.home, 2), accessingLines([context]),
    stackList(context.stack, frame => lineLink(frame, placeText(frame))),
  ];
}

// The figures of each space, and the stacks with the most of `measure` first.
function groupContent(members, measure) {
  if (members.length === 1)
    return stackContent(members[0]);
  const bySpace = [...groupBy(members, spaceText).values()];
  const isOneSite = members.every(member => member.siteId === members[0].siteId);
  const columns = [stackColumn("call stack", context => context),
                   ...(bySpace.length > 1 ? [spaceColumn(context => context)] : []),
                   ...figureColumns([measure, "allocs"])];
  return [
    bySpace.map(group => facts([...figureFacts(group[0], sumFigures(group)), isOneSite && layoutLink(group[0])])),
    make("h3", {}, counted(members.length, "stack")),
    table("panel", columns, members, {sort: `-${measure}`, noun: "stack"}),
    accessingLines(members),
  ];
}

function stackPanel(id) {
  const context = contextById(id);
  return context && [siteText(context), stackContent(context)];
}

// As in its row, a search leaves only the stacks that match.
function sitePanel(id) {
  const all = contexts.filter(context => `${context.siteId}` === id), found = all.filter(search().hasContext);
  const members = found.length ? found : all, {column} = sortOrder("sites", SITE_COLUMNS, "-atPeak");
  return members.length && [
    siteLabel(members).name,
    members.length < all.length && note(`${countText(members.length)} of its ${countText(all.length)} stacks match.`),
    groupContent(members, column.key)];
}

function stacksPanel(ids) {
  const members = [...new Set(ids.split(".").map(contextById))].filter(context => context);
  return members.length && [counted(members.length, "stack"), groupContent(members, "bytes")];
}

function lostPanel() {
  const members = contexts.filter(({figures}) => figures.lostBlocks);
  return members.length && ["Stacks that lost blocks", groupContent(members, "lost")];
}
