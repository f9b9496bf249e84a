// The page's frames and contexts: how they are read, searched and named.
const data = JSON.parse(byId("data").textContent);

const GREY = "#8a94a6";
const SPACE_COLOURS = {
  host: "#2f7de1", device: "#e8761e", managed: "#8e5bd0", pinned: "#14a394", pool: "#d6458b",
  opencl: "#7a9a1e", mapped: "#5b7c99", symbol: "#c9a50e", shared: "#a2674a",
};
const spaceNames = data.spaces.map(([name]) => name);
const spaceNouns = Object.fromEntries(data.spaces);

const frames = data.frames.map(([text, full, file, line, column, inLibrary], index) =>
  ({index, text, full: full || text, file, line, column, inLibrary}));

// The site is the user's innermost frame, and the home is the one that has the variable.
const contexts = data.contexts.map(([space, site, stack, names, cells], index) => ({
  id: index + 1, space: spaceNames[space], site: frames[site], home: frames[names.home ?? site],
  stack: stack.map(i => frames[i]), names, cells,
}));
const contextById = id => contexts[id - 1];

const placeText = frame => frame.line ? `${frame.file}:${frame.line}` : frame.file;
const frameTexts = frame => [frame.text, frame.full, placeText(frame)];
const nameTexts = ({names}) => [names.variable ?? "", names.pool ?? ""];

const searchFor = remembered(query => {
  const pattern = new RegExp(`(${query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")})`, "i");
  const hasText = text => pattern.test(text);
  const found = query ? frames.map(frame => frameTexts(frame).some(hasText)) : [];
  const hasFrame = frame => !query || found[frame.index];
  const matching = query
    ? contexts.filter(context => context.stack.some(hasFrame) || nameTexts(context).some(hasText))
    : contexts;
  const set = new Set(query ? matching : []);
  return {query, pattern, hasText, hasFrame, contexts: matching,
          hasContext: context => !query || set.has(context)};
});
// With an empty query everything matches.
const search = () => searchFor(setting("q").trim());

function highlighted(text) {
  const {query, pattern} = search();
  return query ? text.split(pattern).map((piece, i) => i % 2 ? make("mark", {}, piece) : piece) : text;
}

const spaceText = ({space, names}) => names.pool ? `${space} ${names.pool}` : space;
const spaceLabel = context => [dot(SPACE_COLOURS[context.space]), highlighted(spaceText(context))];
const driverText = context => context.names.driver ? " (inside the driver)" : "";

function siteText(context) {
  const {variable} = context.names;
  return (variable ? `${variable} at ` : "") + context.home.text + driverText(context);
}

function callersText({stack, home}, count) {
  const callers = stack.slice(stack.indexOf(home) + 1).filter(frame => !frame.inLibrary);
  return callers.slice(0, count).map(frame => ` < ${frame.text}`).join("");
}

// A label has a name, a rest that is less prominent, and the frames that may tell it from others.
function stackLabel(context, callers = 2) {
  return {context, name: siteText(context), rest: callersText(context, callers), frames: context.stack};
}

function siteLabel(members) {
  const [context] = members;
  if (members.length === 1)
    return stackLabel(context);
  const isNamed = context.names.variable &&
                  members.every(member => member.names.variable === context.names.variable);
  const name = (isNamed ? `${context.names.variable} at ` : "") + context.site.text + driverText(context);
  return {context, name, rest: ` (${counted(members.length, "stack")})`, frames: [context.site]};
}

// The shortest way to write frames so that all that differ read differently.
function frameSpelling(differing) {
  const spellings = [frame => frame.text, frame => `${frame.text}:${frame.column}`,
                     frame => `${frame.full} ${placeText(frame)}:${frame.column}`];
  return spellings.find(spell => new Set(differing.map(spell)).size === differing.length) ??
         (frame => `${frame.text} (${frame.index})`);
}

// Adds to labels that read the same the frames, from `depth` outwards, in which they differ.
function tellApart(labels, depth) {
  if (labels.length < 2)
    return;
  if (labels.every(label => depth >= label.frames.length)) {
    labels.forEach(label => label.rest += ` (#${label.context.id})`);
    return;
  }
  const groups = groupBy(labels, label => label.frames[depth]);
  const spell = frameSpelling([...groups.keys()].filter(frame => frame));
  for (const [frame, group] of groups) {
    if (frame && groups.size > 1)
      group.forEach(label => label.rest += ` … ${spell(frame)}`);
    tellApart(group, depth + 1);
  }
}

// Makes the labels of one list differ, and makes each show why the search found it.
function distinctLabels(labels) {
  const key = label => `${spaceText(label.context)} ${label.name}${label.rest}`;
  groupBy(labels, key).forEach(group => tellApart(group, 0));
  const {hasText} = search();
  for (const label of labels.filter(each => !hasText(key(each)))) {
    const found = label.context.stack.flatMap(frameTexts).concat(nameTexts(label.context)).find(hasText);
    label.rest += found ? ` … ${found}` : "";
  }
  return labels;
}

function labelLink(label, show) {
  return make("span.code", {}, link({show}, highlighted(label.name), dim(highlighted(label.rest))));
}

// `framePlace` makes what follows each of the user's frames.
function stackList(stack, framePlace = placeText) {
  return [make("h3", {}, "Call stack"), make("ol.code", {start: 0}, stack.map(frame =>
    make(frame.inLibrary ? "li.dim" : "li", {tip: frame.full}, highlighted(frame.text),
         !frame.inLibrary && make("div.dim", {}, framePlace(frame)))))];
}
