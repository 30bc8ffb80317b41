// @ts-check
// Says whether a page's content has arrived. It runs while the page loads, so it needs nothing of the checker.

(() => {
  // With less text than this outside its header, menus and footer, a page may be no more than a frame for more.
  const SPARSE = 200;
  // With more than this, it is no mere notice that the site is down.
  const SHORT = 1500;
  // Some templates put a whole page in its header.
  // A form that asks for the "current password" beside something else changes a setting of someone who is signed in.
  const CURRENT = /\b(current|existing|aktuelles|actuel|actual|attuale|atual|huidige?)\b/i;
  const FURNITURE =
    "header:not(:has(main, article, textarea)), nav, footer, aside, [role=banner], [role=navigation], [role=contentinfo]";
  const OBJECTS = "img, svg, canvas, video, audio, iframe, frame, object, embed, input, button, select, textarea, a";
  const MOUNTS = "#root, #app, #__next, #__nuxt, #svelte, #___gatsby, app-root, [data-reactroot], [ng-app], main";
  const BUSY =
    "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), " +
    "[class*=spinner i], [class*=skeleton i], [class~=loader], [class~=loading]";
  const LOADING =
    /^\s*(loading|please wait|fetching|lädt|wird geladen|laden|chargement|cargando|caricamento|carregando|読み込み中|加载中)[\p{L}\s]{0,30}[.…\s]*$/iu;
  const BOT_CHECK =
    "#challenge-form, #challenge-running, #px-captcha, #sec-if-cpt-container, #anubis_challenge, " +
    "iframe[src*='_Incapsula_Resource'], iframe[src*='captcha-delivery.com']";

  /** @param {Element} element */
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  /** @param {Element} element */
  const isContent = (element) => isShown(element) && !element.parentElement?.closest(FURNITURE);
  /** @param {string} selector */
  const all = (selector) => [...Document.prototype.querySelectorAll.call(document, selector)];
  /** @param {Element} element */
  const isEmpty = (element) => !element.firstElementChild && !element.shadowRoot && !element.textContent?.trim();

  /**
   * The texts that are shown outside the page's furniture, in order.
   * @returns {Generator<[string, Element]>}
   */
  function* texts() {
    const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const { parentElement, nodeValue } = walker.currentNode;
      const text = nodeValue?.trim();
      if (text && parentElement && isShown(parentElement) && !parentElement.closest(FURNITURE)) {
        yield [text, parentElement];
      }
    }
  }

  /** A custom element keeps its content in a shadow tree, where only its size shows. */
  const hasComponents = () =>
    all("body *").some((element) => {
      if (element.shadowRoot) return element.shadowRoot.firstChild !== null;
      return element.localName.includes("-") && element.getBoundingClientRect().height > 0;
    });

  function hasSignInForm() {
    const passwords = /** @type {HTMLInputElement[]} */ (all("input[type=password]")).filter(isShown);
    const others = all("input:is([type=text], [type=email], [type=tel], :not([type])), textarea").filter(isContent);
    const [password] = passwords;
    return (
      passwords.length === 1 &&
      others.length <= 2 &&
      isContent(password) &&
      !password.matches("[autocomplete~=new-password]") &&
      !(others.length > 0 && [...(password.labels ?? [])].some((label) => CURRENT.test(label.textContent ?? "")))
    );
  }

  function shortPage() {
    let text = "";
    let lastBlock = null;
    for (const [words, parent] of texts()) {
      const block = parent.closest("p, div, li, td, h1, h2, h3, h4, section, main");
      text += (block === lastBlock ? " " : "\n") + words.replace(/\s+/g, " ");
      lastBlock = block;
      if (text.length > SHORT) return null;
    }
    const headings = all("h1").filter(isShown);
    const heading = headings.find(isContent) ?? headings[0] ?? all("h2, h3").find(isContent);
    /** @param {Element | undefined} element */
    const wordsOf = (element) => (element instanceof HTMLElement ? element.innerText.slice(0, SHORT) : "");
    return {
      title: (all("title")[0]?.textContent ?? "").slice(0, SHORT).toWellFormed(),
      heading: wordsOf(heading).toWellFormed(),
      text: (text || wordsOf(all("body")[0])).toWellFormed(),
      links: all("a[href]").length,
      has_more: all("input, select, textarea, th, iframe, frame, video, canvas").some(isContent) || hasComponents(),
    };
  }

  /** @param {boolean} thorough Also reads all of a long page for words such as "Loading". */
  return (thorough) => {
    let length = 0;
    let saysLoading = false;
    for (const [text] of texts()) {
      const loading = LOADING.test(text);
      saysLoading ||= loading;
      length += loading ? 0 : text.length;
      if (length > 4 * SPARSE && !thorough) break;
    }
    const sparse = length < SPARSE;
    const busy = (sparse || thorough) && all(BUSY).some(isContent);
    return {
      sparse,
      scripted: all("script:not([type*=json])").length > 0,
      hollow: length === 0 && !all(OBJECTS).some((each) => isContent(each) && !each.closest(BUSY)) && !hasComponents(),
      says_loading: saysLoading || busy,
      empty_mount: sparse && all(MOUNTS).some(isEmpty),
      empty_slot: sparse && all(":is(div, section, ul, tbody)[id]").some((each) => isEmpty(each) && isContent(each)),
      sign_in_form: length < 4 * SPARSE && hasSignInForm(),
      short: shortPage(),
      bot_check: sparse && all(BOT_CHECK).length > 0,
    };
  };
})();
