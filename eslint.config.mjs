import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/vendor/**", ".venv/**", ".cache/**"] },
  {
    files: ["src/**/*.js"],
    ...js.configs.recommended,
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  {
    // engines/web/scripts.py joins these files and supplies the three names.
    files: ["src/preflight/engines/web/page/**/*.js"],
    languageOptions: { globals: { axe: "readonly", loadAxe: "readonly", preflight: "readonly" } },
    rules: { eqeqeq: "error", "prefer-const": "error" },
  },
];
