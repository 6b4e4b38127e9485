// The main path in Firefox. Playwright drives only its own build of that, so this goes by WebDriver BiDi.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";

import { expect } from "@playwright/test";
import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";

import { cubes, test } from "./desk";

test("in Firefox, a shot is chosen, adjusted, played and exported", async ({ desk, page: chromium }) => {
  desk.write(cubes(["red", 1, 0, 0, 0]));
  await desk.start("kit.obj");
  await chromium.goto("about:blank");
  const executablePath = process.env.FIREFOX ?? execFileSync("which", ["firefox-esr"], { encoding: "utf8" }).trim();
  const extraPrefsFirefox = { "webgl.force-enabled": true };
  // Without a display, Firefox has no WebGL.
  const screen = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], { stdio: ["ignore", "pipe", "ignore"] });
  const env = { ...process.env, DISPLAY: `:${String(await once(screen.stdout, "data")).trim()}` };
  const browser = await puppeteer.launch({
    browser: "firefox",
    headless: false,
    executablePath,
    extraPrefsFirefox,
    env,
  });
  try {
    const page = await browser.newPage();
    await page.setViewport({ width: 1280, height: 720 });
    await page.goto(desk.address);
    const type = async (label: string, text: string) => {
      await page.locator(`input[aria-label="${label}"]`).click();
      await page.keyboard.type(`${text}\n`);
    };
    await page.locator("button::-p-text(Ball)").click();
    await page.locator(".swatches .ceramic").click();
    await type("Count", "20");
    await page.waitForFunction(
      () => Number(document.querySelector<HTMLInputElement>('[aria-label="Current frame"]')?.value) > 20,
    );
    await type("Current frame", "0");
    await page.waitForSelector('.viewport[data-current="true"]');
    const { data } = PNG.sync.read(Buffer.from(await page.screenshot()));
    const red = data.filter((level: number, at: number) => at % 4 === 0 && level > 120 && data[at + 1] < 60);
    expect(red.length).toBeGreaterThan(5000);

    await page.locator("button.primary").click();
    await page.waitForSelector("::-p-text(Wrote kit-ball.glb)");
    expect(desk.read("kit-ball.glb").includes('"fragment_')).toBe(true);
  } finally {
    await browser.close();
    screen.kill();
  }
});
