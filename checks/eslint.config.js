import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.recommended,
  { languageOptions: { globals: { console: "readonly", process: "readonly" } } },
  { files: ["**/vat.js"], languageOptions: { globals: { URL: "readonly", document: "readonly", fetch: "readonly" } } },
];
