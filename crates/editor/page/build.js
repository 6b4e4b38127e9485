// Bundles the page into dist/, which the editor crate embeds.
import { build } from "esbuild";

await build({
  entryPoints: ["src/main.tsx", "src/index.html", "src/icon.svg"],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  logLevel: "warning",
});
