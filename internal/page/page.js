"use strict";
// Everything that came from the session goes in as text, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const means = {
  nothing: ["✕", "nothing brings it back"],
  unknown: ["?", "unknown"],
  floor: ["F", "the floor"],
  git: ["G", "git"],
  delete: ["+", "new: delete it"],
  rewind: ["R", "the rewind"],
};
const order = Object.keys(means);
const byId = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) element.append(child);
  return element;
}

function mark(by, certain, title = "") {
  return make("span", { className: `mark ${by}${certain ? "" : " likely"}`, title }, means[by][0]);
}

// Each file's changes by column, with the worst-covered files first, and then in order of time.
const files = new Map();
data.prompts.forEach((prompt, column) => {
  for (const verdict of prompt.verdicts) {
    if (!files.has(verdict.p)) files.set(verdict.p, { path: data.texts[verdict.p], worst: order.length, cells: new Map() });
    const file = files.get(verdict.p);
    file.worst = Math.min(file.worst, order.indexOf(verdict.b));
    if (verdict.h) file.cells.set(column, verdict);
  }
});
const first = (file) => file.cells.keys().next().value ?? -1;
const rows = [...files.values()].sort((a, b) => a.worst - b.worst || first(a) - first(b) || a.path.localeCompare(b.path));

const columns = data.prompts.map(() => make("col"));
const buttons = data.prompts.map((prompt, column) =>
  make("button", { title: prompt.text, onclick: () => choose(column) }, String(prompt.number)));

function row(file) {
  const cells = data.prompts.map((_, column) => {
    const verdict = file.cells.get(column);
    return verdict ? make("td", {}, mark(verdict.b, verdict.s, data.texts[verdict.c])) : make("td");
  });
  return make("tr", {}, make("th", { scope: "row", title: file.path }, file.path), ...cells);
}

function choose(chosen) {
  const prompt = data.prompts[chosen];
  buttons.forEach((button, column) => button.setAttribute("aria-pressed", column === chosen));
  columns.forEach((col, column) => col.classList.toggle("chosen", column === chosen));
  byId("heading").textContent = `Rewinding to prompt ${prompt.number}: “${prompt.text}”`;
  byId("summary").textContent = `Since then, ${prompt.summary}.`;
  byId("warnings").replaceChildren(...prompt.warnings.map((warning) => make("p", {}, warning)));
  byId("outcome").replaceChildren(...prompt.verdicts.map((verdict) => make("tr", {},
    make("td", {}, mark(verdict.b, verdict.s), ` ${means[verdict.b][1]}${verdict.s || verdict.b === "unknown" ? "" : " (likely)"}`),
    make("td", { className: "path" }, data.texts[verdict.p]),
    make("td", {}, `Changed ${data.texts[verdict.c]}`, make("small", {}, data.texts[verdict.r])))));
}

byId("title").textContent = `What brings each change back in ${data.project}`;
byId("legend").append(
  ...order.map((by) => make("span", {}, mark(by, true), ` ${means[by][1]}`)),
  make("span", {}, make("span", { className: "mark likely" }, "\u00a0"), " likely, not certain"));
const body = make("tbody", { onclick: ({ target }) => target.closest("td") && choose(target.closest("td").cellIndex - 1) });
for (const file of rows) body.append(row(file));
byId("grid").append(
  make("colgroup", {}, make("col"), ...columns),
  make("thead", {}, make("tr", {}, make("th", {}, "Choose a prompt"), ...buttons.map((button) => make("th", { scope: "col" }, button)))),
  body);

// The address can name a prompt too, as in page.html#3.
const numbered = (number) => data.prompts.findIndex((prompt) => prompt.number === number);
const linked = numbered(Number(location.hash.slice(1)));
buttons[linked >= 0 ? linked : numbered(data.chosen)].click();
