"use strict";

const MORE_AT_ONCE = 100;
const number = (count) => count.toLocaleString("en");

/** Shows the first few of a list's matching items, and a button for more. */
class Pager {
  constructor(list) {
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
  const textOf = (item) => {
    if (!texts.has(item)) {
      const inert = item.querySelector("template")?.content.textContent ?? "";
      texts.set(item, `${item.textContent} ${inert}`.toLowerCase());
    }
    return texts.get(item);
  };

  bar.addEventListener("input", () => {
    const words = bar.querySelector("input").value.toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = [...bar.querySelectorAll("select")].map((select) => select.value).filter(Boolean);
    const narrowed = words.length + wanted.length > 0;
    let total = 0;
    for (const pager of pagers) {
      const group = pager.list.closest("[data-group]");
      const heading = group ? `${group.id} ${textOf(group.querySelector("h3"))} ${textOf(group.querySelector(".fix .quiet"))}` : "";
      const sought = words.filter((word) => !heading.includes(word));
      pager.filter(
        (item) =>
          wanted.every((trait) => traits.get(item).includes(trait)) &&
          sought.every((word) => textOf(item).includes(word)),
      );
      total += pager.matching.length;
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

function reveal(id) {
  const group = document.getElementById(id);
  if (!group?.matches("[data-group]")) return;
  if (group.hidden) {
    const bar = group.parentNode.querySelector(".filters");
    bar.querySelectorAll("input, select").forEach((control) => (control.value = ""));
    bar.dispatchEvent(new Event("input"));
  }
  group.open = true;
}

const pagers = startPagers(document);
for (const bar of document.querySelectorAll(".filters")) {
  startFilters(bar, pagers.filter(({ list }) => list.matches("[data-filtered]") && list.closest("section") === bar.parentNode));
}

reveal(location.hash.slice(1));
document.addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash.slice(1) ?? ""));

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...openedForPrint, ...document.querySelectorAll("details:not([open], [hidden] *)")];
  openedForPrint.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => openedForPrint.splice(0).forEach((details) => (details.open = false)));
