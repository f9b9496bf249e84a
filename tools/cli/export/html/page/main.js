// Starts each view. One that has nothing to show is hidden.
const VIEWS = {
  timeline: showTimeline, findings: showFindings, flame: showFlame, sites: showSites,
  matrix: showMatrix, density: showDensity, heat: showHeatMaps, processes: showProcesses,
};

showSummary();
for (const [id, show] of Object.entries(VIEWS)) {
  const section = byId(id);
  section.hidden = !show();
  if (!section.hidden)
    byId("nav").append(make("a", {href: `#${id}`}, section.dataset.name));
}
search("");

let searchTimer;
byId("search").oninput = event => {
  clearTimeout(searchTimer);
  searchTimer = setTimeout(search, 120, event.target.value);
};
addEventListener("keydown", event => {
  if (event.key === "Escape")
    byId("details").hidden = true;
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
