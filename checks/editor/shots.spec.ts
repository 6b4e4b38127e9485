// From a model to a finished file, without the graph.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, join } from "node:path";

import { expect } from "@playwright/test";

import { cubes, IS_SWEEP, ROOT, SHOTS, test } from "./desk";

const ASSETS = [
  ["dungeon/pillar.glb", "Collapse", "stone"],
  ["medieval/building_tower_A_red.gltf", "Drop", "brick"],
  ["characters/Fox.glb", "Crumble", "plaster"],
  ["characters/maya_kenney_character_7700_binary.fbx", "Crumble", "shell"],
];

for (const [asset, shot, substance] of IS_SWEEP ? ASSETS : ASSETS.slice(1, 3)) {
  test(`${basename(asset)} is given a shot that three.js plays as the viewport did`, async ({ desk, page }, info) => {
    fs.cpSync(join(SHOTS, asset, ".."), desk.folder, { recursive: true });
    await desk.start(basename(asset));
    await desk.radio(shot).click();
    await expect(desk.button("Pause")).toBeVisible();
    await desk.radio(substance).click();
    await expect(desk.radio(substance)).toBeChecked();
    await desk.type("Count", "40");
    const frame = 40;
    await desk.pauseAt(frame);
    await page.screenshot({ path: info.outputPath("shot.png") });

    const name = await desk.export();
    // Each fragment is where the rows of the viewport's frame have it.
    const { result } = await (await page.request.get(`${desk.address}api/state?after=0`)).json();
    const bytes = await (
      await page.request.get(`${desk.address}api/frame?reel=${result.scene.reel.id}&frame=${frame}`)
    ).body();
    const floats = new Float32Array(new Uint8Array(bytes).buffer).subarray(1 + bytes.readUInt32LE(0));
    const places = JSON.parse(
      execFileSync("node", [join(ROOT, "checks/places_three.js"), desk.path(name), String(frame)], {
        encoding: "utf8",
      }),
    );
    const [low, high] = result.scene.bounds;
    const size = high[1] - low[1];
    expect(places.length).toBeGreaterThan(5);
    for (const place of places) {
      const isThere = (_: number, at: number) =>
        place.every((lane: number, axis: number) => Math.abs(floats[at + axis] - lane) < 1e-3 * size);
      expect(floats.some(isThere), String(place)).toBe(true);
    }
  });
}

test("each shot is the graph of its command, and undo brings the last one back", async ({ desk, page }, info) => {
  desk.write(cubes(["red", 1, 0, 0, 0], ["blue", 0.5, 1.2, 0, 0]));
  await desk.start("kit.obj");
  const commands = {
    Explode: "separate --animate=1.5s --hold=0.5s --reassemble",
    Crumble: "fragment",
    Slice: "slice --split",
    Shatter: "shatter --substance=concrete --split",
    Bullet: "smash --by=bullet --substance=concrete",
  };
  for (const [shot, line] of Object.entries(commands)) {
    await desk.radio(shot).click();
    await expect(desk.radio(shot)).toBeChecked();
    const [command, ...flags] = line.split(" ");
    // One frame of a simulation is enough for its graph.
    const quick = command === "smash" ? ["--frames=0..0"] : [];
    desk.flinders(
      command,
      "kit.obj",
      "-o",
      `kit-${shot.toLowerCase()}.glb`,
      ...flags,
      ...quick,
      "--save-graph",
      "b.toml",
    );
    await desk.save();
    expect(desk.text("kit.toml")).toBe(desk.text("b.toml").replace('frames = "0..0"\n', ""));
    await page.screenshot({ path: info.outputPath(`${shot}.png`) });
  }
  await page.keyboard.press("Control+z");
  await expect(desk.radio("Shatter")).toBeChecked();

  await desk.add("transform");
  await desk.radio("Drop").click();
  await expect(page.getByText("takes the place of this graph, with transform")).toBeVisible();
  await desk.button("Start Drop").click();
  await expect(desk.radio("Drop")).toBeChecked();
});

test("a click aims the ball, and handles set its direction and the anchors", async ({ desk, page }, info) => {
  desk.write(cubes(["red", 1, 0, 0, 0]));
  await desk.start("kit.obj");
  await desk.radio("Ball").click();
  await desk.type("Count", "20");
  await desk.pauseAt(0);
  const cube = await desk.red();
  await page.mouse.click(cube.x - 25, cube.y + 10);
  await expect(desk.field("At z")).toHaveValue(/^(1|0\.99\d*|1\.00\d*) m$/);
  await expect(desk.field("Direction z")).toHaveValue("-1");
  expect((await desk.saved("kit.toml")).match(/^at = \[0\.\d+, 0\.\d+, /gm)).toHaveLength(2);

  await desk.pauseAt(0);
  const tail = await desk.blot((r, g, b) => Math.abs(r - 0x62) + Math.abs(g - 0xd3) + Math.abs(b - 0xe0) < 45);
  await page.mouse.click(tail.x, tail.y);
  const upright = await desk.blot((r, g, b) => g > 200 && r < 40 && b < 40);
  await page.mouse.move(upright.x, upright.y - 18, { steps: 3 });
  await desk.drag([upright.x, upright.y - 18], [upright.x, upright.y - 60]);
  await expect(desk.field("Direction y")).toHaveValue(/^-0\.\d+$/);

  await desk.button("Choose anchors").click();
  await desk.pauseAt(0);
  await page.screenshot({ path: info.outputPath("handles.png") });
  const floor = await desk.blot((r, g, b) => r > 235 && g < 60 && b < 45 && g > b + 8);
  await page.mouse.click(floor.x, floor.y);
  await expect(desk.field("Anchors")).toHaveValue("none");
});

test("a slicing plane is dragged, and peeking inside leaves the file closed", async ({ desk, page }) => {
  desk.write(cubes(["red", 1, 0, 0, 0]));
  await desk.start("kit.obj");
  await desk.radio("Slice").click();
  await desk.button("Add to Planes").click();
  await desk.choose("A plane across y");
  await expect(desk.field("Planes y")).toHaveValue("0.5 m");
  await desk.settle();
  const [x, y] = await desk.centre(desk.canvas());
  await page.mouse.move(x, y - 28, { steps: 3 });
  await desk.drag([x, y - 28], [x, y - 60]);
  await expect(desk.field("Planes y")).toHaveValue(/^0\.[6-9]\d* m$/);
  const { bounds, parts } = desk.flinders("info", await desk.export());
  expect([parts, bounds.min[1], bounds.max[1]]).toEqual([2, expect.closeTo(0, 5), expect.closeTo(1, 5)]);
});

test("frames show while a shot is cooked, and a mistyped count is corrected at once", async ({ desk, page }) => {
  desk.copy("samples/tower.glb");
  await desk.start("tower.glb");
  await desk.radio("Blast").click();
  await desk.type("Count", "300000");
  await expect(page.locator(".updating")).toContainText("Shatter");
  await desk.type("Count", "150");
  await expect(page.locator(".timeline")).toHaveAttribute("data-cached", /^[1-9]/);
  // The level is known only once the shot has ended.
  await expect(page.locator(".level")).toBeEmpty();
  await expect(page.locator(".panel header")).toContainText("150 pieces");
});

test("the viewport shows a selection, and sees through glass", async ({ desk }, info) => {
  desk.write(cubes(["blue", 1, 0, 0, 0]));
  await desk.start("kit.obj");
  await desk.add("selection");
  await desk.type("Expression", "normal.y > 0.5");
  const top = await desk.blot((r, g, b) => r > 200 && g < 200 && b < 110);
  expect(top.count).toBeGreaterThan(500);
  expect(top.y).toBeLessThan((await desk.blue()).y);

  await desk.add("box");
  await desk.add("shatter");
  await desk.type("Count", "2");
  await desk.type("Substance", "plaster");
  const opaque = await desk.blot((r) => r > 150);
  await desk.type("Substance", "glass");
  expect((await desk.blot((r) => r > 150)).count).toBeLessThan(0.7 * opaque.count);
  await desk.page.screenshot({ path: info.outputPath("glass.png") });
});
