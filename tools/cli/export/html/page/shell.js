// Draws the views and the panel from the state, and looks after the focus and the scrolling.
// A view has an `id`, a `draw` that returns its content, and may have a `name` for the menu and a
// `settle` that runs once the content is in the page.
const shell = {parts: [], panels: null, shown: "", opener: null};

function controlWithKey(root, key) {
  const controls = [...root.querySelectorAll("button, input, select, [tabindex]")];
  return controls.find(control => key && control.key === key && !control.disabled) ?? root;
}

function redraw(part) {
  const {element} = part, focused = document.activeElement;
  const hadFocus = element.contains(focused);
  const boxes = () => [...element.querySelectorAll(".scroll")];
  const offsets = new Map(boxes().map(box => [box.key, [box.scrollLeft, box.scrollTop]]));
  const [content, isCurrent] = drawWithSettings(part.draw);
  part.isCurrent = isCurrent;
  element.replaceChildren(...presentOnes([content]));
  element.hidden = !content;
  boxes().filter(box => offsets.has(box.key)).forEach(box => box.scrollTo(...offsets.get(box.key)));
  part.settle?.(element);
  if (hadFocus)
    controlWithKey(element, focused.key).focus({preventScroll: true});
}

// The setting `show` is a kind of panel and its argument, as in "stack:12". A panel's function
// returns its title and its content, or nothing if there is no such thing.
function drawPanel() {
  const [kind, argument] = setting("show").split(":");
  const found = Object.hasOwn(shell.panels, kind) && shell.panels[kind](argument ?? "");
  if (!found)
    return null;
  const [title, ...content] = found;
  return [make("div.bar", {}, make("h2", {}, title), button("close", {show: null}, "Close")), content];
}

function drawHeader() {
  const {query, contexts: found} = search();
  const count = found.length ? counted(found.length, "stack matches", "stacks match") : "No stack matches";
  byId("matches").textContent = query && count;
  if (byId("search").value !== setting("q"))
    byId("search").value = setting("q");
  for (const anchor of byId("nav").children)
    anchor.href = urlWith({at: anchor.view, show: null});
}

// The panel takes the focus when it shows something new, and hands it back when it closes.
function moveFocus(focused) {
  const panel = byId("panel"), shown = panel.hidden ? "" : setting("show");
  if (shown === shell.shown)
    return;
  shell.shown = shown;
  if (shown && focused.section)
    shell.opener = focused;
  if (shown) {
    panel.scrollTo(0, 0);
    panel.focus({preventScroll: true});
  } else if (shell.opener && focused.isInPanel) {
    controlWithKey(shell.opener.section, shell.opener.key).focus({preventScroll: true});
  }
}

function drawPage(changes = {}) {
  const active = document.activeElement ?? document.body;
  const focused = {key: active.key, section: active.closest("section"), isInPanel: byId("panel").contains(active)};
  const top = focused.section?.getBoundingClientRect().top;
  shell.parts.filter(part => !part.isCurrent?.()).forEach(redraw);
  document.body.classList.toggle("with-panel", !byId("panel").hidden);
  byId("tooltip").hidden = true;
  drawHeader();
  moveFocus(focused);
  const target = shell.parts.find(part => part.id && part.id === changes.at)?.element;
  if (target)
    target.scrollIntoView();
  else if (focused.section && Object.keys(changes).length)
    scrollBy(0, focused.section.getBoundingClientRect().top - top); // The views above may have grown.
  if (target && !shell.shown)
    target.focus({preventScroll: true});
}

// The browser restores the scrolling of an entry that it has seen. A new one has no state yet.
function drawFromUrl() {
  readUrl();
  drawPage(history.state ? {} : {at: setting("at")});
  history.replaceState({}, "");
}

function navigationLink(view) {
  const onclick = event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey)
      return;
    event.preventDefault();
    go({at: view.id, show: null});
  };
  return make("a", {view: view.id, onclick}, view.name);
}

// One search is one entry in the history, however it was typed.
function listenToSearch() {
  let timer;
  const apply = () => {
    const {value} = byId("search");
    go({q: value || null}, value && setting("q") ? history.replaceState : history.pushState);
  };
  byId("search").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, 120);
  };
}

function onKey(event) {
  if (event.key === "Escape" && shell.shown && event.target !== byId("search"))
    go({show: null});
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
}

function startPage(title, views, panels) {
  document.title = `${title} - gpu-memprof`;
  shell.panels = panels;
  shell.parts = views.map(view => ({...view, element: make("section", {id: view.id, tabIndex: -1})}));
  byId("views").append(...shell.parts.map(part => part.element));
  byId("nav").append(...views.filter(view => view.name).map(navigationLink));
  shell.parts.push({element: byId("panel"), draw: drawPanel});
  state.onChange = drawPage;
  addEventListener("popstate", drawFromUrl);
  addEventListener("keydown", onKey);
  addEventListener("pointermove", showTooltip);
  addEventListener("scroll", () => byId("tooltip").hidden = true);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => shell.parts.forEach(redraw));
  listenToSearch();
  drawFromUrl();
}
