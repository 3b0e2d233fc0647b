// Follows a citation's url in Chromium, as two people whom no `members` table names.
// Usage: node sign-in.js CHROMIUM URL WORDS, where WORDS stand in the cited section of an HR document.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

const [executablePath, url, words] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

async function follow(name) {
  const context = await browser.newContext();
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  // The provider's own screens ask for a web font.
  await page.route((address) => address.hostname !== "127.0.0.1", (route) => route.abort());
  await page.setContent(`<a href="${url}">source</a>`);
  await page.click("a");
  await page.fill("[name=login]", name);
  await page.fill("[name=password]", "any");
  await page.getByRole("button", { name: "Sign-in" }).click();
  await page.getByRole("button", { name: "Continue" }).click();
  await page.waitForURL(url);
  return page;
}

try {
  const reader = await follow("ada+Everyone+HR");
  const isOnScreen = (element) => {
    const { top } = element.getBoundingClientRect();
    return top >= 0 && top < innerHeight;
  };
  await reader.waitForFunction(isOnScreen, await reader.getByText(words).first().elementHandle());
  assert(!(await reader.evaluate(() => document.cookie)).includes("pressmark"));
  await reader.getByRole("button", { name: "Sign out" }).click();
  await reader.getByRole("heading", { name: "Signed out" }).waitFor();
  assert.equal((await reader.request.get(url)).status(), 401);
  // The provider still knows this browser, and must ask all the same.
  await reader.goto(url, { waitUntil: "commit" });
  await reader.locator("[name=password]").waitFor();

  const stranger = await follow("bo+Everyone+Finance");
  await stranger.getByRole("heading", { name: "Not found" }).waitFor();
  const refusal = async (address) => (await stranger.request.get(address)).text();
  assert.equal(await refusal(url), await refusal(new URL("/page/document/company/none", url).href));
} finally {
  await browser.close();
}
