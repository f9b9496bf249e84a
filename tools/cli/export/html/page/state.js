// The page's one state: settings in the URL's fragment, so that reload, Back and links all work.
// A part of the page is a function of the settings, and is drawn again when one that it read changes.
const state = {settings: new URLSearchParams(), reader: null, onChange: null};

function setting(key, fallback = "") {
  state.reader?.set(key, state.settings.get(key));
  return state.settings.get(key) ?? fallback;
}

// A URL can hold anything, so what is none of `values` stands for the fallback.
function choice(key, values, fallback = values[0]) {
  return values.includes(setting(key)) ? setting(key) : fallback;
}

const isOn = (key, fallback = false) => choice(key, ["0", "1"], fallback ? "1" : "0") === "1";

// Returns what `draw` made, and a function that tells whether that is still current.
function drawWithSettings(draw) {
  const read = new Map();
  state.reader = read;
  const result = draw();
  state.reader = null;
  return [result, () => [...read].every(([key, value]) => state.settings.get(key) === value)];
}

function readUrl() {
  state.settings = new URLSearchParams(location.hash.slice(1));
}

// A null removes a setting. Those of the panel's tables go with what the panel shows.
function urlWith(changes) {
  const settings = new URLSearchParams([...state.settings]
    .filter(([key]) => !("show" in changes && key.startsWith("panel."))));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null)
      settings.delete(key);
    else
      settings.set(key, value);
  }
  return `#${settings}`.replaceAll("%3A", ":");
}

// `at` is the view that a link to the page opens at: the one named, or else the one in use.
function go(changes, write = history.pushState) {
  const at = document.activeElement?.closest("section")?.id;
  const url = urlWith(at ? {at, ...changes} : changes);
  if (url !== location.hash)
    write.call(history, {}, "", url);
  readUrl();
  state.onChange(changes);
}
