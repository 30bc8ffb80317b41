// engines/web/scripts.py supplies these to every file that runs in a page.
declare const preflight: any;
declare const axe: any;
