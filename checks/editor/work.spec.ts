// No work is lost, and no wrong file is written.

import * as fs from "node:fs";

import { expect } from "@playwright/test";

import { cubes, test } from "./desk";

const KIT = cubes(["red", 1, 0, 0, 0], ["blue", 0.5, 2, 0, 0]);
const BOX = '[[node]]\nid = "crate"\nkind = "box"\n';

test("a new node joins the chain, and Export asks when it would differ from the view", async ({ desk, page }) => {
  desk.write(KIT);
  await desk.start("kit.obj");
  await desk.settle();
  await desk.add("transform");
  await desk.field("Translate y").fill("3m");
  await page.keyboard.press("Control+e");
  expect(desk.flinders("info", await desk.written()).bounds.max[1]).toBe(4);

  await desk.add("crumble");
  await expect(desk.button("Open 4 rules")).toBeVisible();
  expect(desk.read(await desk.export()).includes('"fragment_50"')).toBe(true);

  await desk.select("model");
  await desk.button("Export").click();
  await expect(page.getByText("You are looking at model, but Export is wired to simulation")).toBeVisible();
  await desk.button("Export model").click();
  expect(desk.flinders("info", await desk.written()).bounds.max[1]).toBe(1);
});

test("another model's files are not written over, and nor is any without asking", async ({ desk, page }) => {
  desk.write({ ...KIT, "old.glb": "mine", "p7.stl": "left" });
  await desk.start("kit.obj");
  const first = desk.read(await desk.export());
  const other = (side: number) => cubes(["red", side, 0, 0, 0])["kit.obj"];
  await desk.drop({ "lid.obj": other(2) });
  await expect(desk.node("out")).toContainText("lid-pieces.glb");
  await desk.button("Open").click();
  await desk.drop({ "pot.obj": other(3) });
  await expect(page.locator(".file")).toContainText("pot.toml");
  expect(await desk.export()).toBe("pot-pieces.glb");
  expect(desk.read("kit-pieces.glb").equals(first)).toBe(true);

  await desk.select("out");
  await desk.type("Path", "old.glb");
  await desk.button("Export").click();
  await desk.button("Choose another name").click();
  expect(desk.text("old.glb")).toBe("mine");
  await desk.type("Path", "p{piece}.stl");
  await desk.button("Export").click();
  await desk.button("Replace").click();
  await expect(page.locator(".notice")).toContainText("left 1 file of an earlier run beside these, such as p7.stl");
});

test("drafts are listed, one that was never saved can't be thrown away, and one tab edits", async ({ desk, page }) => {
  desk.write(KIT);
  await desk.start("kit.obj");
  await desk.add("weld");
  await desk.settle();
  await desk.kill();
  await desk.start();
  await page.getByRole("region", { name: "Unsaved work" }).getByRole("button", { name: "kit.toml" }).click();
  await expect(desk.node("weld")).toBeVisible();
  await expect(page.getByText("Your unsaved work is back")).toBeVisible();
  await expect(desk.button("Load the saved graph")).toBeHidden();

  const second = await page.context().newPage();
  await second.goto(desk.address);
  await expect(page.getByRole("dialog")).toContainText("open in another tab");
  await page.keyboard.press("Control+z");
  await desk.button("Use it here").click();
  await expect(second.getByRole("dialog")).toBeVisible();
  await expect(desk.node("weld")).toBeVisible();
});

test("Save changes only what was edited, and Reset keeps a comment", async ({ desk }) => {
  const text = `\ufeffformat = 1\r\n${BOX}size = [\r\n  1.0, # wide\n  2.50,\r\n  "30 cm",\n]\nposition = [0, 1, 0] # up\r\n`;
  desk.write({ "a.toml": text });
  await desk.start("a.toml");
  await desk.select("crate");
  await desk.type("Size y", "3");
  await desk.button("Options of Position").click();
  await desk.choose("Reset");
  expect(await desk.saved()).toBe(text.replace("2.50", "3").replace("position = [0, 1, 0] ", ""));
});

test("a missing buffer or material file is read once it is dropped", async ({ desk }) => {
  desk.write({ "in/kit.obj": KIT["kit.obj"], "whole/kit.obj": KIT["kit.obj"], "whole/kit.mtl": KIT["kit.mtl"] });
  desk.flinders("convert", "whole/kit.obj", "-o", "whole/b.gltf");
  desk.write({ "in/b.gltf": desk.text("whole/b.gltf").replace('"b.bin"', '"data/b.bin"') });
  desk.write({ "a.toml": 'format = 1\n[[node]]\nid = "model"\nkind = "import"\npath = "in/kit.obj"\n' });
  await desk.start("a.toml");
  await expect(desk.node("model")).toHaveAttribute("data-health", "note");
  await desk.dropPaths(desk.path("whole/kit.mtl"));
  await expect(desk.node("model")).toHaveAttribute("data-health", "well");
  expect((await desk.red()).count).toBeGreaterThan(1000);

  await desk.select("model");
  await desk.type("Path", "in/b.gltf");
  await expect(desk.node("model")).toHaveAttribute("data-health", "error");
  await desk.dropPaths(desk.path("whole/b.bin"));
  await expect(desk.node("model")).toHaveAttribute("data-health", "well");
});

test("a folder with a licence can be dropped, and a dropped graph is the one that opens", async ({ desk, page }) => {
  desk.copy("samples/wall.glb");
  fs.mkdirSync(desk.path("pack"));
  desk.flinders("convert", "wall.glb", "-o", "pack/wall.obj");
  const [image] = fs.readdirSync(desk.path("pack")).filter((name) => /png|jpg/.test(name));
  desk.write({
    "pack/LICENSE.txt": "CC0",
    "pack/textures/.keep": "",
    "b.toml": `format = 1\n${BOX}`,
    "sub/c.toml": `format = 1\n${BOX}`,
  });
  fs.renameSync(desk.path(`pack/${image}`), desk.path(`pack/textures/${image}`));
  await desk.start();
  for (const name of ["b.toml", "wall.glb"]) await expect(desk.button(name)).toBeVisible();
  await desk.dropPaths(desk.path("pack"));
  await expect(page.getByText("Left out LICENSE.txt")).toBeVisible();
  await expect(desk.node("pieces")).toContainText("piece");
  await expect(desk.node("model")).toHaveAttribute("data-health", "well");

  await desk.button("Open").click();
  await desk.button("sub/c.toml").click();
  await expect(desk.node("crate")).toBeVisible();
  await desk.drop({ "b.toml": `format = 1\n${BOX.replace("crate", "dropped")}` });
  await expect(desk.node("dropped")).toBeVisible();
});
