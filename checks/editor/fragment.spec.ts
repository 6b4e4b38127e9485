import { expect } from "@playwright/test";

import { cubes, test } from "./desk";

test("a simulation is built from nothing, keyframed, scrubbed, exported and undone", async ({ desk, page }) => {
  await desk.start();
  await desk.button("Empty graph").click();
  await desk.add("sphere");
  await desk.add("simulation");
  await desk.button("Open 1 rule").click();
  for (const rule of ["fragment", "gravity", "floor"]) await desk.add(rule);
  await desk.select("fragment");
  await desk.type("Speed", "0");
  await desk.type("Threshold", "1");
  await desk.button("Key Threshold").click();
  await desk.type("Current frame", "48");
  await desk.type("Threshold", "0");
  await expect(page.getByLabel("Threshold curve").locator("circle")).toHaveCount(2);
  await expect(page.locator(".timeline")).toHaveAttribute("data-cached", "97");

  const scrubbed = async (share: number, level: RegExp) => {
    await desk.slide(page.locator(".track"), 0.5, share);
    await expect(page.locator(".level")).toHaveText(level);
    return desk.bright();
  };
  const [whole, half, fallen] = [
    await scrubbed(-0.1, /100%/),
    await scrubbed(0.25, / [45]\d%/),
    await scrubbed(1.1, / 0%/),
  ];
  expect(whole.count).toBeGreaterThan(10_000);
  expect(half.y).toBeGreaterThan(whole.y + 10);
  expect(fallen.y).toBeGreaterThan(half.y + 10);
  expect(await scrubbed(-0.1, /100%/)).toEqual(whole);

  await page.getByRole("radio", { name: "Sensor" }).click();
  const [early, late] = [
    await desk.blot((r, g, b) => g > 150 && g > 1.5 * b && r > b),
    await desk.blot((r, _, b) => b > 100 && b > 2 * r),
  ];
  expect(early.y).toBeLessThan(late.y);
  await desk.button("Play").click();
  await expect(page.getByLabel("Current frame")).not.toHaveValue("0");
  await desk.button("Pause").click();

  const name = await desk.export();
  await desk.save();
  expect(desk.text("untitled.toml")).toContain('threshold = { keys = [["0s", 1], ["2s", 0]] }');
  expect(desk.flinders("run", "untitled.toml", "-o", "again.glb").nodes.simulation.fragments).toBe(100);
  expect(desk.read("again.glb").equals(desk.read(name))).toBe(true);

  const saved = desk.text("untitled.toml");
  const press = async (keys: string, button: string) => {
    for (let step = 0; step < 20; step++) await page.keyboard.press(keys);
    await expect(desk.button(button)).toBeDisabled();
    await desk.button("Save").click();
  };
  await press("Control+z", "Undo");
  await expect.poll(() => desk.text("untitled.toml")).toBe("format = 1\n");
  await expect(page.locator(".card")).toHaveCount(0);
  expect((await desk.blot((r, g, b) => Math.min(r, g, b) > 160)).count).toBe(0);
  await press("Control+Shift+z", "Redo");
  await expect.poll(() => desk.text("untitled.toml")).toBe(saved);
});

test("a helper is dragged by its handle, and a gradient, a curve and an expression are edited", async ({
  desk,
  page,
}) => {
  await desk.start();
  await desk.button("kit").click();
  await desk.node("sim").getByRole("button", { name: /Open/ }).click();
  const handle = await desk.blot((r, g, b) => b > 200 && r > 190 && g < 160);
  await page.mouse.click(handle.x, handle.y);
  await expect(page.getByLabel("ID", { exact: true })).toHaveValue("hand");
  await page.mouse.move(handle.x, handle.y - 28, { steps: 3 });
  await desk.drag([handle.x, handle.y - 28], [handle.x, handle.y - 80]);
  await desk.save();
  const height = /\["0s", \[1.6, ([\d.]+), 0\]\], \["2.5s", \[-0.6, 0.5, 0\]\]/.exec(desk.text("kit.toml"))?.[1];
  expect(Number(height)).toBeGreaterThan(0.7);

  const key = await desk.centre(page.getByLabel("Position curve").locator(".axis-y circle").last());
  await desk.drag(key, [key[0] - 100, key[1]]);
  await desk.select("break");
  await desk.slide(page.getByLabel("Gradient ramp", { exact: true }), 0.5, 0.25);
  await desk.button("Options of Speed").click();
  await desk.choose("An expression");
  await desk.type("Speed", "2 + nonsense");
  await expect(desk.row("speed")).toContainText("nonsense");
  await expect(desk.node("break")).toHaveAttribute("data-health", "error");
  await desk.type("Speed", "2 + random()");
  await expect(desk.node("break")).toHaveAttribute("data-health", "well");
  await desk.save();
  expect(desk.text("kit.toml")).toMatch(/\["1\.\d+s", \[-0.6, /);
  expect(desk.text("kit.toml")).toContain('gradient = "0=0, 0.25=0.5, 1=1"');
  expect(desk.text("kit.toml")).toContain('speed = { expr = "2 + random()" }');
});

test("a structure shows its stresses and its bonds", async ({ desk, page }) => {
  desk.write(cubes(["green", 1, 0, 0, 0]));
  const weak = ["--compressive-strength", "30000", "--count", "20", "--frames", "0..4"];
  desk.flinders("smash", "kit.obj", "-o", "a.glb", "--by", "weight", ...weak, "--save-graph", "shot.toml");
  await desk.start("shot.toml");
  await desk.select("sim");
  await desk.type("Current frame", "2");
  expect((await desk.green()).count).toBeGreaterThan(3000);

  await page.getByRole("radio", { name: "Stress" }).click();
  // Its foot bears most of its strength, and its top little.
  const [warm, cold] = [await desk.blot((_, g, b) => g > b + 40), await desk.blot((r, _, b) => b > r + 40)];
  expect(Math.min(warm.count, cold.count)).toBeGreaterThan(300);
  expect(warm.y).toBeGreaterThan(cold.y);

  await desk.button("Bonds").click();
  await expect(page.locator("canvas")).toHaveAttribute("data-bonds", /^[1-9]\d+$/);
});
