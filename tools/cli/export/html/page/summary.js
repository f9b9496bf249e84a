// The heading, the cards, the findings and the table of processes.
function card(title, value, note, colour) {
  return make("div.card", colour ? {"--colour": colour} : {},
              make("span.dim", {}, title), make("b", {}, value), make("small.dim", {}, note));
}

function showCards() {
  const cards = usedSpaces.map(space => {
    const allocs = sumOf(contexts, context => context.space === space ? context.allocs : 0);
    return card(`${space} peak`, bytesText(data.peaks[space].bytes), counted(allocs, "allocation"),
                SPACE_COLOURS[space]);
  });
  const lostBlocks = sumOf(contexts, context => context.lostBlocks);
  if (data.leaks)
    cards.push(card("lost", bytesText(sumOf(contexts, context => context.lost)),
                    `in ${counted(lostBlocks, "block")}`, lostBlocks && "var(--bad)"));
  else
    cards.push(card("lost", "unknown", "there was no leak scan"));
  if (data.growth)
    cards.push(card(data.growth.bytes ? `${data.growth.space} growth` : "growth",
                    bytesText(data.growth.bytes), `per ${data.growth.unit}`,
                    data.growth.bytes && "var(--bad)"));
  const launches = sumOf(data.kernels, kernel => kernel.launches);
  if (launches)
    cards.push(card("kernel launches", countText(launches),
                    `of ${counted(data.kernels.length, "kernel")}`));
  byId("cards").append(...cards);
}

function showSummary() {
  const [first] = data.processes, count = data.processes.length;
  const duration = maxOf(data.processes, process => process.duration_ns) / 1e6;
  byId("command").textContent = first.command;
  document.title = `${first.command} - gpu-memprof`;
  byId("about").textContent =
    `${count > 1 ? `${count} processes, summed` : processText(first)} · ${timeText(duration)}`;
  const notes = [...data.notes];
  if (!data.complete)
    notes.unshift("Incomplete: a process was killed or is still running, or the file was cut.");
  if (contexts.every(context => context.accesses === null))
    notes.push("Accesses were not counted: rebuild with -fgpu-memprof to see what is used.");
  byId("notes").append(...notes.map(note => make("p", {}, note)));
  showCards();
}

function findingElement(finding) {
  const context = contextById(finding.context);
  const leaker = finding.kind === "leak" && data.processes[context.extras.leaker];
  return make("div.finding", {},
    make("div", {},
      make(`span.kind.severity${finding.severity}`, {}, finding.kind),
      make("span.code.link", {onclick: () => showDetails(context)},
           siteText(context) + callersText(context, 1)),
      make("p", {}, finding.evidence, leaker && `, most in ${processText(leaker)}`),
      finding.advice && make("p.dim", {}, `→ ${finding.advice}`),
      finding.saving && make("p.saving", {}, finding.saving)),
    make("div", {}, excerptOf(context.home),
         "fault" in finding ? excerptOf(frames[finding.fault])
                            : !context.extras.variable && excerptOf(callersOf(context)[0], 0)));
}

function showFindings() {
  let limit = 3;
  const draw = () => {
    const found = data.findings.filter(finding =>
      contextById(finding.context).matches || finding.kind.includes(query));
    byId("findings-list").replaceChildren(...found.slice(0, limit).map(findingElement));
    byId("findings-count").textContent =
      `${Math.min(limit, found.length)} of ${countText(data.findingCount)}, the most important first`;
    byId("findings-more").hidden = found.length <= limit;
  };
  byId("findings-more").onclick = () => {
    limit += 20;
    draw();
  };
  searchListeners.push(draw);
  return data.findings.length > 0;
}

function showProcesses() {
  const columns = [
    ...usedSpaces.map(space => [`${space} peak`, process => process.peak_bytes[space] || 0]),
    ["RSS", process => process.peak_rss_bytes], ["lost", process => process.lost_bytes],
  ].map(([name, value]) => ({name, value, most: maxOf(data.processes, p => value(p) || 0)}));
  const held = process => sumOf(Object.values(process.peak_bytes), bytes => bytes);
  const ordered = largest(largest(data.processes, held), process => process.lost_bytes || 0, 2000);
  const cell = (bytes, most) => bytes === undefined ? make("td", {})
    : make("td.share", {"--share": percentText(bytes, most)}, bytesText(bytes));
  byId("processes-table").append(
    make("tr", {}, make("th.left", {}, "process"), make("th.left", {}, "ending"),
         ...columns.map(column => make("th", {}, column.name))),
    ...ordered.map(process => make("tr", {},
      make("td.left", {title: process.command}, processText(process)),
      make("td.left", {}, process.ending),
      ...columns.map(column => cell(column.value(process), column.most)))));
  return data.processes.length > 1;
}
