// @ts-check
// The tree from which axe-core takes roles and names. axe-core would build a node for every element and text, and its
// rules look at few of them, so here each is made when it is first asked for.

const { dom } = /** @type {Shared} */ (preflight);

/** @type {Map<Node, LazyNode>} */
let made = new Map();
/** The place of each element when the tree was set up. @type {Map<Node, number>} */
let positions = new Map();

let count = 0;
const IS_XHTML = axe.utils.isXHTML(document);

/** It has the members that `axe.VirtualNode`'s constructor gives, in a tenth of the time. */
class LazyNode {
  /** @type {LazyNode[] | null} */
  #children = null;
  // axe-core remembers its answers under this, and numbers the nodes that it makes itself.
  _uid = `lazy${count++}`;
  _cache = {};
  _isHidden = null;
  _isXHTML = IS_XHTML;

  /** @param {Node} node @param {LazyNode | null} parent */
  constructor(node, parent) {
    this.actualNode = node;
    this.parent = parent;
    /** @type {number} */
    this.nodeIndex = positions.get(node) ?? (parent?.nodeIndex ?? 0) + 0.5;
    this._type = node instanceof HTMLInputElement ? node.type : undefined;
    made.set(node, this);
  }

  get children() {
    return (this.#children ??= nodesOf(dom.childrenOf(this.actualNode)));
  }
}
Object.setPrototypeOf(LazyNode.prototype, axe.VirtualNode.prototype);

/** @param {Node | null} node @returns {LazyNode | undefined} */
function nodeOf(node) {
  if (!node || made.has(node)) return node ? made.get(node) : undefined;
  const isInTree = positions.has(node) || node.nodeType === Node.TEXT_NODE;
  const parent = isInTree && nodeOf(node.parentNode);
  return parent ? new LazyNode(node, parent) : undefined;
}

/** @param {Node[]} nodes */
const nodesOf = (nodes) => nodes.map(nodeOf).filter((node) => node !== undefined);

/** One entry of axe-core's index: all elements, those with a tag or an `[attribute]`, or those with each id. */
function indexed(/** @type {string} */ key) {
  const all = () => /** @type {Element[]} */ ([...positions.keys()]);
  const name = key.slice(1, -1);
  if (key === " [idsMap]") return Object.groupBy(nodesOf(all()), (node) => /** @type {Element} */ (node.actualNode).id);
  if (key === "*") return nodesOf(all());
  const test = (/** @type {Element} */ each) => (key[0] === "[" ? each.hasAttribute(name) : each.localName === key);
  return nodesOf(dom.currentIndex()?.having([key.replace("]", "")]) ?? all().filter(test));
}

preflight.axeTree = () => {
  // Shadow trees and slots are left to axe-core.
  if (dom.roots.length > 1 || document.querySelector("slot")) return axe.utils.getFlattenedTree(document.documentElement);
  [made, positions] = [new Map(), dom.positions()];
  axe._cache.set("nodeMap", { get: nodeOf, set: made.set.bind(made) });
  const root = new LazyNode(document.documentElement, null);
  const index = new Proxy(Object.create(null), { get: (known, key) => (known[key] ??= indexed(String(key))) });
  return [Object.assign(root, { _selectorMap: index })];
};
