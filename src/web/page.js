// What the page adds where scripts run: search as you type, keys, and copying. Every view works
// without it.

const form = document.querySelector("form[role=search]");
const field = form.elements.q;
const main = document.querySelector("main");
const announcer = document.querySelector(".announcer");
const isNarrow = () => matchMedia("(width < 56rem)").matches;
const here = () => location.pathname + location.search;

/** In pixels from the top: just below where a cited heading comes to rest. */
const READING_LINE = 190;
/** A longer text is cut down to what stands around its citations, to fit in an address. */
const MAX_QUERY = 2000;

/** The address whose content is in `main`. */
let shown = here();
/** The search that is under way: what aborts it, and whether Down was pressed meanwhile. */
let pending;
/** The view that typing has replaced, to which Back and Escape return. */
let covered;

async function search(isPasted) {
  cancelSearch();
  const own = (pending = { controller: new AbortController() });
  const { signal } = own.controller;
  const address = `${form.action}?${new URLSearchParams(new FormData(form))}&typing=true`;
  const page = await fetch(address, { signal })
    .then((response) => response.text())
    .then((html) => new DOMParser().parseFromString(html, "text/html"), () => null);
  if (signal.aborted) return;
  pending = undefined;
  if (!page) return showUnreachable();
  // A member who has been signed out gets a page without the field.
  if (!page.querySelector(".bar input[name=q]")) return form.requestSubmit();
  const isCitation = page.querySelector("[data-citation]");
  if (isPasted && isCitation) return form.requestSubmit();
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
    history.replaceState(null, "", address);
  } else {
    covered = { address: shown, nodes: [...main.childNodes], title: document.title, scrollY };
    history.replaceState({ scrollY }, "");
    history.pushState(null, "", address);
  }
  shown = here();
}

function followHistory() {
  if (here() === shown) return;
  if (here() !== covered?.address) return location.reload();
  cancelSearch();
  main.replaceChildren(...covered.nodes);
  document.title = covered.title;
  shown = covered.address;
  covered = undefined;
  leaveField();
  restorePosition();
}

function restorePosition() {
  if (!history.state) return;
  scrollTo(0, history.state.scrollY);
  history.replaceState(null, "");
}

function leaveField() {
  form.reset();
  main.focus({ preventScroll: true });
}

function goBackToReading(event) {
  if (event.target !== field && !covered) return;
  event.preventDefault();
  cancelSearch();
  if (covered) history.back();
  else if (main.querySelector(".matches")) main.focus({ preventScroll: true });
  else leaveField();
}

function shortenToCitations() {
  const pieces = field.value.split("policy:/");
  if (field.value.length <= MAX_QUERY || pieces.length === 1) return;
  const shorten = (piece) => piece.replace(/^(.{220}).{3,}(.{30})$/su, "$1 … $2");
  field.value = pieces.map(shorten).join("policy:/");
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
  const place = stops.indexOf(focused.closest("main li")?.querySelector("[data-stop]") ?? focused);
  if (place < 0 || !stops[place + by]) return;
  event.preventDefault();
  stops[place + by].focus();
}

field.addEventListener("input", (event) => {
  shortenToCitations();
  search(event.inputType === "insertFromPaste");
});
form.addEventListener("submit", cancelSearch);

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
if (main.querySelector(".rows, .matches")) {
  field.focus({ preventScroll: true });
  field.setSelectionRange(field.value.length, field.value.length);
}
