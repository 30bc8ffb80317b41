// The types of what the rules use most. Other members stay untyped.
type Box = { left: number; top: number; right: number; bottom: number };
type Colour = [number, number, number, number];
type Reporter = (element: Element, message: string, details?: object) => void;
type Line = { block: HTMLElement; texts: Text[] };
type Untyped = Record<string, any>;

interface Shared extends Untyped {
  rule(name: string, check: (tools: { fail: Reporter; review: Reporter }, ...given: any[]) => unknown): void;
  element(ref: number): HTMLElement;
  dom: Untyped & {
    elements: HTMLElement[];
    texts: Text[];
    query: {
      (selector: `table${string}`): HTMLTableElement[];
      (selector: `img${string}`): HTMLImageElement[];
      (selector: `input${string}`): HTMLInputElement[];
      (selector: string): HTMLElement[];
    };
    parentOf(node: Node): HTMLElement;
    nearest(node: Node, test: (element: HTMLElement) => unknown): HTMLElement | null;
    referredBy(element: Element, attribute: string): HTMLElement[];
    collapse(text: string | null | undefined): string;
    memo<T>(compute: (element: HTMLElement) => T): (node: Node) => T;
  };
  layout: Untyped & {
    style(element: Element): CSSStyleDeclaration;
    boxOf(element: Element): Box;
    linesOf(node: Node): Box[];
    blockOf(element: Element): HTMLElement;
    visibleText(element: Element, skip?: (part: Element) => unknown): string;
  };
  semantics: Untyped & {
    nameOf(element: Element): string;
    linkNameOf(element: Element): string;
    labelsOf(field: Element): HTMLElement[];
    FIELD: `input${string}`;
    prose(document: Document): Text[];
    tabStops(): HTMLElement[];
    targetOf(link: Element): URL | null;
  };
  lines: {
    all(): Line[];
    within(element: Element): Line[];
    around(node: Node): Line | undefined;
    wordsOf(line: Line): string;
    startOf(line: Line): Box;
    sizeOf(text: Text): number;
    isBold(text: Text): boolean;
    emptyBefore(text: Text, scope: Node): Iterable<Element>;
  };
  sheets: {
    rules(): CSSStyleRule[];
    isUnreadable(): boolean;
    matching(selector: string): HTMLElement[];
    selectorsOf(rule: CSSStyleRule): string[];
    withPseudo(name: string, test: (style: CSSStyleDeclaration) => unknown): HTMLElement[];
  };
}
