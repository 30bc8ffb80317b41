// What the page does unasked: on a key, on a tilt, or as time passes.

const { dom, layout, semantics, ref } = preflight;

const PAUSE_WORDS = /\b(pause|stop|hide|freeze|anhalten|stopp|arrêter|pausar?|detener)\b/i;
const elementOf = (node) => (node.nodeType === Node.ELEMENT_NODE ? node : dom.parentOf(node));

let changes = new Map();
const note = (records) => {
  for (const { target, type } of records) {
    const element = elementOf(target) ?? document.documentElement;
    const entry = changes.get(element) ?? changes.set(element, { texts: new Set() }).get(element);
    if (type !== "attributes" && entry.texts.size < 5) entry.texts.add(element.textContent.slice(0, 500));
  }
};
const observer = new MutationObserver(note);
let restless = new Set();
let state = "";

const stateOf = () =>
  JSON.stringify([
    semantics.focused() && ref(semantics.focused()),
    location.href,
    dom.query("input").map((input) => [input.value, input.checked]),
  ]);

/** Starts noting changes, with nothing focused. What changed since the last call is taken to change by itself. */
function watch() {
  semantics.focused()?.blur();
  note(observer.takeRecords());
  restless = new Set(changes.keys());
  changes = new Map();
  state = stateOf();
  for (const root of dom.roots)
    observer.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
}

/** Whether something that people would notice has changed since `watch`. */
function hasChanged() {
  note(observer.takeRecords());
  // Many scripts mark the root when any key is pressed, to tell keyboard users from others.
  const isContent = (element, { texts }) =>
    !restless.has(element) && (texts.size || !element.matches("html, body")) && !element.closest("head");
  return stateOf() !== state || [...changes].some(([element, entry]) => isContent(element, entry));
}

function tilt() {
  for (const angle of [0, 45, -60]) {
    const [turn, push] = [
      { alpha: angle + 90, beta: angle, gamma: angle },
      { x: angle, y: angle, z: angle },
    ];
    dispatchEvent(new DeviceOrientationEvent("deviceorientation", turn));
    dispatchEvent(
      new DeviceMotionEvent("devicemotion", {
        rotationRate: turn,
        acceleration: push,
        accelerationIncludingGravity: push,
        interval: 16,
      }),
    );
  }
}

/** With no control or link, the page can have no setting that turns something off. */
const hasNoControls = () =>
  !dom.query("a[href]").length &&
  semantics.controls().every((control) => control.matches(`${semantics.TEXT_FIELD}, :disabled`));

const canPause = () =>
  [...semantics.controls(), ...dom.query("a[href]")].some((control) =>
    PAUSE_WORDS.test(semantics.linkNameOf(control) || control.value || ""),
  );
const isBusySign = dom.within("[role=progressbar], [role=status], [role=timer], [aria-busy=true], progress");

const MAX_STAGES = 50;
// For each box in which the page has changed something, what it showed at each look.
const stages = new Map();

function lookAtStages() {
  note(observer.takeRecords());
  dom.finishAnimations();
  dom.read();
  for (const element of changes.keys()) {
    const parent = element.isConnected && dom.parentOf(element);
    const stage = parent && (parent.matches("html, body, main") ? element : parent);
    if (stage && stages.size < MAX_STAGES && !stage.matches("html, body") && !stages.has(stage)) stages.set(stage, []);
  }
  for (const looks of stages.values()) looks.push(new Set());
  const stageAround = dom.memo((element) => (stages.has(element) ? element : dom.parentOf(element) && stageAround(dom.parentOf(element))));
  const outerStage = (node) => dom.parentOf(node) && stageAround(dom.parentOf(node));
  for (const node of stages.size ? [...dom.query("img"), ...dom.texts] : [])
    for (let stage = outerStage(node); stage && layout.isVisible(node); stage = outerStage(stage))
      stages.get(stage).at(-1).add(node.src ?? node.data);
}

/** One thing went, and another took its place. */
const takesTurns = (looks) =>
  looks.some((look, index) => index && look.difference(looks[index - 1]).size && looks[index - 1].difference(look).size);

preflight.rule("moving-content", ({ fail, review }) => {
  note(observer.takeRecords());
  dom.read();
  if (canPause()) return true;
  const report = (element, what, certain) => {
    const isAlone =
      dom.collapse(document.body?.innerText) === dom.collapse(element.innerText) && /\S/.test(element.textContent);
    if (isAlone || !element.isConnected || !layout.isVisible(element) || isBusySign(element)) return;
    if (certain && hasNoControls()) fail(element, `${what}, and the page has no control that could pause it.`);
    else review(element, `${what}. Check that it can be paused, stopped or hidden, or is essential.`);
  };
  const rewritten = [...changes].filter(([, { texts }]) => texts.size >= 3).map(([element]) => element);
  for (const element of rewritten) report(element, "The text keeps changing by itself", true);
  const turning = [...stages]
    .filter(([stage, looks]) => takesTurns(looks) && layout.exceeds(layout.boxOf(stage), 16))
    .map(([stage]) => stage);
  for (const stage of turning) {
    if (![...rewritten, ...turning].some((inner) => dom.holds(stage, inner) && (inner !== stage || rewritten.includes(stage))))
      report(stage, "Slides or messages take turns by themselves", false);
  }
  const lasting = dom
    .animations()
    .filter(({ playState, effect }) => playState === "running" && effect.getComputedTiming().endTime > 5000);
  for (const element of new Set(lasting.map(({ effect }) => effect.target))) {
    // A small shape that turns is a sign that something is loading.
    if (/\S/.test(element.textContent) || layout.exceeds(layout.boxOf(element), 100))
      report(element, "The element is animated for more than 5 seconds", false);
  }
  for (const video of dom.query("video:not([controls])")) {
    if (!video.paused && (video.loop || video.duration > 5))
      report(video, "The video plays by itself for more than 5 seconds", false);
  }
  return true;
});

preflight.behaviour = { watch, lookAtStages, hasChanged, tilt, hasNoControls, root: () => ref(document.documentElement) };
