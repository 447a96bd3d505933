// Drives report.html in headless Chromium. `CLVET` is the path of the binary that generates the page
// from alpha.jsonl and beta.jsonl, of which the latter is an unfinished run.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser, Locator, Page } from "playwright-core";

const requireFromCi = createRequire(new URL("../../ci/package.json", import.meta.url));
const { chromium }: typeof import("playwright-core") = requireFromCi("playwright-core");

/** The markup that alpha.jsonl has in each string that comes from a driver. */
const MARKUP = '</script><img src=x onerror="window.injected=1"><script>window.injected=1</script><!--';
const SIN = "builtins::math::sin::f32";
const CALLBACK = "runtime::event::callback";
const BUFFER_FILL = "runtime::buffer::fill";
const SVM_FILL = "runtime::svm::fill";

const outputDirectory = mkdtempSync(join(tmpdir(), "clvet-report-"));
const reportPath = join(outputDirectory, "report.html");
let browser: Browser | undefined;

function findChromium(): string {
  const directories = (process.env.PATH ?? "").split(delimiter);
  const paths = directories.flatMap((directory) =>
    ["chromium", "chromium-browser"].map((name) => join(directory, name)),
  );
  return paths.find((path) => existsSync(path)) ?? assert.fail("chromium is not in PATH");
}

before(async () => {
  const binary = process.env.CLVET ?? assert.fail("CLVET must be the path of the clvet binary");
  const logs = ["alpha.jsonl", "beta.jsonl"].map((name) => join(import.meta.dirname, name));
  const result = spawnSync(binary, ["report", ...logs, "--output", outputDirectory], { encoding: "utf8" });
  assert.ok(existsSync(reportPath), `${binary} wrote no report.html: ${result.error ?? result.stderr}`);
  browser = await chromium.launch({ executablePath: findChromium() });
});

after(async () => {
  await browser?.close();
  rmSync(outputDirectory, { recursive: true });
});

/** Runs `body` on a new page, which must log no error and request nothing but itself. */
function testPage(name: string, body: (page: Page) => Promise<void>): void {
  test(name, async () => {
    assert.ok(browser);
    await using page = await browser.newPage();
    const url = pathToFileURL(reportPath).href;
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("request", (request) => request.url() !== url && errors.push(`request for ${request.url()}`));
    await page.goto(url);
    assert.deepEqual(errors, []);
    await body(page);
    assert.deepEqual(errors, []);
  });
}

function listCaseNames(page: Page): Promise<string[]> {
  return page.locator("#cases > details > summary > code").allTextContents();
}

/** The first case or subcase that is called `name`. */
function findSection(page: Page, name: string): Locator {
  return page.locator(`#cases details:has(> summary > code:text-is("${name}"))`).first();
}

/** Opens the closed `section`, and waits for its contents. */
async function openSection(section: Locator): Promise<void> {
  assert.equal(await section.locator("> *").count(), 1, "a closed section has only its summary");
  await section.locator("> summary").click();
  await section.locator("> :not(summary)").first().waitFor();
}

testPage("the overview counts results by area and device", async (page) => {
  const rows = await page.locator("#areas tr:has(td)").all();
  const counts = await Promise.all(rows.map((row) => row.locator("th, .count").allTextContents()));
  assert.deepEqual(counts, [
    ["builtins", "1 failed", "1 improved", "1 passed", "1 passed"],
    ["runtime", "1 failed", "1 known", "32 passed", "1 skipped"],
    ["all", "2 failed", "1 improved", "1 known", "33 passed", "1 skipped", "1 passed"],
  ]);
  assert.deepEqual(await page.locator("#areas th .failed").allTextContents(), ["incomplete: 1 cases have no result"]);
  assert.equal(await page.locator("#slowest code").first().textContent(), CALLBACK);
  assert.deepEqual(await listCaseNames(page), [SIN, CALLBACK, SVM_FILL, BUFFER_FILL, SIN]);
});

testPage("the groups have their rule and their commands, and are filtered by class", async (page) => {
  const [groups, classes] = [page.locator("#groups > details"), page.locator("#groups .class")];
  assert.deepEqual(await classes.allTextContents(), ["wrong-result", "crash", "query"]);
  const link = groups.first().getByRole("link", { name: "SIN_ACCURACY" });
  assert.match((await link.getAttribute("href")) ?? "", /^https:.*#table-ulp-float-math$/);
  assert.equal(await groups.first().locator(".command").nth(1).textContent(), `clvet explain ${SIN}@x1 --device 0.0`);
  await page.getByLabel("query (1)").check();
  assert.deepEqual(await classes.allTextContents(), ["query"]);
  await openSection(groups.first());
  assert.equal(await groups.first().locator("p.known").textContent(), "Baseline: bug 12");
  assert.equal(await groups.first().getByRole("link").count(), 0, "a URL outside the registry is no link");
});

testPage("the filters select by result and by device", async (page) => {
  await page.getByLabel("Result", { exact: true }).selectOption("failed");
  assert.deepEqual(await listCaseNames(page), [SIN, CALLBACK]);
  assert.equal(await page.locator("#count").textContent(), "2 subcases in 2 cases");
  await page.getByLabel("Device").selectOption("beta-gpu-1.0");
  assert.deepEqual(await listCaseNames(page), []);
  await page.getByLabel("Result", { exact: true }).selectOption("all results");
  assert.deepEqual(await listCaseNames(page), [SIN]);
});

testPage("a cell of the overview sets the filters", async (page) => {
  await page.getByLabel("Result", { exact: true }).selectOption("skipped");
  await page.locator("#areas tr", { hasText: "builtins" }).getByRole("button").first().click();
  assert.equal(await page.getByLabel("Search").inputValue(), "builtins::");
  assert.equal(await page.locator("#count").textContent(), "3 subcases in 1 cases");
});

testPage("the search matches every word in names and failure messages", async (page) => {
  const queries: [string, string[]][] = [
    ["FILL", [SVM_FILL, BUFFER_FILL]],
    ["sigsegv", [CALLBACK]],
    ["fill differs", [SVM_FILL]],
    ["f32@x4", [SIN]],
    ["fill sigsegv", []],
  ];
  for (const [query, expected] of queries) {
    await page.getByLabel("Search").fill(query);
    await page.getByLabel("Search").press("Enter");
    assert.deepEqual(await listCaseNames(page), expected, query);
  }
});

testPage("a subcase has its message and its rerun command", async (page) => {
  const failure = findSection(page, `${SIN}@x1`).locator("pre");
  const [message, command] = await failure.allInnerTexts();
  assert.match(message, /^sin\(9\) is 4.5 ulp off\nclass: wrong-result\nrule: {2}SIN_ACCURACY/);
  assert.equal(command, `clvet --device 0.0 --exact ${SIN}@x1`);
  await openSection(findSection(page, SVM_FILL));
  const skip = findSection(page, `${SVM_FILL}@system`);
  await openSection(skip);
  assert.equal(await skip.locator("pre").first().textContent(), "needs system SVM");
});

testPage("a long list of subcases is paginated", async (page) => {
  const section = findSection(page, BUFFER_FILL);
  await openSection(section);
  assert.equal(await section.locator("details").count(), 30);
  await section.getByRole("button", { name: "Show more (2 left)" }).click();
  assert.equal(await section.locator("details").count(), 32);
  assert.equal(await section.getByRole("button").count(), 0);
});

testPage("the plot has a point for each exponent, on the correct side of the limit", async (page) => {
  const plot = findSection(page, `${SIN}@x1`).getByRole("img", { name: "error by input magnitude" });
  const titles = await plot.locator("circle title").allTextContents();
  assert.deepEqual(titles, ["2^-2: 0.5 ulp", "2^0: 1 ulp", "2^3: 4.5 ulp"]);
  const limit = await plot.locator(".limit").evaluate((line) => line.getBoundingClientRect().y);
  const points = await plot
    .locator("circle")
    .evaluateAll((circles) =>
      circles.map((circle) => ({ className: circle.classList.value, box: circle.getBoundingClientRect().toJSON() })),
    );
  assert.deepEqual(
    points.map(({ className, box }) => [className, box.y < limit]),
    [
      ["inside", false],
      ["inside", false],
      ["outside", true],
    ],
  );
  assert.ok(points[0].box.x < points[1].box.x && points[1].box.x < points[2].box.x);
});

testPage("markup from a driver stays text", async (page) => {
  const output = findSection(page, CALLBACK).locator("details", { hasText: "Driver output" });
  await openSection(output);
  assert.equal(await output.locator("pre").textContent(), `${MARKUP}\\u{1b}[31m\\u{202e}`);
  await openSection(page.locator("#runs details").first());
  const subcase = findSection(page, `${CALLBACK}@late`);
  const locators = [
    ...["pre", "p code", "svg text"].map((selector) => subcase.locator(selector)),
    ...["#areas small", "#untested code", "#runs summary"].map((selector) => page.locator(selector)),
  ];
  for (const locator of locators) {
    assert.ok((await locator.first().textContent())?.includes(MARKUP), `${locator} lacks the text`);
  }
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.locator("script").count(), 2);
  assert.equal(await page.evaluate(() => "injected" in window), false);
});
