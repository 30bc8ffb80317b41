const all = (refs) =>
  refs.map(preflight.element).map((element) => ({
    selector: [axe.utils.getAncestry(element)].flat().join(" >>> "),
    snippet: element.cloneNode(false).outerHTML.replace(/<\/[^<]*>$/, ""),
    text: "",
    identity: [element.localName, element.getAttribute("src")].join("|"),
    component: null,
    region: "",
    order: axe.utils.getNodeFromTree(element).nodeIndex,
    bbox: null,
  }));
preflight.describe = { all };
