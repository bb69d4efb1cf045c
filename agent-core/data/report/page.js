// Filters, pages, links, copies and prints the cases that the page already holds.
const root = document.documentElement;
root.classList.add("scripted");

addEventListener("DOMContentLoaded", () => {
  const PAGE = 200;
  const element = (id) => document.getElementById(id);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const [list, cases, filters] = [element("cases"), all(".case"), all("button[data-filter]")];
  const everything = filters[0];
  let [filter, terms, limit, shown] = [everything, [], PAGE, []];

  function matching() {
    const isChosen = (item) => filter === everything || item.dataset.is.split(" ").includes(filter.dataset.filter);
    const ranks = [[], [], []];
    for (const item of cases.filter(isChosen)) ranks[search.rank(item, terms)]?.push(item);
    return ranks.flat();
  }

  function show() {
    search.clear(list);
    const matched = matching();
    shown = matched.slice(0, limit);
    const visible = new Set(shown);
    for (const item of cases) item.hidden = !visible.has(item);
    if ([...list.children].filter((item) => !item.hidden).some((item, at) => item !== shown[at])) {
      for (const item of shown) list.append(item);
    }
    for (const item of shown) search.highlight(item, terms);

    for (const button of filters) button.setAttribute("aria-pressed", button === filter);
    element("filter").hidden = filter === everything;
    element("filter").firstChild.textContent = filter.dataset.name;
    const status = element("status");
    status.textContent = status.dataset.pattern.replace("{shown}", shown.length).replace("{matched}", matched.length);
    element("more").hidden = matched.length <= limit;
    element("empty").hidden = matched.length > 0;
  }

  function choose(button) {
    [filter, terms, limit] = [button, search.terms(element("search").value), PAGE];
    show();
    if (linked()?.hidden) setAddress();
  }

  // The address names the case that was opened last, for as long as it is open.
  const linked = () => cases.find((item) => `#${item.id}` === location.hash);
  const addressOf = (item) => location.href.split("#")[0] + (item ? `#${item.id}` : "");
  function setAddress(item) {
    try {
      history.replaceState(null, "", addressOf(item));
    } catch {
      // A sandboxed frame, as in a CI server's viewer, has no address to change.
    }
  }

  // A link may lead to a case that is filtered out, or on a later page.
  function reveal(item) {
    if (!item) return;
    if (item.hidden && !matching().includes(item)) {
      element("search").value = "";
      choose(everything);
    }
    item.hidden = false;
    item.open = true;
    equip(item);
    item.scrollIntoView();
    setAddress(item);
  }

  function equip(item) {
    const body = item.querySelector(".body");
    if (!body.querySelector(".actions")) body.prepend(element("actions").content.cloneNode(true));
  }

  // A page that came over plain HTTP has no clipboard object, but may still copy a selection.
  async function copy(button) {
    const [item, actions] = [button.closest(".case"), button.closest(".actions")];
    const report = item.dataset.report ?? item.querySelector("pre").textContent;
    const text = button.dataset.copy === "link" ? addressOf(item) : report;
    const [status, label, area] = ["span", "label", "textarea"].map((name) => actions.querySelector(name));
    try {
      await navigator.clipboard.writeText(text);
      label.hidden = true;
    } catch {
      [label.hidden, area.value] = [false, text];
      area.select();
      label.hidden = document.execCommand("copy");
    }
    status.textContent = label.hidden ? actions.dataset.copied : "";
    setTimeout(() => (status.textContent = ""), 2000);
  }

  function setOpen(open) {
    for (const item of cases) if (!item.hidden) item.open = open;
    if (!open) setAddress();
  }

  // Paper has no buttons: every page of the list is printed, and every problem unfolded.
  let afterPrint;
  addEventListener("beforeprint", () => {
    if (afterPrint) return;
    const before = limit;
    limit = Infinity;
    show();
    const closed = all("details:not([open], .case.pass, .case.skipped)");
    for (const details of closed) details.open = true;
    afterPrint = () => {
      for (const details of closed) details.open = false;
      [limit, afterPrint] = [before, undefined];
      show();
    };
  });
  addEventListener("afterprint", () => afterPrint?.());

  const buttons = {
    filter: () => choose(everything),
    more: () => ((limit *= 2), show()),
    expand: () => setOpen(true),
    collapse: () => setOpen(false),
    theme: () => {
      const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      root.dataset.theme = dark ? "light" : "dark";
    },
  };
  for (const [id, act] of Object.entries(buttons)) element(id).addEventListener("click", act);
  element("search").addEventListener("input", () => choose(filter));
  addEventListener("hashchange", () => reveal(linked()));
  addEventListener("click", (event) => {
    const target = event.target.closest?.("button[data-filter], button[data-copy], a[href^='#case-'], .case > summary");
    if (target?.dataset.filter) {
      choose(target === filter ? everything : target);
      element("list").scrollIntoView();
    } else if (target?.dataset.copy) {
      copy(target);
    } else if (target?.hash) {
      // The browser follows the link, so that Back works, but says nothing when the address stays the same.
      if (target.hash === location.hash) reveal(linked());
    } else if (target) {
      const item = target.parentElement;
      if (!item.open) setAddress(item);
      else if (item === linked()) setAddress();
    }
  });
  list.addEventListener(
    "toggle",
    ({ target }) => {
      if (!target.matches(".case[open]")) return;
      equip(target);
      search.highlight(target, terms);
    },
    true,
  );

  const local = (time) => new Date(time).toLocaleString(root.lang, { dateStyle: "medium", timeStyle: "long" });
  for (const time of all("time")) if (!isNaN(new Date(time.dateTime))) time.textContent = local(time.dateTime);
  // A case's history says since when it has failed.
  for (const { lastChild: text } of all(".remark.aside")) {
    text.data = text.data?.replace(/([\d-]{10}) (\d\d:\d\d) ([+-]\d\d:\d\d)/, (_, day, at, zone) => local(`${day}T${at}${zone}`));
  }
  all(".case[open]").forEach(equip);
  show();
  root.classList.add("ready");
  reveal(linked());
});
