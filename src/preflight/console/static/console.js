// Every page works without this. It adds live progress, copying, a search and a warning about unsaved work.
"use strict";

function announce(text) {
  const announcer = document.getElementById("announcer");
  if (announcer.textContent !== text) announcer.textContent = text;
}

function followProgress() {
  const shown = () => document.getElementById("live");
  if (!shown()?.querySelector("[data-busy]")) return;
  let markup = shown().innerHTML;
  let paused = false;
  // What a person has typed or ticked meanwhile must stay.
  let edited = false;
  document.addEventListener("input", () => (edited = true));
  let delay = 400;

  function showPause() {
    const button = document.getElementById("pause");
    if (!button) return;
    button.hidden = false;
    button.textContent = paused ? "Resume updates" : "Pause updates";
  }

  function replace(old, fresh) {
    const focused = old.contains(document.activeElement) ? document.activeElement : null;
    const same = (each) => each.textContent === focused.textContent || (each.id && each.id === focused.id);
    old.replaceWith(fresh);
    showPause();
    if (focused) ([...fresh.querySelectorAll("a, button")].find(same) ?? document.querySelector("h1")).focus();
  }

  // True while there is more to wait for.
  async function refresh() {
    const response = await fetch(shown().querySelector("[data-busy] a").href, { headers: { "X-Refresh": "yes" } });
    if (response.status >= 500) return true;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok || response.redirected) {
      location.reload();
      return false;
    }
    const busy = page.querySelector("[data-busy]");
    if (!busy && !edited && shown().hasAttribute("data-whole-page")) {
      replace(document.getElementById("page"), page.getElementById("page"));
      document.title = page.title;
    } else if (!page.getElementById("live")) {
      shown().hidden = true;
    } else if (page.getElementById("live").innerHTML !== markup) {
      markup = page.getElementById("live").innerHTML;
      replace(shown(), page.getElementById("live"));
    }
    announce(busy?.dataset.busy ?? `Finished. ${document.querySelector(".verdict h2")?.textContent ?? ""}`);
    return Boolean(busy);
  }

  async function tick() {
    const again = paused || document.hidden || (await refresh().catch(() => true));
    if (again) setTimeout(tick, (delay = Math.min(delay * 1.25, 4000)));
  }

  document.addEventListener("click", (event) => {
    if (event.target.id !== "pause") return;
    paused = !paused;
    showPause();
  });
  showPause();
  setTimeout(tick, delay);
}

function offerCopy(button) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
  });
}

function offerSearch(field) {
  const input = field.querySelector("input");
  field.hidden = false;
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  input.addEventListener("input", () => {
    const wanted = input.value.trim().toLowerCase();
    const rows = [...document.querySelectorAll("[data-searched]")];
    for (const row of rows) row.hidden = !row.firstElementChild.textContent.toLowerCase().includes(wanted);
    for (const fold of field.parentElement.querySelectorAll("details")) {
      fold.hidden = !fold.querySelector("[data-searched]:not([hidden])");
      fold.open = Boolean(wanted);
    }
    announce(`Rules found: ${rows.filter((row) => !row.hidden).length}.`);
  });
}

function guardUnsavedWork(form) {
  // A form that came back refused still holds unsaved work.
  let changed = form.dataset.resent !== undefined;
  form.addEventListener("change", (event) => (changed ||= Boolean(event.target.name)));
  form.addEventListener("submit", () => (changed = false));
  addEventListener("beforeunload", (event) => changed && event.preventDefault());
}

// A double click would otherwise start two scans, or make two keys.
function sendOnce(event) {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post") return;
  if (event.timeStamp - (form.sentAt ?? -Infinity) < 2000) event.preventDefault();
  else form.sentAt = event.timeStamp;
}

// The open menu covers the page, so it must not stay open once the keyboard has left it.
function closeMenuBehindFocus(event) {
  const menu = document.querySelector("#menu:popover-open");
  if (menu && !event.target.closest("header")) menu.hidePopover();
}

followProgress();
document.querySelectorAll("[data-copy]").forEach(offerCopy);
document.querySelectorAll("[data-search]").forEach(offerSearch);
document.querySelectorAll("[data-guarded]").forEach(guardUnsavedWork);
document.addEventListener("submit", sendOnce);
document.addEventListener("focusin", closeMenuBehindFocus);
if (!location.hash) document.querySelector("[data-attention]")?.focus();
