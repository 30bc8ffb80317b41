// @ts-check
// What the handlers and attributes in the markup give away, with nothing pressed.

const { dom, layout, semantics, rule } = /** @type {Shared} */ (preflight);

const LEAVES = /\blocation(\.href)?\s*=[^=]|location\.(assign|replace)\(|\.submit\(\)|requestSubmit\(|window\.open\(/;

rule("context-change", ({ review }) => {
  const handled = dom
    .query("[onchange], [oninput], [onfocus], [onblur], input[onclick], body[onload]")
    .filter(layout.isRendered);
  for (const element of handled) {
    const leavesOn = (/** @type {string} */ event) => LEAVES.test(element.getAttribute(`on${event}`) ?? "");
    if (leavesOn("focus") || leavesOn("blur"))
      review(element, "Moving focus here sends a form, leaves the page or opens a window.", {
        wcag: ["3.2.1"],
        group: "focus",
      });
    else if (
      leavesOn("change") ||
      leavesOn("input") ||
      (leavesOn("click") && element.matches("[type=radio], [type=checkbox]"))
    )
      review(element, "Changing the field sends its form or leaves the page. Check that the text before it says so.", {
        wcag: ["3.2.2"],
      });
    else if (/window\.open\(/.test(element.getAttribute("onload") ?? ""))
      review(element, "The page opens a window as it loads.", { wcag: ["3.2.5"], group: "load" });
  }
  return handled.length;
});

rule("focus-removed", ({ review }) => {
  const handled = dom.query("[onfocus]").filter(semantics.isTabbable);
  for (const element of handled.filter((each) => /(^|this\.|[\s;{)])blur\(\)/.test(each.getAttribute("onfocus") ?? "")))
    review(element, "The element gives focus up as soon as it gets it, so the keyboard cannot use it.");
  return handled.length;
});

rule("down-event", ({ review }) => {
  const handled = dom.query("[onmousedown], [onpointerdown], [ontouchstart]").filter(layout.isVisible);
  for (const element of handled.filter(
    (each) =>
      each.matches("a, button, input, [role=button]") &&
      !each.matches("[href], [onclick], [onmouseup], [onpointerup], [ontouchend]"),
  ))
    review(element, "The control acts as soon as it is pressed, so someone who presses it by accident cannot slide off to cancel.");
  return handled.length;
});

rule("drag-only", ({ review }) => {
  const dragged = dom.query("[draggable=true]:not(a, img)").filter(layout.isVisible);
  for (const element of dragged.filter((each) => !each.querySelector("button, select, [role=button]")))
    review(element, "The element can be dragged, and holds no button. Check that clicks alone can move it too.");
  return dragged.length;
});
