// Builds the package in dist/. It needs a Rust with the target wasm32-unknown-unknown.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";

const TARGET = "wasm32-unknown-unknown";
const run = (program, ...words) => execFileSync(program, words, { stdio: ["ignore", "pipe", "inherit"] });

run("cargo", "build", "--locked", "--package=flinders-web", "--profile=web", `--target=${TARGET}`);
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc"], { stdio: "inherit" });
const { target_directory, workspace_root } = JSON.parse(run("cargo", "metadata", "--no-deps", "--format-version=1"));
copyFileSync(join(target_directory, TARGET, "web/flinders_web.wasm"), "dist/flinders.wasm");
for (const name of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(join(workspace_root, name), join("dist", name));
