// How much memory is used: lifetime against access density, and heat maps by offset.
const MOST_BUBBLES = 600;
// Logarithmic axes have no 0, so what is below these is drawn on them.
const LEAST_LIFETIME_MS = 0.1, LEAST_DENSITY = 1e-4;

const hasDensity = ({figures}) => figures.accesses !== null && figures.bytes > 0;

function bubbleSeries(shown) {
  const most = maxOf(shown, context => context.figures.ownPeak) || 1;
  return [...groupBy(shown, context => context.space)].map(([space, members]) => ({
    label: space, borderColor: SPACE_COLOURS[space], backgroundColor: `${SPACE_COLOURS[space]}55`, clip: false,
    hidden: !isOn(`density.${space}`, true),
    data: members.map(context => ({
      x: Math.max(lifetimeOf(context.figures), LEAST_LIFETIME_MS),
      y: Math.max(densityOf(context.figures), LEAST_DENSITY),
      r: 3 + 17 * Math.sqrt(context.figures.ownPeak / most), id: context.id,
    })),
  }));
}

function decadeAxis(text, least) {
  const afterDataLimits = axis => { // With room for a bubble at either end to be clicked.
    const room = (axis.max / axis.min) ** 0.1 * 1.2;
    axis.min = Math.max(10 ** Math.floor(Math.log10(axis.min)), least) / room;
    axis.max = Math.max(10 ** Math.ceil(Math.log10(axis.max)), axis.max * room);
  };
  const afterBuildTicks = axis =>
    axis.ticks = axis.ticks.filter(({value}) => value > least * 0.99 && value.toExponential(2).startsWith("1.00"));
  const callback = value => value < least * 1.01 ? `≤ ${least}` : `${+value.toPrecision(1)}`;
  return {type: "logarithmic", title: {display: true, text}, ticks: {callback},
          afterDataLimits, afterBuildTicks};
}

function bubbleText({raw}) {
  const context = contextById(raw.id), {ownPeak, accesses} = context.figures;
  return `${shortened(siteText(context), 70)}: ${bytesText(ownPeak)}, ${counted(accesses, "access", "accesses")}`;
}

// A click lists all the bubbles under it.
function drawDensity() {
  const found = search().contexts.filter(hasDensity);
  const datasets = bubbleSeries(largestFirst(found, context => context.figures.ownPeak).slice(0, MOST_BUBBLES));
  const config = {type: "bubble", data: {datasets}, options: {
    scales: {x: decadeAxis("mean lifetime, ms", LEAST_LIFETIME_MS), y: decadeAxis("accesses per byte", LEAST_DENSITY)},
    plugins: {tooltip: {filter: (_, index) => index < 5, callbacks: {label: bubbleText}}},
  }};
  const open = points => go({show: `${points.length > 1 ? "stacks" : "stack"}:${points.map(({id}) => id).join(".")}`});
  const title = "Lifetime against access density";
  const legend = datasets.map(({label, borderColor, hidden}) =>
    checkbox(`density.${label}`, [dot(borderColor), label], !hidden));
  return [
    heading(title, "Large circles at the lower right hold much for long, and hardly use it.", legend),
    found.length ? chartBox(`${title}; the table of call sites has both`, config, open) : noMatches(),
    found.length > MOST_BUBBLES && note(`The largest ${MOST_BUBBLES} of ${countText(found.length)} stacks.`),
  ];
}

function heatStrip(heat) {
  const hottest = maxOf(heat, count => count), touched = heat.filter(count => count).length;
  return make("div.heat", {role: "img", "aria-label": `${touched} of ${heat.length} parts were accessed`},
    heat.map((count, bin) => make(count ? "span.written" : "span.cold", {
      "--strength": 0.15 + 0.85 * count / hottest,
      tip: `${percentText(bin, heat.length)} to ${percentText(bin + 1, heat.length)}: ` +
           counted(count, "access", "accesses"),
    })));
}

const heatMaps = contexts.flatMap(context => ["host", "device"].filter(side => context.extras[side]?.heat)
  .map(side => ({context, side, heat: context.extras[side].heat, ownPeak: context.figures.ownPeak})));

function drawHeatMaps() {
  const columns = [
    stackColumn("call stack"), figureColumn("ownPeak", "own peak", bytesText), sideColumn,
    {key: "heat", heading: "from a block's start to its end", value: map => map.heat.filter(count => count).length,
     cell: map => heatStrip(map.heat)},
  ];
  const {hasContext} = search(), found = heatMaps.filter(map => hasContext(map.context));
  return [heading("Heat maps", [legendKey("written", "accessed"), legendKey("cold", "never")]),
          table("heat", columns, found, {sort: "-ownPeak", noun: "heat map"})];
}
