import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export default defineConfig({
  projects: ["editor", "web"].map((name) => ({ name, testDir: name })),
  outputDir: "../target/playwright",
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 720 },
    actionTimeout: 20_000,
    screenshot: "only-on-failure",
    launchOptions: { executablePath, args: [...quiet, "--use-angle=swiftshader", "--enable-unsafe-swiftshader"] },
  },
});
