// Reads a JSON list of posts, and writes the blocks of each, with whether the editor takes them as valid.
const { JSDOM, VirtualConsole } = require("jsdom");

const { window } = new JSDOM("", { url: "http://localhost/", pretendToBeVisual: true, virtualConsole: new VirtualConsole() });
// Without it, there is no Classic block.
window.wp = { oldEditor: {} };
window.matchMedia = () => ({ matches: false, addListener() {}, removeListener() {} });
for (const name of Object.getOwnPropertyNames(window)) if (!(name in globalThis)) globalThis[name] = window[name];
for (const level of ["log", "info", "warn", "error", "groupCollapsed", "groupEnd"]) console[level] = () => {};

const { parse } = require("@wordpress/blocks");
require("@wordpress/block-library").registerCoreBlocks();

const all = (blocks) => blocks.flatMap((block) => [block, ...all(block.innerBlocks)]);
const posts = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const verdicts = posts.map((markup) => all(parse(markup)).map(({ name, isValid }) => ({ name, isValid })));
process.stdout.write(JSON.stringify(verdicts), () => process.exit(0));
