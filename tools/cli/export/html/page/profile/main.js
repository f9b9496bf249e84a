// The views and panels of a profile's page. A view that has nothing to show is left out.
startPage(run.processes[0].command, [
  {id: "summary", draw: drawSummary},
  run.samples.length && {id: "timeline", name: "Timeline", draw: drawTimeline},
  (data.findings.length || data.findingsCaveat) && {id: "findings", name: "Findings", draw: drawFindings},
  data.buffers?.length && {id: "buffers", name: "GPU buffers", draw: drawBuffers},
  FLAME_MEASURES.length && {id: "flame", name: "Flame graph", draw: drawFlame},
  contexts.length && {id: "sites", name: "Call sites", draw: drawSites},
  data.kernels.length && {id: "kernels", name: "Kernels", draw: drawKernels},
  notableLines.size && {id: "source", name: "Source", draw: drawSource, settle: revealCurrentLine},
  data.layouts.length && {id: "layouts", name: "Types", draw: drawLayouts},
  contexts.some(hasDensity) && {id: "density", name: "Hot and cold", draw: drawDensity},
  heatMaps.length && {id: "heat", name: "Heat maps", draw: drawHeatMaps},
  !isOneProcess && {id: "processes", name: "Processes", draw: drawProcesses},
].filter(view => view), {
  stack: stackPanel, stacks: stacksPanel, site: sitePanel, lost: lostPanel, frame: framePanel,
  finding: findingPanel, peak: peakPanel, mark: markPanel, marks: marksPanel, kernel: kernelPanel,
  launch: launchPanel, line: linePanel, field: fieldPanel,
});
