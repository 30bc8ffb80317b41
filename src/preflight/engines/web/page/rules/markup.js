// @ts-check
// Elements and attributes that are obsolete, or that serve some people badly. All of it is advice.

const { dom, layout, rule } = /** @type {Shared} */ (preflight);

rule("presentational-markup", ({ fail }) => {
  for (const element of dom.query("font, center, big, strike, basefont, [bgcolor], body[text], body[background]")) {
    // Translation tools wrap text in `font` elements that set nothing.
    if (element.matches("font:not([color], [size], [face])") || !layout.isRendered(element)) continue;
    fail(element, "The markup only sets appearance, which belongs in a style sheet. It is obsolete in HTML.", {
      group: "page",
      whole_page: true,
    });
  }
  return dom.elements.length;
});

rule("id-repeated", ({ fail }) => {
  // The parser copies an anchor that was written `<a id="x"/>` into each block that follows, though the source has one.
  const named = dom.query("[id]:not([id=''], svg *, a:not([href]))");
  for (const inTree of Map.groupBy(named, (element) => element.getRootNode()).values()) {
    for (const [, ...repeats] of Map.groupBy(inTree, (element) => element.getAttribute("id")).values())
      for (const element of repeats)
        fail(element, "An earlier element has the same id, so links and scripts reach only that one.", {
          group: "page",
          whole_page: true,
        });
  }
  return named.length;
});

rule("title-only", ({ review }) => {
  const titled = dom.query(":is(span, div, p, i, td, li)[title]:not([role], [tabindex], a *, button *, label *)");
  for (const element of titled) {
    const title = dom.collapse(element.title);
    if (title.split(" ").length >= 3 && !dom.collapse(element.textContent).includes(title) && layout.isVisible(element))
      review(element, "Only a mouse can show what the title says: the keyboard and a touch screen cannot.");
  }
  return titled.length;
});

rule("access-key", ({ review }) => {
  const keyed = dom.query("[accesskey]").filter(layout.isRendered);
  for (const element of keyed.filter((each) => /^\p{L}$/u.test(each.accessKey.trim())))
    review(element, "The access key is a letter, which may take a shortcut away from the browser or a screen reader.", {
      whole_page: true,
    });
  return keyed.length;
});
