// Tries the page in Chromium. TestInChromium in internal/page draws the pages, and runs this.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { chromium } from "playwright-core";

const { PAGES, CHROMIUM, SCREENSHOTS } = process.env;
const browser = await chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

const desktop = { width: 1200, height: 800 };
const phone = { width: 390, height: 844 };

/** @typedef {import("playwright-core").Page} Page */

/**
 * A test of one page, which also fails on a script error, a dialog, or a request for anything else.
 * @param {string} title
 * @param {string} address
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: Page) => Promise<void>} steps
 */
function onPage(title, address, options, steps) {
  void test(title, async () => {
    const page = await browser.newPage({ viewport: desktop, ...options });
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
    await page.goto(`file://${PAGES}/${address}`);
    await steps(page);
    assert.deepEqual(faults, []);
    await page.close();
  });
}

/**
 * Waits until the heading, the list and the address all have a prompt.
 * @param {Page} page
 * @param {number} number
 */
async function isAt(page, number, hash = `#${number}`) {
  await page.locator("h2", { hasText: `prompt ${number},` }).waitFor();
  assert.deepEqual(await page.locator("[aria-current=true] .number").allTextContents(), [String(number)]);
  assert.equal(await page.evaluate(() => location.hash), hash);
}

onPage("a picked prompt is in the address, and survives reload and Back", "tour.html", {}, async (page) => {
  await page.getByRole("link", { name: "use it in every route" }).click();
  await isAt(page, 2);
  await page.getByRole("link", { name: "add a test" }).click();
  await page.reload();
  await isAt(page, 4);
  await page.goBack();
  await isAt(page, 2);
  await page.goBack();
  await isAt(page, 1, "");
  await page.goForward();
  await isAt(page, 2);
});

onPage("an address with a prompt that the page lacks says so", "tour.html#77", {}, async (page) => {
  await isAt(page, 1, "#77");
  assert.match(await page.locator("main").innerText(), /^Prompt 77 is not on this page/);
});

onPage("arrow keys move between prompts, but not while typing", "tour.html#3", {}, async (page) => {
  for (const [key, number] of /** @type {const} */ ([["Down", 4], ["Down", 4], ["Up", 3], ["Left", 2], ["Right", 3]])) {
    await page.keyboard.press(`Arrow${key}`);
    await isAt(page, number);
  }
  await page.getByRole("searchbox").press("ArrowLeft");
  await isAt(page, 3);
  await page.goBack();
  await isAt(page, 2);
});

onPage("the filter narrows the files and the counts, and stays", "large.html", {}, async (page) => {
  await page.getByRole("searchbox").fill("SRC edited39");
  assert.deepEqual(await page.locator(".path").allTextContents(), ["src/Edited39.go"]);
  assert.deepEqual((await page.locator(".counts").allTextContents()).slice(-2), ["undoes 1", ""]);
  await page.getByRole("link").last().click();
  await isAt(page, 40);
  assert.match(await page.locator("main").innerText(), /No file here matches the filter/);
  await page.getByRole("searchbox").clear();
  assert.equal(await page.locator(".path").count(), 5);
});

onPage("a long list opens to its end", "large.html", {}, async (page) => {
  assert.equal(await page.locator(".path").count(), 60);
  await page.getByRole("button", { name: "Show more (90 left)" }).click();
  await page.getByRole("button", { name: "Show more (50 left)" }).click();
  assert.equal(new Set(await page.locator(".path").allTextContents()).size, 200);
  assert.equal(await page.getByRole("button", { name: "Show more" }).count(), 0);
  await page.getByRole("link", { name: "step 2 " }).first().click();
  await isAt(page, 2);
  assert.equal(await page.evaluate(() => scrollY), 0, "the next answer is in view");
});

onPage("the next step is a command to copy", "tour.html#2", { permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
  await page.getByRole("button", { name: "Copy" }).first().click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "prewind restore 2 --session 5e551017");
});

onPage("a file whose work the rewind destroys is red, and never green", "tour.html#2", {}, async (page) => {
  assert.deepEqual(await page.locator("section.bad").first().locator(".path").allTextContents(), ["src/limiter.js"]);
  assert.deepEqual(await page.locator("section.good .path").allTextContents(), ["src/routes.js"]);
});

onPage("at 390 px all fits, and a long path loses its start", "large.html#40", { viewport: phone, hasTouch: true }, async (page) => {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), phone.width);
  assert.ok(Number((await page.locator("li p").first().boundingBox())?.width) > 300);
  const path = page.locator(".path", { hasText: "end40.go" });
  const overflow = () => path.evaluate((box) => {
    const [outer, inner] = [box, box.children[0]].map((element) => element?.getBoundingClientRect());
    return { start: Number(inner?.left) < Number(outer?.left) - 1, end: Number(inner?.right) > Number(outer?.right) + 1 };
  });
  assert.deepEqual(await overflow(), { start: true, end: false });
  await path.tap();
  assert.deepEqual(await overflow(), { start: false, end: false });
  await page.getByRole("link", { name: "step 38" }).tap(); // which fails if anything covers it
  await isAt(page, 38);
});

onPage("markup in prompts, paths and diffs stays text", "hostile.html", { viewport: phone }, async (page) => {
  for (const summary of await page.locator("summary").all()) await summary.click();
  await page.locator("ins", { hasText: "+SECRET-tool </script><img src=x onerror=alert(3)>\\x1b[2J" }).waitFor();
  await page.locator("del", { hasText: "-SECRET-before" }).waitFor();
  assert.match(await page.locator("h2").innerText(), /“<\/script><img src=x onerror=alert\(1\)> \{\{script\}\}”/);
  assert.ok((await page.locator(".path").allTextContents()).includes("<img src=x onerror=alert(2)>\\u202e.txt"));
  assert.match(await page.locator("#notes").innerText(), /if old had other files that git did not track/);
  assert.match(await page.locator("header").innerText(), /holds file contents/);
  assert.equal(await page.locator("img").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), phone.width);
});

for (const colorScheme of SCREENSHOTS ? /** @type {const} */ (["light", "dark"]) : []) {
  for (const viewport of [desktop, phone]) {
    const name = `tour-${viewport.width}-${colorScheme}.png`;
    onPage(name, "tour.html#2", { viewport, colorScheme }, async (page) => {
      await page.locator("h1").click(); // takes the focus ring away
      await page.screenshot({ path: `${SCREENSHOTS}/${name}`, fullPage: true });
    });
  }
}
