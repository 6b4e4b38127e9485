import { expect } from "@playwright/test";

import { cubes, test } from "./desk";

const KIT = cubes(["red", 1, -1.6, 0, 0], ["green", 0.8, -0.4, 0, 0], ["blue", 0.6, 0.6, 0, 0]);

test("a kit is dropped and exploded, and a clicked piece is exported alone", async ({ desk, page }) => {
  await desk.start();
  await expect(desk.button("Empty graph")).toBeVisible();
  await desk.drop(KIT);
  await expect(desk.node("pieces")).toContainText("3 pieces");
  const gap = async () => (await desk.blue()).x - (await desk.red()).x;
  const closed = await gap();

  await desk.select("pieces");
  await expect(desk.row("piece")).toBeHidden();
  await desk.slide(page.getByLabel("Explode slider"), 0.02, 0.2);
  await expect(page.getByLabel("Explode", { exact: true })).toHaveValue(/^\d+ cm$/);
  expect(await gap()).toBeGreaterThan(1.25 * closed);

  const green = await desk.green();
  await page.mouse.move(green.x, green.y);
  // The diagonal of a cube of 80 cm.
  await expect(page.getByRole("tooltip")).toHaveText("Piece 1 6 faces · 1.39 m");
  await page.mouse.click(green.x, green.y);
  await expect(desk.row("piece")).toContainText("Piece 1 of 3 · 6 faces");
  await expect(desk.row("explode")).toBeHidden();
  expect([(await desk.red()).count, (await desk.blue()).count]).toEqual([0, 0]);
  expect((await desk.green()).count).toBeGreaterThan(2000);

  const name = await desk.export();
  const { triangles, volume } = desk.flinders("info", name);
  expect([triangles, volume]).toEqual([12, expect.closeTo(0.512, 5)]);
  await desk.save();
  expect(desk.text("kit.toml")).toMatch(/output = "some"\npiece = 1\n/);
  desk.flinders("run", "kit.toml", "-o", "again.glb");
  expect(desk.read("again.glb").equals(desk.read(name))).toBe(true);
});

test("a lid is lifted by its selection in a pinned Transform", async ({ desk, page }) => {
  desk.write(cubes(["red", 1, 0, 0, 0], ["blue", 0.4, 0.3, 1.01, 0.3]));
  await desk.start("kit.obj");
  await desk.select("pieces");
  await desk.add("transform");
  await desk.node("transform").getByRole("button", { name: "Pin" }).click();
  const [pot, lid] = [await desk.red(), await desk.blue()];
  await desk.button("Pick Apply to").click();
  await desk.choose("piece_1");
  await desk.type("Translate y", "20cm");
  await desk.select("pieces");
  expect((await desk.blue()).y).toBeLessThan(lid.y - 20);
  expect((await desk.red()).bottom).toBe(pot.bottom);

  // What is edited upstream shows through the pinned node.
  await desk.type("Min size", "50%");
  await expect(desk.node("transform")).toHaveAttribute("data-health", "error");
  await expect(desk.node("transform")).toContainText("there is no selection `piece_1`");
  expect((await desk.red()).count).toBe(0);
  await page.keyboard.press("Control+z");

  expect(desk.flinders("info", await desk.export()).bounds.max[1]).toBeCloseTo(1.61, 5);
  await desk.save();
  expect(desk.text("kit.toml")).toContain('apply_to = "piece_1"\ntranslate = [0, "20cm", 0]');
});

test("a Piece that a changed model no longer has is kept, and shows amber", async ({ desk, page }) => {
  desk.write(KIT);
  await desk.start("kit.obj");
  await desk.select("pieces");
  await page.getByLabel("Output", { exact: true }).selectOption("Some pieces");
  const slider = page.getByLabel("Piece slider");
  await expect(slider).toHaveAttribute("max", "2");
  await desk.slide(slider, 0.05, 1.5);
  await expect(desk.row("piece")).toContainText("Piece 2 of 3");
  expect((await desk.blue()).count).toBeGreaterThan(1000);

  desk.write(cubes(["red", 1, -1.6, 0, 0], ["green", 0.8, -0.4, 0, 0]));
  await expect(desk.node("pieces")).toHaveAttribute("data-health", "note");
  await expect(desk.node("pieces").locator("footer")).toHaveCSS("color", "rgb(242, 155, 56)");
  await expect(desk.node("pieces")).toContainText("piece 2 doesn't exist (2 pieces); using piece 1 instead");
  await expect(slider).toHaveAttribute("max", "1");
  await expect(page.getByLabel("Piece", { exact: true })).toHaveValue("2");
  expect([(await desk.green()).count > 1000, (await desk.blue()).count]).toEqual([true, 0]);
  await desk.save();
  expect(desk.text("kit.toml")).toContain("piece = 2\n");

  desk.write(KIT);
  await expect(desk.node("pieces")).toHaveAttribute("data-health", "well");
  expect((await desk.blue()).count).toBeGreaterThan(1000);
});

test("nodes are duplicated, bypassed, renamed and deleted, and the table lists the pieces", async ({ desk, page }) => {
  desk.write(KIT);
  await desk.start("kit.obj");
  await page.getByRole("tab", { name: "Table" }).click();
  await expect(page.getByRole("row")).toHaveCount(4);
  await page.getByRole("row").filter({ hasText: "1.04 m" }).click();
  await page.getByRole("tab", { name: "Graph" }).click();
  expect((await desk.red()).count).toBe(0);
  await page.keyboard.press("b");
  expect((await desk.red()).count).toBeGreaterThan(1000);
  await page.keyboard.press("Control+d");
  await desk.type("ID", "twin");
  await desk.select("pieces");
  await page.keyboard.press("Delete");
  await desk.save();
  expect(desk.text("kit.toml")).toMatch(/kind = "export"\ninput = { from = "model" }/);
  expect(desk.text("kit.toml")).toMatch(/id = "twin"\nkind = "separate_pieces"\n[^[]*bypass = true/);

  await desk.select("model");
  await page.keyboard.press("Delete");
  await expect(desk.node("out")).toHaveAttribute("data-health", "unwired");
  await expect(desk.node("out")).toContainText("Input needs a wire");
});

test("a solid is hollowed, broken as a substance, and sliced", async ({ desk, page }, info) => {
  await desk.start();
  await desk.button("Empty graph").click();
  await desk.add("box");
  await desk.add("shatter");
  await desk.select("shatter");
  await desk.type("Count", "12");
  await expect(desk.row("brick_size")).toBeHidden();
  await desk.button("Pick Substance").click();
  await desk.choose("brick");
  await expect(desk.row("pattern")).toContainText("set by substance");
  await expect(desk.row("brick_size")).toBeVisible();
  await desk.type("Hollow", "20");
  await expect(desk.node("shatter")).toContainText("12 pieces");
  expect((await desk.blot((red, green) => red > 60 && red > 1.3 * green)).count).toBeGreaterThan(5000);
  await page.screenshot({ path: info.outputPath("substance.png") });
  await desk.add("slice");
  await desk.select("slice");
  await expect(desk.row("dowels")).toBeVisible();
  await expect(desk.node("slice")).toContainText(/\d\d pieces/);
});
