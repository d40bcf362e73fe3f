// Everything that came from the session goes in as text, never as markup.
"use strict";

/**
 * These are the types of data.go. A text, a row or a diff goes by its place in a list of Data.
 * @typedef {{path: number, remark: number, reason: number, likely?: boolean, diff: number}} Row
 * @typedef {{purpose: string, command: string}} Step
 * @typedef {{tone: string, verb: string, heading: string, rows: number[], step?: Step}} Group
 * @typedef {{number: number, text: string, answer: string, next?: Step,
 *   warnings: number[], groups: Group[], notes: number[]}} Prompt
 * @typedef {{project: string, chosen: number, banner: string, footer: string[],
 *   prompts: Prompt[], rows: Row[], texts: string[]}} Data
 */

/** How many items of a list are shown until the rest are asked for. */
const fold = 30;

/**
 * @template T
 * @param {T | null | undefined} value
 */
function sure(value) {
  if (value === null || value === undefined) throw new Error("the page is damaged");
  return value;
}

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (sure(document.querySelector(selector)));

/** @type {(text: string) => Data} */
const parse = JSON.parse;
const data = parse(find("#data").textContent);
const filter = /** @type {HTMLInputElement} */ (find("#filter"));

/** @param {number} place */
const text = (place) => sure(data.texts[place]);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** Whether each of the rows passes the filter. */
let passes = data.rows.map(() => true);

/** @param {Group} group */
const passing = (group) => group.rows.filter((row) => passes[row]);

/** @param {string} name */
const comparable = (name) => name.normalize().toLowerCase();

function applyFilter() {
  const words = comparable(filter.value).split(" ");
  passes = data.rows.map((row) => words.every((word) => comparable(text(row.path)).includes(word)));
  drawCounts();
  drawPrompt();
}

const choices = data.prompts.map((prompt) => {
  const counts = make("span", { className: "counts" });
  const link = make("a", { href: `#${prompt.number}` },
    make("span", { className: "number" }, String(prompt.number)),
    make("span", {}, make("bdi", {}, prompt.text), counts));
  return { prompt, link, counts };
});

/** Under each prompt go the numbers of its files that pass the filter. */
function drawCounts() {
  for (const { prompt, counts } of choices) {
    counts.replaceChildren();
    for (const [verb, tone] of Object.entries({ destroys: "bad", misses: "warn", undoes: "good" })) {
      const count = prompt.groups.filter((group) => group.verb === verb).flatMap(passing).length;
      if (count > 0) counts.append(make("span", { className: tone }, `${verb} ${count}`));
    }
  }
}

/**
 * A list that draws only its first items, and a button for more.
 * @param {number[]} items
 * @param {(item: number) => HTMLElement} draw
 */
function folded(items, draw) {
  const list = make("ul", {});
  const more = make("button", { onclick: () => grow(30 * fold) });
  /** @param {number} count */
  function grow(count) {
    list.append(...items.slice(list.childElementCount, list.childElementCount + count).map(draw));
    const left = items.length - list.childElementCount;
    more.textContent = `Show more (${left} left)`;
    more.hidden = left === 0;
  }
  grow(fold);
  return [list, more];
}

/** @param {string} diff */
function diffView(diff) {
  const lines = () => diff.split(/(?<=\n)/).map((line) =>
    line.startsWith("+") ? make("ins", {}, line) : line.startsWith("-") ? make("del", {}, line) : line);
  const view = make("pre", {});
  return make("details", { ontoggle: () => view.replaceChildren(...lines()) },
    make("summary", {}, "Changes from then (−) to now (+)"), view);
}

/** @param {number} place */
function fileView(place) {
  const row = sure(data.rows[place]);
  const path = make("span", { className: "path", title: text(row.path) }, make("bdi", { dir: "ltr" }, text(row.path)));
  path.onclick = () => path.classList.add("whole");
  const name = make("div", { className: "name" }, path);
  if (row.likely) name.append(make("span", { className: "faint" }, "[likely]"));
  const item = make("li", {}, name, make("p", {}, text(row.remark)));
  if (text(row.reason)) item.append(make("p", { className: "faint" }, text(row.reason)));
  if (text(row.diff)) item.append(diffView(text(row.diff)));
  return item;
}

/** @param {Step | undefined} step */
function stepView(step) {
  if (!step) return [];
  const { purpose, command } = step;
  const code = make("code", {}, command);
  const copy = make("button", {}, "Copy");
  copy.onclick = async () => {
    getSelection()?.selectAllChildren(code); // for a browser that refuses the clipboard
    await navigator.clipboard.writeText(command);
    copy.textContent = "Copied";
  };
  return [make("div", { className: "step" }, make("p", {}, purpose), make("div", {}, code, copy))];
}

/** @param {string} sentence */
const notice = (sentence) => make("p", { className: "notice warn" }, sentence);

/** @param {Prompt} prompt */
function filesView(prompt) {
  const sections = prompt.groups.filter((group) => passing(group).length > 0).map((group) =>
    make("section", { className: group.tone },
      make("h3", {}, group.heading), ...folded(passing(group), fileView), ...stepView(group.step)));
  const hidden = prompt.groups.reduce((sum, group) => sum + group.rows.length - passing(group).length, 0);
  if (hidden === 0) return sections;
  const outcome = sections.length > 0 ? `The filter hides ${hidden} of the files.` : "No file here matches the filter.";
  return [notice(outcome), ...sections];
}

/** The number in the address, as in page.html#3, or else the one that the page was made for. */
const asked = () => (/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : data.chosen);

/** @param {number} number */
const numbered = (number) => choices.find(({ prompt }) => prompt.number === number);

const current = () => sure(numbered(asked()) ?? numbered(data.chosen));

function drawPrompt() {
  const { prompt } = current();
  const parts = [
    make("h2", {}, `Going back to before prompt ${prompt.number}, “`, make("bdi", {}, prompt.text), "”"),
    make("p", { id: "answer" }, prompt.answer),
    ...prompt.warnings.map(text).map(notice),
    ...stepView(prompt.next),
    ...filesView(prompt),
  ];
  if (prompt.notes.length > 0) {
    const notes = folded(prompt.notes, (note) => make("li", {}, text(note)));
    parts.push(make("section", { id: "notes", className: "warn" }, make("h3", {}, "Also:"), ...notes));
  }
  if (prompt.number !== asked()) {
    parts.unshift(notice(`Prompt ${asked()} is not on this page, so this is prompt ${prompt.number}.`));
  }
  find("main").replaceChildren(...parts);
  document.title = `Prompt ${prompt.number} in ${data.project}: prewind coverage`;
}

/** Shows the prompt that the address names. Only the address changes the prompt, so reload and Back work. */
function followAddress() {
  const { link } = current();
  for (const choice of choices) {
    choice.link.ariaCurrent = String(choice.link === link);
    choice.link.tabIndex = choice.link === link ? 0 : -1;
  }
  drawPrompt();
  link.scrollIntoView({ block: "nearest" });
  scrollTo(0, 0); // to the answer
  link.focus({ preventScroll: true });
}

/** @param {KeyboardEvent} event */
function moveByKey(event) {
  if (event.target === filter || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const inList = choices.some(({ link }) => link === event.target); // elsewhere, up and down scroll
  const step = { ArrowLeft: -1, ArrowRight: 1, ...(inList && { ArrowUp: -1, ArrowDown: 1 }) }[event.key];
  if (!step) return;
  event.preventDefault();
  const next = choices[choices.indexOf(current()) + step];
  if (next && event.repeat) {
    location.replace(next.link.hash); // a key that is held down makes one step for Back
  } else if (next) {
    location.assign(next.link.hash);
  }
}

find("#title").textContent = `What /rewind does in ${data.project}`;
find("#banner").textContent = data.banner;
find("#prompts").append(...choices.map(({ link }) => link));
find("footer").append(...data.footer.map((sentence) => make("p", {}, sentence)));
filter.addEventListener("input", applyFilter);
addEventListener("hashchange", followAddress);
addEventListener("keydown", moveByKey);
drawCounts();
followAddress();
