// ESLint's settings for the HTML pages' scripts, which are joined into one and so share their names.
const fs = require("fs");
const js = require("@eslint/js");
const globals = require("globals");

const PAGE = "tools/cli/export/html/page";

function namesIn(folder) {
  const text = fs.readdirSync(folder).filter(name => name.endsWith(".js"))
    .map(name => fs.readFileSync(`${folder}/${name}`, "utf8")).join("");
  const declared = [...text.matchAll(/^(?:const|function) \{?(\w+)/gm)];
  return Object.fromEntries(declared.map(([, name]) => [name, "readonly"]));
}

module.exports = [
  js.configs.recommended,
  {
    languageOptions: {sourceType: "script", globals: {...globals.browser, Chart: "readonly", ...namesIn(PAGE)}},
    rules: {
      "eqeqeq": "error", "prefer-const": "error", "max-len": ["error", 120],
      "no-redeclare": ["error", {builtinGlobals: false}], "no-unused-vars": ["error", {vars: "local"}],
      // Users' text stays text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(property => ({property}))],
    },
  },
  ...["profile", "diff"].map(kind =>
    ({files: [`${PAGE}/${kind}/*.js`], languageOptions: {globals: namesIn(`${PAGE}/${kind}`)}})),
];
