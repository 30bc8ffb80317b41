// The editor's files are joined into one script, in the order of `console/rendering.py`.

/** By their names in `data-command`, whose second word is their value. */
type Commands = Record<string, (value: string, control: HTMLElement) => unknown>;
/** A word's key, its text and its box. */
type Word = [string, string, string];

interface Editor {
  frame: HTMLElement;
  /** Each is called when the server's page is shown, with what is new, and the keys of the blocks to go on from. */
  whenShown: ((view: "page" | "table" | "same", chosen: string[]) => void)[];
  blocks: Commands;
  cells: Commands;
  all(selector: string): HTMLElement[];
  data(): Record<string, string>;
  say(text: string, isProblem?: boolean): void;
  /** Where the keyboard goes on. */
  home(): HTMLElement;
  open(page: string, table?: string): Promise<boolean>;
  send(fields: Record<string, string>, path?: string): Promise<boolean>;
  inTurn(step: () => unknown): void;
  /** A list of texts and values fills a `select`. */
  prompt(id: string, values: Record<string, string | string[][]>, save: (valueOf: (name: string) => string) => Promise<boolean>): void;
  pointOf(event: MouseEvent): number[];
  draw(shape: Element, box: number[]): void;
  reveal(shape: Element): void;
  /** Whether the pointer moved before it was let go. Null if the browser took it over, as to scroll. */
  dragged(start: PointerEvent, move: (point: number[]) => void): Promise<boolean | null>;
  numbers(text: string | undefined): number[];
}

declare const editor: Editor;
