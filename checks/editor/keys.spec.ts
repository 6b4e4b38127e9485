// Keys, stops and the timeline.

import { expect } from "@playwright/test";

import { test } from "./desk";

const BREAK = 'id = "break", kind = "fragment", particle = { group = "whole" }, count = 8';
/** At 24 fps, the second lies between two frames, and the last beyond the range. */
const KEYS = '[["0s", 1], ["0.52s", 0.75], ["1s", 0.5], ["3s", 0]]';
const KEYED = `${BREAK}, threshold = { keys = ${KEYS} }`;

test("Delete and the trash take the key or the stop that was clicked, and no more", async ({ desk, page }) => {
  await desk.simulate(`${KEYED}, gradient = "0=0, 0.5=0.2, 1=1"`);
  await desk.select("break");
  const keys = page.getByLabel("Threshold curve").locator("circle");
  await desk.type("Threshold", "");
  await keys.nth(3).click();
  await expect(desk.field("Frame of the key")).toHaveValue("72");
  await desk.button("Delete the key").click();
  await keys.nth(1).click();
  await expect(desk.field("Frame of the key")).toHaveValue("12.48");
  for (const key of ["Delete", "Delete"]) await page.keyboard.press(key);
  expect(await desk.saved()).toContain('keys = [["0s", 1], ["1s", 0.5]]');
  await page.getByTitle("Key at frame 24").click();
  await page.keyboard.press("Delete");

  const stops = page.getByLabel("Gradient ramp", { exact: true }).locator("i");
  await stops.nth(1).click();
  await page.keyboard.press("Delete");
  await stops.nth(0).click();
  await desk.field("Level of the stop").first().fill("0,5");
  expect(await desk.saved()).toContain('threshold = { keys = [["0s", 1]] }, gradient = "0=0.5, 1=1"');
});

test("a typed value lands where it was typed", async ({ desk, page }) => {
  await desk.simulate(KEYED);
  await desk.select("break");
  await desk.field("Threshold").fill("0.9");
  await page.getByLabel("Threshold curve").locator("circle").nth(2).click();
  await desk.field("Threshold").fill("0.4");
  await page.locator(".track").click({ position: { x: 300, y: 28 } });
  await desk.field("Level of the stop").first().fill("0.3");
  await page.getByLabel("Gradient ramp", { exact: true }).locator("i").nth(1).click();
  expect(await desk.saved()).toContain(
    `${KEYS.replace("1]", "0.9]").replace("0.5]", "0.4]")} }, gradient = "0=0.3, 1=1"`,
  );
});

test("keys are retimed without a slip or a loss", async ({ desk, page }) => {
  await desk.simulate(KEYED);
  await desk.select("break");
  const [x, y] = await desk.centre(page.getByLabel("Threshold curve").locator("circle").nth(1));
  await desk.drag([x, y], [x + 2, y + 1]);
  await desk.type("Frame of the key", "1s");
  await expect(page.getByRole("alert")).toContainText("Frame 24 has a key already");
  await expect(page.locator(".file")).toHaveAttribute("data-dirty", "false");

  const key = await desk.centre(page.getByTitle("Key at frame 24"));
  await desk.drag(key, [key[0] - 500, key[1]]);
  await expect(page.locator(".keyframe")).toHaveCount(4);
  await expect(desk.field("Frame of the key")).toHaveValue("13");
  await desk.type("Frame of the key", "2s");
  expect(await desk.saved()).toContain(KEYS.replace('"1s"', '"2s"'));
  await expect(page.getByLabel("Threshold curve").locator("text")).toHaveText(["1", "0", "0", "36", "72"]);
});

test("the diamond keys the value in force, also of a helper's point", async ({ desk, page }) => {
  await desk.simulate(`${BREAK}, use_helpers = true, helpers = [[0, 2, 0]]`, 'id = "floor", kind = "floor"');
  await desk.select("floor");
  await desk.pauseAt(0);
  await desk.button("Key Height").click();
  await expect(desk.field("Height")).toHaveValue(/^(0\.25 m|25 cm)$/);

  await desk.select("break");
  await desk.button("Key Threshold").click();
  await expect(desk.field("Threshold")).toHaveValue("1");
  await desk.button("Key Life span").click();
  await expect(desk.field("Life span")).toHaveValue("21 s");
  await desk.button("Key Mass").click();
  await expect(page.getByRole("alert")).toContainText("no one value");
  await desk.button("Key Helpers").click();
  await desk.type("Current frame", "1s");
  await desk.type("Helpers y", "0");
  expect(await desk.saved()).toContain('helpers = [{ keys = [["0s", [0, 2, 0]], ["1s", [0, 0, 0]]] }]');
  await expect(desk.node("break")).toHaveAttribute("data-health", "well");
});

test("the keys play after a slider or a switch, the range is at hand, and a new light is in view", async ({
  desk,
  page,
}) => {
  await desk.simulate(BREAK);
  await desk.select("break");
  await desk.slide(page.getByLabel("Count slider"), 0.01, 0.02);
  const count = await desk.field("Count").inputValue();
  await page.keyboard.press("End");
  await expect(desk.field("Current frame")).toHaveValue("48");
  await expect(desk.field("Count")).toHaveValue(count);
  await page.getByLabel("Clean edges", { exact: true }).click();
  await page.keyboard.press("Space");
  await desk.button("Pause").click();
  await expect(page.getByLabel("Clean edges", { exact: true })).toBeChecked();

  await desk.type("Frame rate", "25");
  await expect(desk.field("Frame rate")).toHaveValue("25 fps");
  await desk.type("Frame range", "1s");
  expect(await desk.saved()).toContain('frames = "0..25"\nfps = 25');
  await desk.add("light");
  await desk.select("break");
  expect((await desk.blot((r, g, b) => r > 220 && g > 180 && b < 130)).count).toBeGreaterThan(20);
});
