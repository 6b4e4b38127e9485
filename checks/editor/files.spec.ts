import { expect } from "@playwright/test";

import { cubes, test } from "./desk";

test("unsaved work survives a reload and a killed server", async ({ desk, page }) => {
  desk.write(cubes(["red", 1, 0, 0, 0], ["blue", 0.5, 2, 0, 0]));
  await desk.start("kit.obj");
  await desk.select("pieces");
  await desk.type("Explode", "35");
  await desk.settle();
  const isKept = async () => {
    await desk.select("pieces");
    await expect(page.getByLabel("Explode", { exact: true })).toHaveValue("35 cm");
  };
  await page.reload();
  await isKept();
  await desk.kill();
  await expect(page.getByRole("alert")).toContainText("The server has stopped");
  await expect(page.locator(".viewport")).toHaveAttribute("data-current", "false");
  await desk.start("kit.obj");
  await expect(page.getByText("Your unsaved work is back")).toBeVisible();
  await isKept();
});

test("names from files show as text", async ({ desk, page }) => {
  const name = "<img src=x onerror=document.title=7>";
  const { "kit.obj": model } = cubes(["red", 1, 0, 0, 0]);
  desk.write({ "kit.obj": `g ${name.replaceAll(" ", "/")}\n${model.replace("kit.mtl", name)}` });
  await desk.start("kit.obj");
  await expect(desk.node("model")).toContainText("<img");
  await desk.select("pieces");
  await desk.add("delete");
  await desk.settle();
  await desk.button("Pick Apply to").click();
  await expect(page.getByRole("menuitem").first()).toContainText("<img/src=x");
  await expect(page.locator("img")).toHaveCount(1);
});

test("textures and the wireframe can be switched", async ({ desk }) => {
  desk.copy("samples/wall.glb");
  await desk.start("wall.glb");
  const bricks = () => desk.blot((r, g) => r > 100 && r > 1.4 * g);
  expect((await bricks()).count).toBeGreaterThan(10_000);
  await desk.button("Textures").click();
  expect((await bricks()).count).toBe(0);
  const plain = await desk.bright();
  await desk.button("Wireframe").click();
  expect((await desk.bright()).count).toBeLessThan(plain.count - 200);
});
