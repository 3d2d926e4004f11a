// @ts-check
// Every link works without this. It shows both ends of the last one taken, and adds two keys.
"use strict";
const alerts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".alert")]);
let alertAt = -1;

/** @param {string} id The id of either end of a link. */
function show(id) {
  const [field, start] = ["f", "q"].map((side) => document.getElementById(side + id.slice(1)));
  if (!field || !start) return;
  document.querySelectorAll(".current").forEach((element) => element.classList.remove("current"));
  field.closest(".row")?.classList.add("current");
  start.classList.add("current");
  for (let next = start.nextElementSibling; next; next = next.nextElementSibling) {
    if (Number(next.getAttribute("data-at")) >= Number(start.dataset.end)) break;
    next.classList.add("current");
  }
  const [from, to] = id.startsWith("q") ? [field, start] : [start, field];
  from.scrollIntoView({ block: "nearest" });
  to.focus({ preventScroll: true });
  to.scrollIntoView({ block: "center" });
}

addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const link = event.target.closest("a") ?? event.target.closest(".row")?.querySelector("a");
  // Whoever drags over a row wants its text.
  if (!link || (event.target !== link && !getSelection()?.isCollapsed)) return;
  event.preventDefault();
  show(link.hash.slice(1));
});

addEventListener("keydown", (event) => {
  const step = { n: 1, p: -1 }[event.key];
  if (!step || !alerts.length || event.ctrlKey || event.metaKey || event.altKey) return;
  alertAt = (Math.max(alertAt + step, -1) + alerts.length) % alerts.length;
  const link = alerts[alertAt].querySelector("a");
  if (link) show(link.hash.slice(1));
  (link ?? alerts[alertAt]).focus();
});
