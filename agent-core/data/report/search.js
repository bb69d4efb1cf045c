"use strict";
// Finds words in the cases and marks them. It moves text into elements of its own making, and never writes markup.
const search = (() => {
  // A host or a header is found only by a word this long, such as a trace id.
  const LONG_WORD = 8;
  const MOST_MARKS = 200;
  const CONTEXT = 40;
  const known = new Map();

  // A number is found whole: 500 is no part of the port 35001 or of ORDER500014.
  function term(word) {
    const escaped = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const source = /^\d+$/.test(word) ? `(?<!\\d)${escaped}(?!\\d)` : escaped;
    return { pattern: new RegExp(source, "i"), isLong: word.length >= LONG_WORD };
  }

  function textNodes(within, withAsides) {
    const passed = withAsides ? ".own" : ".own, .aside";
    const walker = document.createTreeWalker(within, NodeFilter.SHOW_ALL, (node) => {
      if (node.nodeType === Node.TEXT_NODE) return NodeFilter.FILTER_ACCEPT;
      return node.matches?.(passed) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
    });
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    return nodes;
  }

  function textsOf(item) {
    const text = (within, withAsides) => textNodes(within, withAsides).map((node) => node.data).join("\n");
    if (!known.has(item)) {
      const [name, heading] = [".title", "summary"].map((part) => text(item.querySelector(part)));
      known.set(item, { name, heading, body: text(item), all: text(item, true) });
    }
    return known.get(item);
  }

  // 0 where the name has every word, 1 where the heading has, 2 where the rest is needed, and -1 for no match.
  function rank(item, terms) {
    if (terms.length === 0) return 0;
    const { name, heading, body, all } = textsOf(item);
    const places = [() => name, () => heading, (one) => (one.isLong ? all : body)];
    return places.findIndex((place) => terms.every((one) => one.pattern.test(place(one))));
  }

  function mark(within, terms) {
    let left = MOST_MARKS;
    for (const { pattern, isLong } of terms) {
      for (let node of textNodes(within, isLong)) {
        for (let found; left > 0 && (found = pattern.exec(node.data)); left--) {
          const word = node.splitText(found.index);
          node = word.splitText(found[0].length);
          const element = document.createElement("mark");
          word.replaceWith(element);
          element.append(word);
        }
      }
    }
  }

  // A closed case shows the line that made it match.
  function quote(item, terms) {
    const { heading, body, all } = textsOf(item);
    const missing = terms.find((one) => !one.pattern.test(heading));
    const line = missing && (missing.isLong ? all : body).split("\n").find((text) => missing.pattern.test(text));
    if (!line) return;
    const at = line.search(missing.pattern);
    const element = document.createElement("small");
    element.className = "match";
    element.textContent = `… ${line.slice(Math.max(0, at - CONTEXT), at + 2 * CONTEXT).trim()} …`;
    item.querySelector(".name").append(element);
  }

  function clear(within) {
    for (const element of within.querySelectorAll(".match")) element.remove();
    const marks = within.querySelectorAll("mark");
    for (const element of marks) element.replaceWith(...element.childNodes);
    if (marks.length > 0) within.normalize();
  }

  function highlight(item, terms) {
    if (terms.length === 0) return;
    clear(item);
    quote(item, terms);
    mark(item.open ? item : item.querySelector("summary"), terms);
  }

  return { terms: (text) => text.split(/\s+/).filter(Boolean).map(term), rank, highlight, clear };
})();
