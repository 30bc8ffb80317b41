preflight.prepare = {
  start: () => ({ charset: document.characterSet }),
  openRoot(root) {
    Object.defineProperty(root.host, "shadowRoot", { value: root, configurable: true });
  },
  links: () => [...document.links].map((link) => link.href).filter((href) => /^https?:/.test(href)),
};
