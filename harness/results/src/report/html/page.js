// Renders the embedded results. Their text only ever becomes text nodes, never markup.
"use strict";

/**
 * @typedef {{name: string, spec: string, seconds: number, output: string, labels: string[],
 *   gates: number[], details: [string, number[]][], accuracy: [number, Accuracy][], rerun?: string}} Case
 * @typedef {{short: string, title: string, header: {rerun: string}, missing: number,
 *   untested: string[], cases: Case[], groups: Group[]}} Device
 * @typedef {{statuses: [string, string][], devices: Device[]}} Page
 * @typedef {{device: Device, item: Case, indices: number[], counts: number[]}} Row
 *   A case, with the subcases that pass the filters and their number of each kind.
 */

/** In descending order of severity. */
const KINDS = ["failed", "improved", "known", "warned", "passed", "skipped"];
const PAGE_SIZE = 30;

/** @param {string} id */
const getElement = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const page = /** @type {Page} */ (JSON.parse(getElement("data").textContent ?? ""));
const kindOfGate = page.statuses.map(([, kind]) => KINDS.indexOf(kind));

/**
 * @param {string} selector A tag, and optionally classes, as in `span.failed`.
 * @param {...(Node | string)} children
 */
function createElement(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

/**
 * Fills `parent` with `count` of `items`, and then one page at a time.
 * @template T
 * @param {HTMLElement} parent
 * @param {T[]} items
 * @param {(item: T, index: number) => Node} render
 */
function appendPaginated(parent, items, render, count = PAGE_SIZE, start = 0) {
  const end = start + count;
  parent.append(...items.slice(start, end).map((item, index) => render(item, start + index)));
  if (end < items.length) {
    const more = parent.appendChild(createElement("button.more", `Show more (${items.length - end} left)`));
    more.onclick = () => {
      more.remove();
      appendPaginated(parent, items, render, PAGE_SIZE, end);
    };
  }
  return parent;
}

/**
 * A section whose contents are rendered when it is first opened.
 * @param {(Node | string)[]} summary
 * @param {() => Node[]} contents
 */
function createDetails(summary, contents, open = false) {
  const node = createElement("details", createElement("summary", ...summary));
  const fill = () => node.children.length === 1 && node.append(...contents());
  node.addEventListener("toggle", fill);
  if (node.toggleAttribute("open", open)) fill();
  return node;
}

/** @param {Case} item @param {number} index */
const formatSubcaseName = (item, index) => (item.labels[index] ? `${item.name}@${item.labels[index]}` : item.name);

/** @param {number[]} counts */
function createBadges(counts) {
  const present = KINDS.flatMap((kind, index) => (counts[index] ? [{ kind, count: counts[index] }] : []));
  return present.map(({ kind, count }) => createElement(`span.count.${kind}`, `${count.toLocaleString("en")} ${kind}`));
}

/** @param {Device} device @param {Case} item @param {number[]} indices @returns {Row} */
function createRow(device, item, indices) {
  const counts = KINDS.map(() => 0);
  for (const index of indices) counts[kindOfGate[item.gates[index]]] += 1;
  return { device, item, indices, counts };
}

const allRows = page.devices.flatMap((device) =>
  device.cases.map((item) => createRow(device, item, [...item.labels.keys()])),
);

/** @param {Row} row */
function renderSubcases({ device, item, indices }) {
  const texts = new Map(item.details.flatMap(([text, labels]) => labels.map((index) => [index, text])));
  const accuracies = new Map(item.accuracy);
  const order = [...indices].sort((a, b) => kindOfGate[item.gates[a]] - kindOfGate[item.gates[b]]);
  return appendPaginated(createElement("div"), order, (index, position) => {
    const [status, kind] = page.statuses[item.gates[index]];
    const [name, text, accuracy] = [formatSubcaseName(item, index), texts.get(index), accuracies.get(index)];
    const summary = [createElement(`span.count.${kind}`, status), createElement("code", name)];
    if (kind === "skipped") summary.push(createElement("span.skipped", text ?? ""));
    if (accuracy) summary.push(createElement("span.skipped", `worst ${formatError(accuracy.worst)} ${accuracy.unit}`));
    const contents = () => [
      ...(text ? [createElement("pre", text)] : []),
      ...(accuracy ? [createElement("p", "Worst input: ", createElement("code", accuracy.input))] : []),
      ...(accuracy?.curve ? [createPlot(accuracy)] : []),
      createElement("pre.command", `${device.header.rerun} ${item.rerun ?? name}`),
    ];
    return createDetails(summary, contents, position === 0 && (kind === "failed" || indices.length === 1));
  });
}

/** @param {Row} row @param {boolean} open */
function renderCase(row, open) {
  const { device, item, counts } = row;
  const deviceLabel = page.devices.length > 1 ? [createElement("span.device", device.short)] : [];
  const output = item.output ? [createDetails(["Driver output"], () => [createElement("pre", item.output)])] : [];
  const contents = () => [
    createElement("p.skipped", `${item.spec}; ${item.seconds.toFixed(2)} s`),
    renderSubcases(row),
    ...output,
  ];
  return createDetails([createElement("code", item.name), ...deviceLabel, ...createBadges(counts)], contents, open);
}

function renderCases() {
  const words = getElement("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const [deviceName, kind] = [getElement("device").value, KINDS.indexOf(getElement("kind").value)];
  const rows = allRows.flatMap(({ device, item, indices }) => {
    if (deviceName && deviceName !== device.short) return [];
    // A word with `::` or `@` in it is matched against names only.
    const detailMatches = words.map((word) => {
      const details = /::|@/.test(word) ? [] : item.details.filter(([text]) => text.toLowerCase().includes(word));
      return new Set(details.flatMap(([, labels]) => labels));
    });
    const matching = indices.filter(
      (index) =>
        (kind < 0 || kindOfGate[item.gates[index]] === kind) &&
        words.every(
          (word, wordIndex) => detailMatches[wordIndex].has(index) || formatSubcaseName(item, index).includes(word),
        ),
    );
    return matching.length ? [createRow(device, item, matching)] : [];
  });
  /** @param {Row} row */
  const getWorstKind = (row) => row.counts.findIndex(Boolean);
  rows.sort((a, b) => getWorstKind(a) - getWorstKind(b));
  const subcases = rows.reduce((sum, row) => sum + row.indices.length, 0);
  getElement("count").value = `${subcases.toLocaleString("en")} subcases in ${rows.length.toLocaleString("en")} cases`;
  getElement("cases").replaceChildren();
  appendPaginated(getElement("cases"), rows, (row, index) =>
    renderCase(row, rows.length === 1 || (index < 3 && getWorstKind(row) === 0)),
  );
}

/** @param {string} label @param {string} prefix */
function createAreaRow(label, prefix) {
  const cells = page.devices.map((device) => {
    const rows = allRows.filter((row) => row.device === device && row.item.name.startsWith(prefix));
    const button = createElement(
      "button",
      ...createBadges(KINDS.map((_, index) => rows.reduce((sum, row) => sum + row.counts[index], 0))),
    );
    button.onclick = () => {
      [getElement("search").value, getElement("device").value, getElement("kind").value] = [prefix, device.short, ""];
      renderCases();
    };
    return createElement("td", button);
  });
  return createElement("tr", createElement("th", label), ...cells);
}

function renderAreas() {
  const headerCells = page.devices.map(({ short, title, missing }) => {
    const warning = missing > 0 ? [createElement("span.failed", `incomplete: ${missing} cases have no result`)] : [];
    return createElement("th", short, createElement("small", title), ...warning);
  });
  const prefixes = new Set(allRows.map(({ item }) => item.name.replace(/::.*/, "::")));
  const areas = [...prefixes].sort().map((prefix) => createAreaRow(prefix.replace("::", ""), prefix));
  getElement("areas").append(
    createElement("tr", createElement("th"), ...headerCells),
    ...areas,
    createAreaRow("all", ""),
  );
}

function renderSlowest() {
  for (const { device, item } of [...allRows].sort((a, b) => b.item.seconds - a.item.seconds).slice(0, 15)) {
    const cells = [
      `${item.seconds.toFixed(2)} s`,
      createElement("code", item.name),
      createElement("span.device", device.short),
    ];
    getElement("slowest").append(createElement("tr", ...cells.map((cell) => createElement("td", cell))));
  }
}

function renderUntested() {
  for (const { title, untested } of page.devices.filter((device) => device.untested.length)) {
    getElement("untested").hidden = false;
    getElement("untested").append(createElement("p", `${title}: `, createElement("code", untested.join(", "))));
  }
}

getElement("kind").append(...KINDS.map((kind) => new Option(kind)));
for (const { short, title, header } of page.devices) {
  getElement("device").append(new Option(short));
  getElement("runs").append(createDetails([title], () => [createElement("pre", JSON.stringify(header, null, 2))]));
}
getElement("filters").oninput = renderCases;
getElement("filters").onsubmit = (event) => event.preventDefault();
renderAreas();
renderCases();
renderSlowest();
renderUntested();
