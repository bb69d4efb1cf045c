"use strict";
// Filters, searches and pages the cases that the page already holds. It never writes markup.
const root = document.documentElement;
root.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  const PAGE = 200;
  const element = (id) => document.getElementById(id);
  const cases = [...document.querySelectorAll(".case")];
  const filters = [...document.querySelectorAll("button[data-filter], button[data-cause]")];
  const texts = new Map();
  let filter = filters[0];
  let limit = PAGE;

  function textOf(item) {
    if (!texts.has(item)) texts.set(item, item.textContent.toLowerCase());
    return texts.get(item);
  }

  function isChosen(item) {
    const { filter: name, cause } = filter.dataset;
    if (cause !== undefined) return item.dataset.cause === cause;
    return name === "all" || item.dataset.is.split(" ").includes(name);
  }

  function show() {
    const words = element("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    let matched = 0;
    for (const item of cases) {
      const matches = isChosen(item) && words.every((word) => textOf(item).includes(word));
      item.hidden = !matches || ++matched > limit;
    }
    for (const button of filters) button.setAttribute("aria-pressed", button === filter);
    const status = element("status");
    status.textContent = status.dataset.pattern.replace("{shown}", Math.min(matched, limit)).replace("{matched}", matched);
    element("more").hidden = matched <= limit;
    element("empty").hidden = matched > 0;
  }

  function choose(button) {
    filter = button;
    limit = PAGE;
    show();
  }

  // A link may lead to a case that is filtered out, or on a later page.
  function reveal() {
    const item = element(location.hash.slice(1));
    if (!cases.includes(item)) return;
    item.hidden = false;
    item.open = true;
    item.scrollIntoView();
  }

  function setOpen(open) {
    for (const item of cases) if (!item.hidden) item.open = open;
  }

  for (const button of filters) button.addEventListener("click", () => choose(button === filter ? filters[0] : button));
  element("search").addEventListener("input", () => choose(filter));
  element("more").addEventListener("click", () => {
    limit *= 2;
    show();
  });
  element("expand").addEventListener("click", () => setOpen(true));
  element("collapse").addEventListener("click", () => setOpen(false));
  element("theme").addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
  });
  addEventListener("hashchange", reveal);
  show();
  root.classList.add("ready");
  reveal();
});
