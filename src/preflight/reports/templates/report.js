"use strict";

const MORE_AT_ONCE = 100;
const pagerOf = new Map();
const number = (count) => count.toLocaleString("en");

/** Shows the first few of a list's matching items, and a button for more. */
class Pager {
  constructor(list) {
    pagerOf.set(list, this);
    this.list = list;
    this.items = [...list.children];
    this.matching = this.items;
    this.limit = this.step = Number(list.dataset.step);
    // Hidden items would otherwise give up their numbers.
    if (list.start) this.items.forEach((item, index) => (item.value = list.start + index));
  }

  filter(matches) {
    this.matching = this.items.filter(matches);
    this.limit = this.step;
    this.show();
  }

  /** Shows the list at least as far as this item. */
  reach(item) {
    this.limit = Math.max(this.limit, this.matching.indexOf(item) + 1);
    this.show();
  }

  show() {
    const shown = new Set(this.matching.slice(0, this.limit));
    for (const item of this.items) {
      if (item.hidden === shown.has(item)) item.hidden = !item.hidden;
    }
    shown.forEach(wake);
    const left = this.matching.length - shown.size;
    if (!left && !this.footer) return;
    this.footer ??= this.addFooter();
    this.footer.hidden = !left;
    this.footer.firstChild.textContent = `Show ${number(Math.min(left, MORE_AT_ONCE))} more`;
    this.footer.lastChild.textContent = ` Showing ${number(shown.size)} of ${number(this.matching.length)}.`;
  }

  addFooter() {
    const footer = Object.assign(document.createElement("p"), { className: "more quiet" });
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.addEventListener("click", () => {
      const next = this.matching[this.limit];
      this.limit += MORE_AT_ONCE;
      this.show();
      next.tabIndex = -1;
      next.focus();
    });
    footer.append(button, "");
    this.list.after(footer);
    return footer;
  }
}

function startPagers(root) {
  const pagers = [...root.querySelectorAll("[data-step]")].map((list) => new Pager(list));
  pagers.forEach((pager) => pager.show());
  return pagers;
}

/** Puts an item's inert details in their place. */
function wake(item) {
  const template = item.querySelector("template");
  if (!template) return;
  template.replaceWith(template.content);
  startPagers(item);
}

/** The texts in which a search may find an item. A document has one for each of its faults, and none for its notes. */
function searchedIn(item) {
  const read = (...nodes) => nodes.map((node) => node?.textContent ?? "").join(" ").replace(/\s+/g, " ").toLowerCase();
  const group = item.closest("[data-group]");
  if (group) return [read(group.querySelector("h3"), group.querySelector(".fix .quiet"), item)];
  if (!item.id) return [read(item)];
  const name = item.querySelector("h3");
  const faults = (item.querySelector("template")?.content ?? item).querySelectorAll("[data-fault]");
  return [read(item.querySelector("summary")), ...[...faults].map((fault) => read(name, fault))];
}

/** Whether a document's name, or the title of one of its faults, holds the phrase. */
function isTitled(item, phrase) {
  if (!item.id || item.closest("[data-group]")) return false;
  const titles = (item.querySelector("template")?.content ?? item).querySelectorAll("[data-fault] h4");
  return [item.querySelector("h3"), ...titles].some((each) => each?.textContent.toLowerCase().includes(phrase));
}

/** Those with the words as one whole phrase, so that 1.4.1 is not 1.4.10; failing that, those that hold them at all. */
function bestMatches(items, words, textsOf) {
  const phrase = words.join(" ");
  const whole = new RegExp(`(?<![\\w.-])${phrase.replace(/[^\w\s]/g, "\\$&")}(?![\\w-]|\\.\\d)`);
  const isIdentifier = /^([a-z]+\.[a-z0-9-]+|\d+(\.\d+)+)$/.test(phrase);
  // The messages of other faults mention "alt text" too.
  const titled = isIdentifier ? [] : items.filter((item) => isTitled(item, phrase));
  if (titled.length) return titled;
  const tests = [
    ...(isIdentifier ? [(text) => whole.test(text)] : []),
    (text) => text.includes(phrase),
    (text) => words.every((word) => text.includes(word)),
  ];
  for (const test of tests) {
    const found = items.filter((item) => textsOf(item).some(test));
    if (found.length) return found;
  }
  return [];
}

function startFilters(bar, pagers) {
  const items = pagers.flatMap((pager) => pager.items);
  const traits = new Map(items.map((item) => [item, item.dataset.is.split(" ")]));
  const counts = new Map();
  for (const trait of [...traits.values()].flat()) counts.set(trait, (counts.get(trait) ?? 0) + 1);
  for (const select of bar.querySelectorAll("select")) {
    const useless = [...select.options].filter(({ value }) => value && !counts.has(value));
    useless.forEach((option) => option.remove());
    if ([...select.options].every(({ value }) => !value || counts.get(value) === items.length)) select.parentNode.remove();
  }
  const texts = new Map();
  const textsOf = (item) => texts.get(item) ?? texts.set(item, searchedIn(item)).get(item);

  bar.addEventListener("input", () => {
    const words = bar.querySelector("input").value.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = [...bar.querySelectorAll("select")].map((select) => select.value).filter(Boolean);
    const narrowed = words.length + wanted.length > 0;
    const chosen = items.filter((item) => wanted.every((trait) => traits.get(item).includes(trait)));
    const found = new Set(words.length ? bestMatches(chosen, words, textsOf) : chosen);
    const total = found.size;
    for (const pager of pagers) {
      const group = pager.list.closest("[data-group]");
      pager.filter((item) => found.has(item));
      if (group) {
        group.hidden = !pager.matching.length;
        group.open ||= narrowed && !group.hidden;
      }
    }
    const status = `${number(total)} of ${number(items.length)} ${bar.dataset.noun} match.`;
    bar.querySelector("[role=status]").textContent = narrowed ? status : "";
  });
  bar.hidden = items.length < 2;
}

/** Unfolds what a link leads to, even where a filter or the end of a list hides it. */
function reveal(id) {
  const target = document.getElementById(id);
  if (!target?.matches("[data-group], li")) return;
  const bar = target.closest("section").querySelector(".filters");
  if (target.hidden && bar) {
    bar.querySelectorAll("input, select").forEach((control) => (control.value = ""));
    bar.dispatchEvent(new Event("input"));
  }
  pagerOf.get(target.parentNode)?.reach(target);
  const details = target.closest("details") ?? target.querySelector("details");
  if (details) details.open = true;
  target.scrollIntoView();
}

const pagers = startPagers(document);
for (const bar of document.querySelectorAll(".filters")) {
  startFilters(bar, pagers.filter(({ list }) => list.matches("[data-filtered]") && list.closest("section") === bar.parentNode));
}

reveal(location.hash.slice(1));
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
document.addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash.slice(1) ?? ""));

// Paper has no buttons, so it gets all that matches the filters.
const afterPrint = [];
addEventListener("beforeprint", () => {
  // Showing an item can add pagers, which this loop then meets too.
  for (const pager of pagerOf.values()) {
    const { limit } = pager;
    pager.reach(pager.matching.at(-1));
    afterPrint.push(() => Object.assign(pager, { limit }).show());
  }
  for (const details of document.querySelectorAll("details:not([open], .zoom, [hidden] *)")) {
    details.open = true;
    afterPrint.push(() => (details.open = false));
  }
});
addEventListener("afterprint", () => afterPrint.splice(0).forEach((undo) => undo()));
