import js from "@eslint/js";
import typescript from "typescript-eslint";

const PAGE = ["addEventListener", "document", "innerHeight", "innerWidth", "performance"];

export default [
  { ignores: ["**/dist"] },
  js.configs.recommended,
  ...typescript.configs.recommended,
  { languageOptions: { globals: { console: "readonly", process: "readonly" } } },
  { files: ["**/example/*.js"], languageOptions: { globals: Object.fromEntries(PAGE.map((name) => [name, "readonly"])) } },
  { files: ["**/vat.js"], languageOptions: { globals: { URL: "readonly", document: "readonly", fetch: "readonly" } } },
];
