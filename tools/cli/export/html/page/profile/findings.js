// The findings: one entry for each change that they call for, and the minor ones last.
for (const finding of data.findings) {
  finding.members = finding.contexts.map(contextById);
  finding.places = finding.places.map(([what, frame]) => ({what, frame: frames[frame]}));
}
const findingsByContext = groupBy(
  data.findings.flatMap(finding => finding.members.map(context => ({context, finding}))), pair => pair.context);
const findingsOf = context => (findingsByContext.get(context) ?? []).map(pair => pair.finding);

const kindBadge = finding => make(`span.kind.severity${finding.severity}`, {}, highlighted(finding.kind));

function findingLink(finding) {
  const {hasContext} = search(), {members} = finding;
  const [label] = distinctLabels([siteLabel(largestFirst(members, hasContext))]);
  return labelLink(label, members.length > 1 ? `finding:${data.findings.indexOf(finding)}` : `stack:${members[0].id}`);
}

function evidenceText(finding) {
  const leaker = finding.kind === "leak" && run.processes[finding.members[0].extras.leaker];
  return finding.evidence + (leaker ? `, most in ${processText(leaker)}` : "");
}

const findingNote = finding => note(kindBadge(finding), evidenceText(finding));

function briefFindings(name, findings, fewest) {
  const [shown, footer] = firstRows(name, findings, fewest, "finding");
  return [make("ul.brief", {}, shown.map(finding => make("li", {},
    kindBadge(finding), findingLink(finding), " ", evidenceText(finding),
    finding.places.length > 1 && [" ", dim(finding.places[0].what), " ", lineLink(finding.places[0].frame)]))),
  footer];
}

function changeElement([finding, ...likewise]) {
  const places = finding.places.filter(({frame}) => frame.line);
  return make("div.finding", {},
    make("div", {}, kindBadge(finding), findingLink(finding),
      make("p", {}, evidenceText(finding)),
      finding.advice && make("p.dim", {}, `→ ${finding.advice}`),
      finding.saving && make("p.saving", {}, finding.saving),
      likewise.length && [make("p.dim", {}, "Likewise:"), briefFindings(`cause${finding.cause}`, likewise, 3)]),
    make("div", {}, places.map(({what, frame}, i) =>
      [make("p.place", {}, dim(what), " ", lineLink(frame)), excerpt(frame, i ? 0 : 1)])));
}

function drawFindings() {
  const {hasContext, hasText} = search();
  const found = data.findings.filter(finding => finding.members.some(hasContext) || hasText(finding.kind));
  const minor = found.filter(finding => finding.isMinor);
  const causes = groupBy(found.filter(finding => !finding.isMinor), finding => finding.cause);
  const changes = [...causes].sort(([a], [b]) => a - b).map(([, findings]) => findings);
  const [shown, footer] = firstRows("findings", changes, 4, "change");
  const hint = `${counted(found.length, "finding")} for ${counted(changes.length, "change")}` +
               (minor.length ? `, ${countText(minor.length)} minor` : "");
  return [
    heading("Findings", hint), !found.length && data.findings.length && noMatches(),
    shown.map(changeElement), footer,
    minor.length && [make("h3", {}, "Minor, since little would be gained"), briefFindings("minor", minor, 3)],
    data.findings.length < data.findingCount &&
      note(`The page has the first ${data.findings.length} of ${countText(data.findingCount)} findings; ` +
           "gpu-memprof advise has all."),
    data.findingsCaveat && note(data.findingsCaveat),
  ];
}

function findingPanel(index) {
  const finding = data.findings[+index];
  return finding && [siteLabel(finding.members).name, findingNote(finding),
                     groupContent(finding.members, finding.kind === "leak" ? "lost" : "bytes")];
}
