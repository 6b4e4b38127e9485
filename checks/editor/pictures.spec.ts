// Opens the examples, and leaves screenshots in target/playwright.

import { expect } from "@playwright/test";

import { IS_SWEEP, test } from "./desk";

const SIZES = [
  [1280, 720],
  [1920, 1080],
];

for (const [width, height] of IS_SWEEP ? SIZES : SIZES.slice(0, 1)) {
  test(`the page fits ${width}x${height}`, async ({ desk, page }, info) => {
    const shoot = async (name: string) => {
      const overflows = (part: Element) =>
        part.scrollWidth > part.clientWidth + 1 || part.getBoundingClientRect().bottom > innerHeight;
      const parts = await page.locator(".top, .toolbar, .panel, .rows, .timeline").all();
      expect(parts.length, name).toBeGreaterThan(0);
      for (const part of parts) expect(await part.evaluate(overflows)).toBe(false);
      await page.screenshot({ path: info.outputPath(`${name}.png`) });
    };
    await page.setViewportSize({ width, height });
    await desk.start();
    await expect(desk.button("train")).toBeVisible();
    await shoot("start");
    await desk.button("train").click();
    await desk.select("pieces");
    expect((await desk.bright()).count).toBeGreaterThan(3000);
    await shoot("pieces");
    await desk.button("Open").click();
    await desk.button("wall").click();
    await desk.node("sim").getByRole("button", { name: /Open/ }).click();
    await desk.select("break");
    await desk.type("Current frame", "26");
    await expect(page.locator(".level")).toContainText("%");
    expect((await desk.bright()).count).toBeGreaterThan(3000);
    await shoot("fragment");
  });
}

test("each example opens and shows something, with no node amiss", async ({ desk, page }) => {
  test.setTimeout(900_000);
  await desk.start();
  await expect(desk.button("train")).toBeVisible();
  const names = await page.locator(".examples b").allTextContents();
  expect(names).toEqual(expect.arrayContaining(["train", "wall", "kit"]));
  for (const name of IS_SWEEP ? names : ["train", "wall", "kit"]) {
    await desk.button(name).click();
    await expect(page.locator(".file")).toContainText(`${name}.toml`);
    // The background is a dark grey, and a model is either bright or coloured.
    const model = await desk.blot((r, g, b) => Math.max(r, g, b) > Math.min(140, 40 + Math.min(r, g, b)));
    expect(model.count, name).toBeGreaterThan(500);
    await expect(page.locator(".card[data-health=well]"), name).not.toHaveCount(0);
    await expect(page.locator(".card:not([data-health=well])"), name).toHaveCount(0);
    await desk.button("Open").click();
  }
});

// docs/pictures.sh takes its screenshot for the manual.
test("a shot's main controls are all in view on a laptop", async ({ desk, page }, info) => {
  desk.copy("samples/tower.glb");
  await desk.start("tower.glb");
  await desk.radio("Ball").click();
  await desk.type("Count", "120");
  await desk.radio("stone").click();
  await desk.pauseAt(26);
  for (const label of ["Power", "Count", "Dust", "Path"]) await expect(desk.field(label)).toBeInViewport();
  await page.screenshot({ path: info.outputPath("editor.png") });
});
