// @ts-check
// Going between a field and its passage, and on to what needs a look. Links work without this.
"use strict";
const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const all = (/** @type {string} */ selector, /** @type {ParentNode} */ within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
const fields = byId("fields");
const alerts = () => all(".alert", fields).filter((row) => !row.closest(".removed"));
/** The row that the buttons act on. @type {HTMLElement | null} */
let current = null;

/** Makes `row` the current one, and highlights the passage of `link`: by default its own, or its item's.
 * @param {HTMLElement} row @param {Element | null} [link] */
function select(row, link) {
  all(".current").forEach((element) => element.classList.remove("current"));
  const hasMoved = current !== row;
  current = row;
  row.classList.add("current");
  const card = row.closest(".card");
  link ??= row.querySelector("a") ?? card?.querySelector(":scope > h2 a") ?? card?.querySelector(":scope > .row a");
  const start = link ? byId("q" + link.id.slice(1)) : null;
  for (let /** @type {Element | null} */ next = start; start && next; next = next.nextElementSibling) {
    if (next !== start && Number(next.getAttribute("data-at")) >= Number(start.dataset.end)) break;
    if (next.matches("a")) next.classList.add("current");
  }
  if (hasMoved) dispatchEvent(new Event("moved"));
  return start;
}

/** @param {HTMLElement} row */
function goTo(row) {
  select(row)?.scrollIntoView({ block: "center" });
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

/** Goes on from the current row, or from what is in view if the reader has scrolled away from that.
 * @param {1 | -1} step */
function goToAlert(step) {
  const rows = step > 0 ? alerts() : alerts().reverse();
  const view = fields.getBoundingClientRect();
  const here = current?.getBoundingClientRect();
  const from = here && here.bottom > view.top && here.top < view.bottom ? current : null;
  const side = step > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isAhead = (/** @type {HTMLElement} */ row) => {
    if (from) return from.compareDocumentPosition(row) & side;
    const { top, bottom } = row.getBoundingClientRect();
    return step > 0 ? bottom > view.top : top < view.bottom;
  };
  const row = rows.find(isAhead) ?? rows[0];
  if (row) goTo(row);
}

/** The row that a link in the fields belongs to. That in an item's heading belongs to the first. */
const rowOf = (/** @type {Element} */ element) =>
  /** @type {HTMLElement | null} */ (element.closest(".row") ?? element.closest(".card")?.querySelector(".row") ?? null);

addEventListener("click", (event) => {
  if (!(event.target instanceof Element) || !event.target.closest("main")) return;
  const link = event.target.closest("a");
  if (!link) {
    const row = rowOf(event.target);
    // Whoever drags over a row wants its text.
    if (row && getSelection()?.isCollapsed && !event.target.matches("button")) select(row)?.scrollIntoView({ block: "center" });
    return;
  }
  event.preventDefault();
  const field = byId("f" + link.hash.slice(2));
  const row = rowOf(field);
  const start = row && select(row, field);
  if (!start) return;
  const [from, to] = link === field ? [field, start] : [start, field];
  from.scrollIntoView({ block: "nearest" });
  to.focus({ preventScroll: true });
  to.scrollIntoView({ block: "center" });
});

fields.addEventListener("focusin", ({ target }) => {
  const row = target instanceof Element ? rowOf(target) : null;
  if (row && row !== current) select(row)?.scrollIntoView({ block: "nearest" });
});

addEventListener("keydown", (event) => {
  const button = { n: "next", p: "previous", a: "accept", c: "correct" }[event.key];
  const isTyping = event.target instanceof Element && event.target.closest("form");
  if (!button || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  byId(button).click();
});

byId("next").onclick = () => goToAlert(1);
byId("previous").onclick = () => goToAlert(-1);
for (const date of all("#date")) {
  const when = new Date(1000 * Number(date.dataset.seconds));
  date.textContent = when.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
