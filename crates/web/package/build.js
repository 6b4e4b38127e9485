// Builds the package in dist/. It needs a Rust with the target wasm32-unknown-unknown, and Binaryen's wasm-opt.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";

const TARGET = "wasm32-unknown-unknown";
const run = (program, ...words) => execFileSync(program, words, { stdio: ["ignore", "pipe", "inherit"] });

// Compiled for size, not even vector sums are inlined. This is about the most inlining that stays under a megabyte.
const inlining = `--config=target.${TARGET}.rustflags=["-Cllvm-args=-inline-threshold=45"]`;
run("cargo", "build", "--locked", "--package=flinders-web", "--profile=web", `--target=${TARGET}`, inlining);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
const { target_directory, workspace_root } = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
// In the order of their names, the instances of a generic function lie together, and gzip makes the module a sixth smaller.
const passes = ["--duplicate-function-elimination", "--vacuum", "--reorder-functions-by-name", "--strip-debug"];
const features = ["--enable-bulk-memory", "--enable-nontrapping-float-to-int"];
run(
  "wasm-opt",
  join(target_directory, TARGET, "web/flinders_web.wasm"),
  ...features,
  ...passes,
  "-o",
  "dist/flinders.wasm",
);
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(workspace_root, name), join("dist", name));
