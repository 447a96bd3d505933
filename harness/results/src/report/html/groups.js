// Renders the groups of failures, with the helpers of page.js.

/**
 * @typedef {{class: string, summary: string, names: string[], new: number, comment: string | null,
 *   detail: string, rule: [string, string, string, string] | null, commands: string[]}} Group
 */

/** Stored results may hold any URL, and only those of the specification become links. */
const REGISTRY_URL = "https://registry.khronos.org/";
const GROUP_PAGE_SIZE = 12;

const allGroups = page.devices.flatMap((device) => device.groups.map((group) => ({ device, group })));

/** @param {NonNullable<Group["rule"]>} rule */
function renderRule([identifier, text, url, advisoryReason]) {
  const isLinked = url.startsWith(REGISTRY_URL);
  const link = createElement(isLinked ? "a" : "span", createElement("code", identifier));
  if (isLinked) link.setAttribute("href", url);
  return createElement("p", link, ` ${text} `, createElement("span.warned", advisoryReason));
}

/** @param {{device: Device, group: Group}} row @param {number} index */
function renderGroup({ device, group }, index) {
  const kind = group.new === 0 ? "known" : group.class === "advisory" ? "warned" : "failed";
  const knownCount = group.names.length - group.new;
  const summary = [
    createElement(`span.class.${kind}`, group.class),
    createElement("span.size", group.names.length.toLocaleString("en")),
    createElement("code", group.summary),
    ...(page.devices.length > 1 ? [createElement("span.device", device.short)] : []),
    ...(knownCount ? [createElement("span.known", `${knownCount.toLocaleString("en")} known`)] : []),
  ];
  const contents = () => [
    ...(group.rule ? [renderRule(group.rule)] : []),
    ...(group.comment ? [createElement("p.known", `Baseline: ${group.comment}`)] : []),
    createElement("pre", `${group.names[0]}\n${group.detail}`),
    ...group.commands.map((command) => createElement("pre.command", command)),
    createDetails(["All subcases"], () => [createElement("pre", group.names.join("\n"))]),
  ];
  return createDetails(summary, contents, index === 0 && kind === "failed");
}

function renderGroups() {
  const selected = getElement("classes").querySelector("input:checked")?.getAttribute("value");
  const rows = allGroups.filter(({ group }) => !selected || group.class === selected);
  getElement("groups").replaceChildren();
  appendPaginated(getElement("groups"), rows, renderGroup, GROUP_PAGE_SIZE);
}

for (const name of ["", ...new Set(allGroups.map(({ group }) => group.class))]) {
  const count = allGroups.filter(({ group }) => !name || group.class === name).length;
  const input = Object.assign(createElement("input"), { type: "radio", name: "class", value: name, checked: !name });
  getElement("classes").append(createElement("label", input, `${name || "all"} (${count})`));
}
getElement("classes").oninput = renderGroups;
getElement("triage").hidden = allGroups.length === 0;
renderGroups();
