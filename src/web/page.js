// What the page adds where scripts run: search as you type, keys, and copying. Every view works
// without it.

const form = document.querySelector("form[role=search]");
const field = form.elements.q;
const main = document.querySelector("main");
const announcer = document.querySelector(".announcer");
const isNarrow = () => matchMedia("(width < 56rem)").matches;
const documents = new URL("document/", form.action).pathname;
const hasCitation = () => field.value.includes("policy:/") || field.value.includes(documents);
const here = () => location.pathname + location.search;

/** In pixels from the top: just below where a cited heading comes to rest. */
const READING_LINE = 190;
/** A longer text is cut down to what stands around its citations and versions, to fit in an address. */
const MAX_QUERY = 2000;

/** The address whose content is in `main`. */
let shown = here();
/** The search that is under way: what aborts it, and whether Down was pressed meanwhile. */
let pending;
/** The view that typing has replaced, to which Back and Escape return. */
let covered;

async function search({ isPasted, isEntered }) {
  cancelSearch();
  const own = (pending = { controller: new AbortController() });
  const { signal } = own.controller;
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}${isEntered ? "" : "&typing=true"}`;
  const page = await fetch(address, { signal })
    .then((response) => response.text())
    .then((html) => new DOMParser().parseFromString(html, "text/html"), () => null);
  if (signal.aborted) return;
  pending = undefined;
  if (!page) return showUnreachable();
  // A member who has been signed out gets a page without the field.
  if (!page.querySelector(".bar input[name=q]")) return form.submit();
  const isCitation = page.querySelector("[data-citation]");
  if (isPasted && isCitation) return form.submit();
  // A citation's own address would redirect, and so trap the Back button.
  moveTo(isCitation ? form.action : address);
  const hadFocus = main.contains(document.activeElement);
  main.replaceChildren(...page.querySelector("main").childNodes);
  document.title = page.title;
  announcer.textContent = main.querySelector("[data-announce]")?.textContent ?? "";
  scrollTo(0, 0);
  showButtons();
  if (own.goesDown || hadFocus) (main.querySelector("[data-stop]") ?? field).focus();
}

function cancelSearch() {
  pending?.controller.abort();
  pending = undefined;
}

/** All searches in a row share one entry of the history. */
function moveTo(address) {
  if (location.pathname === new URL(form.action).pathname && !main.querySelector(".cited")) {
    history.replaceState(history.state, "", address);
  } else {
    covered = { address: shown, nodes: [...main.childNodes], title: document.title, scrollY };
    history.replaceState({ scrollY }, "");
    history.scrollRestoration = "manual";
    history.pushState({ isCovering: true }, "", address);
    history.scrollRestoration = "auto";
  }
  shown = here();
}

function followHistory() {
  if (here() === shown) return;
  if (history.state?.scrollY) history.scrollRestoration = "manual";
  if (here() !== covered?.address) return location.reload();
  cancelSearch();
  main.replaceChildren(...covered.nodes);
  document.title = covered.title;
  shown = covered.address;
  covered = undefined;
  leaveField();
  restorePosition();
}

/** A browser would restore the position of the search, or go to the address's anchor. */
function restorePosition() {
  if (history.scrollRestoration === "auto") return;
  scrollTo(0, history.state?.scrollY ?? 0);
  const handBack = () => setTimeout(() => (history.scrollRestoration = "auto"));
  if (document.readyState === "complete") handBack();
  else addEventListener("load", handBack);
}

function leaveField() {
  form.reset();
  main.focus({ preventScroll: true });
}

function goBackToReading(event) {
  const isCovering = history.state?.isCovering;
  if (event.target !== field && !isCovering) return;
  event.preventDefault();
  cancelSearch();
  if (isCovering) history.back();
  else if (main.querySelector(".matches")) main.focus({ preventScroll: true });
  else leaveField();
}

function shortenQuery() {
  if (field.value.length <= MAX_QUERY) return;
  if (!hasCitation()) {
    // One too many, so that the answer says so.
    field.value = [...field.value].slice(0, MAX_QUERY + 1).join("");
    return;
  }
  const version = `(?<![a-z])(?:${field.dataset.versionWords})[^\\p{L}\\p{N}]*\\d`;
  const pieces = field.value.split(new RegExp(`(?=policy:/|/document/|${version})`, "iu"));
  // In an address, a letter of another script takes up to nine bytes. The server reads the numbers
  // within 30 characters of a citation.
  const shorten = (piece) => {
    const [start] = piece.match(/^.{0,20}[\p{ASCII}\P{L}]{0,210}.{0,30}/su);
    const rest = [...piece.slice(start.length)];
    const [end] = rest.slice(-230).join("").match(/.{0,30}(?:https?:\/\/\S*)?$/su);
    return rest.length > end.length + 5 ? `${start} … ${end}` : piece;
  };
  field.value = pieces.map(shorten).join("");
}

function showUnreachable() {
  const notice = document.createElement("p");
  notice.className = "column notice";
  notice.textContent = "Pressmark does not answer. Run pressmark browse again, and open its new address.";
  announcer.textContent = notice.textContent;
  main.replaceChildren(notice);
}

function showButtons() {
  for (const button of main.querySelectorAll("[data-copy]")) button.hidden = false;
}

function addSectionButtons(article) {
  for (const heading of article.querySelectorAll(":is(h1, h2, h3, h4, h5, h6)[id]")) {
    const button = document.createElement("button");
    button.textContent = "Cite";
    button.title = "Copy this section's citation";
    button.dataset.copy = `${article.dataset.cite}/sections/${heading.id}`;
    // Or the button would be read out as part of the heading.
    heading.ariaLabel = heading.textContent;
    heading.append(button);
  }
}

async function copy(button) {
  const label = (button.dataset.label ??= button.textContent);
  const outcome = await navigator.clipboard.writeText(button.dataset.copy).then(
    () => "Copied",
    () => "Not allowed to copy",
  );
  button.textContent = announcer.textContent = outcome;
  setTimeout(() => (button.textContent = label), 1500);
}

/** Marks the outline's entry for the section that is being read. */
function followReading() {
  const entries = [...main.querySelectorAll(".outline a[href^='#']")];
  const topOf = (id) => document.getElementById(id)?.getBoundingClientRect().top;
  // A match's passage comes to rest further down.
  const line = topOf("_passage") < innerHeight / 2 ? Math.max(READING_LINE, topOf("_passage") + 1) : READING_LINE;
  const hasBegun = (entry) => topOf(entry.hash.slice(1)) < line;
  const current = entries.findLast(hasBegun);
  if (current?.ariaCurrent) return;
  for (const entry of entries) entry.ariaCurrent = entry === current ? "location" : null;
  const aside = current?.closest("aside");
  if (aside && !isNarrow()) aside.scrollTop = current.offsetTop - aside.clientHeight / 2;
}

/** Moves the focus through the search field and the list below it. */
function step(event, by) {
  if (pending && by > 0 && event.target === field) {
    event.preventDefault();
    pending.goesDown = true;
    return;
  }
  const stops = [field, ...main.querySelectorAll("[data-stop]")];
  const focused = document.activeElement;
  const stop = stops.includes(focused) ? focused : focused.closest("main li")?.querySelector("[data-stop]");
  const place = stops.indexOf(stop);
  if (place < 0 || !stops[place + by]) return;
  event.preventDefault();
  stops[place + by].focus();
}

field.addEventListener("input", (event) => {
  shortenQuery();
  search({ isPasted: event.inputType === "insertFromPaste" });
});
form.addEventListener("submit", (event) => {
  if (hasCitation()) return cancelSearch();
  event.preventDefault();
  search({ isEntered: true });
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "ArrowDown") step(event, 1);
  if (event.key === "ArrowUp") step(event, -1);
  if (event.key === "Escape") goBackToReading(event);
  // No query starts with a blank, so whoever presses it wants to read on.
  if (event.key === " " && event.target === field && !field.value) main.focus({ preventScroll: true });
  if (event.key === "/" && event.target !== field) {
    event.preventDefault();
    field.focus({ preventScroll: true });
    field.select();
  }
});

main.addEventListener("click", ({ target }) => {
  if (target.matches("[data-copy]")) copy(target);
});

addEventListener("popstate", followHistory);
addEventListener("scroll", followReading, { passive: true });

showButtons();
followReading();
main.querySelectorAll("article").forEach(addSectionButtons);
// In a narrow window these stand above the text.
if (isNarrow()) {
  for (const details of main.querySelectorAll("aside details")) details.open = false;
}
restorePosition();
setTimeout(() => main.querySelector("[data-pending]") && !field.value && location.reload(), 500);
if (main.querySelector(".rows, .matches")) {
  field.focus({ preventScroll: true });
  field.setSelectionRange(field.value.length, field.value.length);
}
