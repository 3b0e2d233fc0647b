// The page in a real browser, on a copy of the sample corpus. `tests/browser/run` starts this.

const assert = require("node:assert/strict");
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const readline = require("node:readline");
const { after, before, test } = require("node:test");
const { chromium, firefox } = require("playwright-core");

const { CHROMIUM, ENGINE, FIREFOX, PRESSMARK_BIN } = process.env;
const isFirefox = ENGINE === "firefox";
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "pressmark-"));
const docs = path.join(scratch, "docs");
const asReader = ["--index", path.join(scratch, "index"), "--user", "omar"];
const file = (name) => path.join(docs, "larkfield", name);
let server, home, browser;

before(async () => {
  fs.cpSync(path.join(__dirname, "../../corpus"), docs, { recursive: true });
  // An outsider's history leaves out a version that stood for less than a day.
  const lastWeek = new Date(Date.now() - 7 * 24 * 3600 * 1000);
  for (const name of fs.readdirSync(file(""))) fs.utimesSync(file(name), lastWeek, lastWeek);
  server = spawn(PRESSMARK_BIN, ["browse", docs, ...asReader], { stdio: ["ignore", "pipe", "inherit"] });
  for await (home of readline.createInterface(server.stdout)) break;
  assert.ok(home, "browse prints its address");
  browser = await launch();
});

function launch() {
  if (!isFirefox) return chromium.launch({ executablePath: CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  // This channel drives an unpatched Firefox, over WebDriver BiDi. It has no permission for the clipboard.
  const firefoxUserPrefs = { "dom.events.testing.asyncClipboard": true };
  return firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX, firefoxUserPrefs });
}

after(async () => {
  await browser?.close();
  if (server.kill("SIGINT")) await once(server, "exit");
  fs.rmSync(scratch, { recursive: true });
});

/** A test with a window of its own, in which no script may fail and nothing may be blocked. */
function inBoth(name, options, body) {
  test(name, async (t) => {
    const permissions = isFirefox ? undefined : ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ permissions, ...options });
    t.after(() => context.close());
    const page = await context.newPage();
    page.setDefaultTimeout(30_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Content.Security/i.test(message.text()) && faults.push(message.text()));
    await page.goto(home);
    await body(page, t);
    assert.deepEqual(faults, []);
  });
}

const inChromium = isFirefox ? () => {} : inBoth;

const modelGets = (query) => JSON.parse(execFileSync(PRESSMARK_BIN, ["search", docs, query, "--json", ...asReader]));
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
const heading = (page, name) => page.getByRole("heading", { level: 1, name }).waitFor();

async function type(page, query) {
  await page.getByRole("searchbox").pressSequentially(query);
  await page.waitForURL((url) => url.searchParams.get("q") === query);
}

async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.getByRole("searchbox").selectText();
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("ControlOrMeta+V")]);
}

inChromium("typing shows what a model gets, and the keys open it", {}, async (page) => {
  const query = "refunded for a damagd parcel";
  const { matches, notice } = modelGets(`${query}*`);
  await type(page, query);
  assert.deepEqual(await page.locator(".matches > li > .snippet").allTextContents(), matches.map((found) => found.snippet));
  assert.equal(await page.locator(".notice").textContent(), notice);
  assert.ok((await page.locator("mark").allTextContents()).includes("refund"));

  for (const key of ["ArrowDown", "ArrowDown", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await heading(page, matches[0].title);
  await page.getByRole("button", { name: "Copy citation" }).press("Enter");
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await clipboard(page), matches[0].cite);

  await page.keyboard.press("/");
  assert.equal(await page.locator(":focus").getAttribute("type"), "search");
  await page.goBack();
  await page.locator(".snippet").first().waitFor();
  await page.goBack();
  await heading(page, "larkfield");
});

inBoth("links and the outline lead on, and a section can be cited", {}, async (page) => {
  await page.getByRole("link", { name: "Returns policy" }).click();
  await page.getByRole("navigation", { name: "Outline" }).getByText("What it costs").click();
  await page.locator("h2:target").getByRole("button").click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await clipboard(page), modelGets("collecting furniture costs").matches[0].cite);
  await page.getByRole("link", { name: "when an order arrives broken" }).click();
  await page.waitForURL(/damaged-or-wrong-items$/);
});

inBoth("a pasted citation opens its version, and history shows the change", {}, async (page) => {
  const { cite } = modelGets("collecting furniture costs").matches[0];
  const policy = file("returns-policy.md");
  fs.writeFileSync(policy, fs.readFileSync(policy, "utf8").replace("£25", "£40"));
  await paste(page, cite);
  assert.equal(await page.locator(":target").getAttribute("id"), "what-it-costs");
  const notice = await page.getByText("A newer version exists").boundingBox();
  assert.ok(notice.y > 0 && notice.y + notice.height < (await page.locator(":target").boundingBox()).y);
  assert.match(await page.locator("article").textContent(), /£25/);
  await page.getByRole("link", { name: "see what has changed" }).click();
  assert.equal(await page.locator("del").textContent(), "25");
  assert.equal(await page.locator("ins").textContent(), "40");
  assert.equal(await page.locator(".versions li").count(), 2);
  await page.goBack();
  await page.getByRole("link", { name: "Read version 2" }).click();
  assert.equal(await page.locator(":target").getAttribute("id"), "what-it-costs");
});

inBoth("a citation opens when it is pasted in a sentence, or typed and entered", {}, async (page) => {
  await paste(page, "See **policy://larkfield/gift-cards**!");
  await heading(page, "Gift cards");
  await page.getByRole("searchbox").pressSequentially("policy:");
  await heading(page, "Press Enter");
  await page.getByRole("searchbox").pressSequentially("//larkfield/warranty-policy");
  await page.keyboard.press("Enter");
  await page.waitForURL(/document\/larkfield\/warranty-policy$/);
});

inChromium("a cited section keeps its title and version in view", { viewport: { width: 1100, height: 400 } }, async (page) => {
  await page.goto(`${home}document/larkfield/returns-policy#what-it-costs`);
  const section = await page.getByRole("heading", { name: "What it costs", exact: true }).boundingBox();
  const { x, y, height } = await page.locator(".running").boundingBox();
  assert.ok(y + height <= section.y);
  const seen = await page.evaluate(([x, y]) => document.elementFromPoint(x, y).closest("p").textContent, [x + 5, y + height / 2]);
  assert.match(seen, /^Returns policyVersion \d/);
});

inChromium("the arrows go on from a match's button, and a diff is as wide as the source", {}, async (page) => {
  await type(page, "refund");
  for (const key of ["ArrowDown", "Tab", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await page.locator(".matches > li:nth-child(2) a:focus").count(), 1);
  fs.appendFileSync(file("delivery-policy.md"), "\nOne more line.\n");
  await page.goto(`${home}history/larkfield/delivery-policy`);
  const { width } = await page.locator(".diff").boundingBox();
  await page.getByRole("link", { name: "Source" }).click();
  assert.equal((await page.locator(".source").boundingBox()).width, width);
});

inBoth("a staff document is refused like one that does not exist", {}, async (page) => {
  const seen = [];
  for (const id of ["larkfield/refund-approval-procedure", "larkfield/absent", "bramble/returns-policy"]) {
    await paste(page, `policy://${id}`);
    await heading(page, "Not found");
    seen.push((await page.content()).replace(id, ""));
  }
  assert.equal(new Set(seen).size, 1);
  await page.getByRole("searchbox").selectText();
  await type(page, "refund approval procedure");
  assert.doesNotMatch(await page.locator("main").innerHTML(), /refund-approval/);
});

inChromium("hostile markup runs nothing and loads nothing", {}, async (page, t) => {
  const heard = [];
  const elsewhere = http.createServer(({ url, headers }, response) => {
    heard.push([url, headers.referer]);
    response.setHeader("content-type", "text/html").end("<link rel=icon href=data:,><h1>Elsewhere</h1>");
  });
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  t.after(() => elsewhere.close().closeAllConnections());
  const markup = fs.readFileSync(path.join(__dirname, "hostile.md"), "utf8");
  fs.writeFileSync(file("hostile.md"), markup.replaceAll("ELSEWHERE", `http://127.0.0.1:${elsewhere.address().port}`));
  const assertInert = async () => {
    assert.equal(await page.evaluate(() => window.ran), undefined);
    const active = "script, style, iframe, object, embed, svg, math, link, meta, base, input, .bar, [src], [style]";
    assert.equal(await page.locator("main").locator(active).count(), 0);
  };

  await type(page, "marmoset");
  assert.match(await page.locator(".snippet").textContent(), /<script>/);
  await assertInert();
  await page.goto(`${home}source/larkfield/hostile`);
  await assertInert();
  await page.getByRole("link", { name: "Document", exact: true }).click();
  for (const trap of ["First trap", "second trap", "third trap", "still readable"]) await page.getByText(trap).click();
  await assertInert();
  await page.getByRole("link", { name: "another site" }).click();
  await heading(page, "Elsewhere");
  assert.deepEqual(heard, [["/visited", undefined]]);
});

inBoth("a whole answer is pasted, however long and wherever it was wrapped", {}, async (page) => {
  const filler = "返品について。".repeat(2000);
  const repeated = `${filler.slice(0, 300)}\n[Warranty](policy://larkfield/warranty-policy)`.repeat(40);
  await paste(page, `${filler} \`policy://larkfield/gift-\n  cards\` (version 1) ${repeated}`);
  await heading(page, "2 citations");
  await page.getByRole("link", { name: "Gift cards" }).click();
  await page.waitForURL(/gift-cards\/versions\/1$/);
});

inBoth("a copied citation is pasted back, and opens its section", {}, async (page) => {
  await page.goto(`${home}search?q=collecting+furniture+costs`);
  await page.getByRole("button", { name: "Copy citation" }).first().click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.press("ControlOrMeta+V");
  await page.locator("#what-it-costs:target").waitFor();
  assert.equal(await page.locator(".masthead code").textContent(), await clipboard(page));
});

inBoth("a version that is named far from its citation is offered, and the keys reach it", {}, async (page) => {
  const policy = file("warranty-policy.md");
  fs.appendFileSync(policy, "\nA later thought.\n");
  const filler = "So it says. ".repeat(200);
  await paste(page, `See policy://larkfield/warranty-policy. ${filler}\nThat was in version 1. ${filler}`);
  await heading(page, "Which version is meant?");
  await page.locator("input:focus").waitFor();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.getByText("A newer version exists").waitFor();
  assert.doesNotMatch(await page.locator("article").textContent(), /A later thought/);
});

inBoth("a long text keeps the page's own address, and the numbers near it", {}, async (page) => {
  fs.appendFileSync(file("warranty-policy.md"), "\nOne more thought.\n");
  const filler = "返品について。".repeat(400);
  await paste(page, `${filler} ${home}document/larkfield/warranty-policy（第1版）${filler}`);
  await heading(page, "Which version is meant?");
  await page.getByRole("link", { name: "version 1", exact: true }).waitFor();
});

inChromium("lists, notes and tables go on in the next page of a huge document", {}, async (page, t) => {
  const many = (line) => Array.from({ length: 600 }, (_, n) => line(n + 1, "word ".repeat(200))).join("\n");
  const clauses = many((n, words) => `1. Clause ${n}[^${n}] ${words}`);
  const rows = many((n, words) => `<tr><td>Row ${n}</td><td>${words}</td></tr>`);
  const table = `<table>\n<thead><tr><th>Name</th><th>Text</th></tr></thead>\n${rows}\n</table>`;
  fs.writeFileSync(file("code.md"), `# Code\n\n${many((n) => `[^${n}]: Note ${n}.`)}\n\n${clauses}\n\n${table}\n`);
  t.after(() => fs.rmSync(file("code.md")));
  await page.goto(`${home}document/larkfield/code?page=2`);
  const start = await page.locator("article ol").getAttribute("start");
  assert.ok(start > 1);
  assert.match(await page.locator("article li").first().textContent(), new RegExp(`^Clause ${start}${start} word`));
  await page.locator("article li a").first().click();
  assert.equal(await page.locator(".footnote:target p").textContent(), `Note ${start}.`);
  await page.goto(`${home}document/larkfield/code?page=3`);
  assert.deepEqual(await page.locator("article tr").first().locator("th").allTextContents(), ["Name", "Text"]);
  assert.equal(await page.locator("article tr:last-child td").first().textContent(), "Row 600");
});

const longText = (middle) => `# Almanac\n\n${["Rain fell.\n\n".repeat(150), "Snow fell.\n\n".repeat(150)].join(middle)}`;

inChromium("a match opens at its passage, however far below its heading", {}, async (page) => {
  fs.writeFileSync(file("almanac.md"), longText("The *quinces* ripen in October.\n\n"));
  await type(page, "quinc");
  await page.getByRole("link", { name: "Almanac" }).click();
  const mark = page.locator(".passage mark");
  assert.equal(await mark.textContent(), "quinces");
  await page.waitForFunction(() => scrollY > 1000);
  const { y } = await mark.boundingBox();
  assert.ok(y > 110 && y < page.viewportSize().height, `${y}`);
});

for (const width of [1200, 400]) {
  inChromium(`searching keeps the place in the text, ${width} pixels wide`, { viewport: { width, height: 700 } }, async (page) => {
    fs.writeFileSync(file("almanac.md"), longText(""));
    await page.goto(`${home}document/larkfield/almanac`);
    await page.evaluate(() => scrollTo(0, 3000));
    for (const leave of [() => page.keyboard.press("Escape"), () => page.goBack()]) {
      await page.keyboard.press("/");
      assert.equal(await page.evaluate(() => scrollY), 3000);
      await page.keyboard.type("refund");
      await page.waitForURL(/q=refund/);
      await leave();
      await heading(page, "Almanac");
      await page.waitForFunction(() => scrollY === 3000);
    }
  });
}

inChromium("Escape returns to the place below an anchor, also after Enter and a look at a match", {}, async (page) => {
  fs.writeFileSync(file("almanac.md"), longText("## Winter\n\n"));
  await page.goto(`${home}document/larkfield/almanac#winter`);
  await page.waitForFunction(() => scrollY > 3000);
  const place = await page.evaluate(() => (scrollBy(0, 2000), scrollY));
  for (const looks of [false, true]) {
    await page.keyboard.press("/");
    await type(page, "refund");
    await page.keyboard.press("Enter");
    await page.waitForURL(/q=refund$/);
    if (looks) {
      await page.locator(".matches h2 a").first().click();
      await page.waitForURL(/#_passage$/);
      await page.goBack();
      await page.locator("input:focus").waitFor();
    }
    await page.keyboard.press("Escape");
    await heading(page, "Almanac");
    await page.waitForFunction((place) => scrollY === place && history.scrollRestoration === "auto", place);
  }
});

inChromium("a text that no address could hold is refused with a reason", {}, async (page) => {
  await page.getByRole("searchbox").fill("word ".repeat(20_000));
  await page.getByRole("main").getByText("over 2000 characters").waitFor();
});

inChromium("Down waits for a slow search, and Space scrolls the contents", { viewport: { width: 1100, height: 400 } }, async (page) => {
  await page.keyboard.press("Space");
  await page.waitForFunction(() => scrollY > 0);
  let resolve;
  const isPressed = new Promise((own) => (resolve = own));
  await page.route(/typing/, (route) => isPressed.then(() => route.continue()));
  await page.getByRole("searchbox").fill("refund");
  await page.keyboard.press("ArrowDown");
  resolve();
  await page.locator(".matches > li:first-child h2 a:focus").waitFor();
});

inChromium("Arabic runs from right to left after a Latin word", {}, async (page) => {
  const text = "يمكن إرجاع الجهاز خلال ثلاثين يوما من تاريخ الشراء، بشرط أن يكون في علبته.";
  fs.writeFileSync(file("tablet.md"), `# iPad\n\niPad ${text}\n\nOnly English here.\n`);
  const writing = (element) => `${getComputedStyle(element).direction} ${element.closest("[lang]").lang}`;
  await type(page, "الجهاز");
  assert.equal(await page.locator(".snippet").first().evaluate(writing), "rtl ar");
  await page.getByRole("link", { name: "iPad" }).click();
  assert.equal(await page.locator("article p").first().evaluate(writing), "rtl ar");
  assert.match(await page.locator("article p").last().evaluate(writing), /^ltr/);
});

inBoth("a picture shows, and an SVG runs no script even by itself", {}, async (page) => {
  const script = "<script>document.documentElement.id = 'ran'</script>";
  fs.writeFileSync(file("plan.svg"), `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">${script}</svg>`);
  fs.writeFileSync(file("plan.md"), "# Plan\n\n![The beds](plan.svg)\n");
  await page.goto(`${home}document/larkfield/plan`);
  await page.waitForFunction(() => document.querySelector("img[alt='The beds']").naturalWidth === 40);
  const alone = await page.context().newPage();
  await alone.goto(await page.getByAltText("The beds").evaluate((image) => image.src));
  assert.equal(await alone.evaluate(() => document.documentElement.outerHTML.includes('id="ran"')), false);
});

inChromium("the page works without scripts", { javaScriptEnabled: false }, async (page) => {
  await page.getByRole("searchbox").fill("gift card");
  await page.keyboard.press("Enter");
  await page.locator(".matches a").first().click();
  await heading(page, "Gift cards");
  assert.match(await page.locator(".citation").innerText(), /^policy:\/\/larkfield\/gift-cards\/versions\/1-\S+$/);
});

inChromium("every view fits a narrow, dark window", { viewport: { width: 340, height: 700 }, colorScheme: "dark" }, async (page) => {
  fs.writeFileSync(file("wide.md"), `# سياسة الإرجاع\n\n${"| عمود ".repeat(20)}|\n${"|---".repeat(20)}|\n\n    ${"x".repeat(200)}\n`);
  for (const view of ["", "search?q=refund", "problems", "history/larkfield/returns-policy", "source/larkfield/wide", "document/larkfield/wide"]) {
    await page.goto(home + view);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), view);
  }
  const style = (selector) => page.locator(selector).evaluate((element) => ({ ...getComputedStyle(element) }));
  assert.equal((await style("article")).direction, "rtl");
  assert.ok((await style("body")).backgroundColor.match(/\d+/g).every((channel) => channel < 50));
});
