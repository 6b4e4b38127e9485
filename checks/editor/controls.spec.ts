// Fields, wires, groups and messages do what they seem to.

import { expect } from "@playwright/test";

import { cubes, test } from "./desk";

const BREAK = 'id = "break", kind = "fragment", particle = { group = "whole" }, group = "bits", count = 8';

test("a vector is typed in the unit that shows, with sums and formulas", async ({ desk }) => {
  desk.write({ "a.toml": 'format = 1\n[[node]]\nid = "crate"\nkind = "box"\nsize = ["10cm", "10cm", 1]\n' });
  await desk.start("a.toml");
  await desk.select("crate");
  await desk.type("Size x", "60");
  await desk.type("Size y", "2 * (10 + 5)");
  await desk.type("Size z", "0,5");
  expect(await desk.saved()).toContain('size = ["60cm", "30cm", 0.5]');
  await desk.type("Size z", "1m + 20cm");
  await expect(desk.field("Size")).toHaveValue("(60cm, 30cm, 1m + 20cm)");
  expect(desk.flinders("info", await desk.export()).volume).toBeCloseTo(0.216, 5);
});

test("new rules find their groups, and the rules on a group follow it", async ({ desk, page }) => {
  await desk.simulate(BREAK, 'id = "fall", kind = "gravity", particle = { group = ["bits", "dead"] }');
  await desk.add("bonds");
  await expect(desk.button("Particle")).toHaveText("whole");
  await desk.add("floor");
  await expect(desk.button("Particle")).toHaveText("not set");
  for (const group of ["whole", "bits"]) {
    await desk.button("Particle").click();
    await desk.choose(group);
  }
  await expect(desk.button("Particle")).toHaveText("whole, bits");
  await desk.select("fall");
  await desk.button("Particle").click();
  await desk.choose("dead");

  await desk.select("break");
  await desk.type("Group", "rubble");
  expect(await desk.saved()).toMatch(/"gravity", particle = { group = "rubble" }[^]*group = \["whole", "rubble"\]/);
  await desk.select("break");
  await page.keyboard.press("Delete");
  expect(await desk.saved()).toMatch(
    /"gravity", particle = { group = "whole" }[^]*"floor", particle = { group = "whole" }/,
  );
});

test("a loop is refused aloud, Merge takes a wire once, and opacity keeps the colours", async ({ desk, page }) => {
  desk.write(cubes(["red", 1, 0, 0, 0]));
  await desk.start("kit.obj");
  await desk.settle();
  await desk.add("merge");
  await desk.wire(desk.port("merge", "sources"), desk.port("pieces", "targets"));
  await expect(page.getByRole("alert")).toContainText("would make a loop");
  await desk.wire(desk.port("pieces", "sources"), desk.port("merge", "targets"));
  await expect(page.getByRole("alert")).toContainText("wired to merge already");
  await desk.add("material");
  await expect(page.getByRole("alert")).toBeHidden();
  await desk.type("Opacity", "0.8");
  expect((await desk.red()).count).toBeGreaterThan(5000);
  expect(desk.flinders("info", await desk.export()).triangles).toBe(12);
});

test("a message stands at its field, names controls, and goes when it is mended", async ({ desk, page }) => {
  desk.write(cubes(["red", 1, 0, 0, 0], ["red", 0.5, 0.25, 0.25, 0.25]));
  await desk.start("kit.obj");
  await desk.settle();
  await desk.add("explode");
  await expect(desk.row("mode")).toContainText("“Mode” clear parts nested pieces");
  await desk.add("slice");
  await desk.type("Grid", "1.5, 1, 1");
  await expect(desk.row("grid")).toContainText("whole numbers");
  await desk.button("Export").click();
  await expect(page.getByRole("alert")).toContainText("whole numbers");
  await desk.type("Grid x", "2");
  await expect(page.getByText("whole numbers")).toHaveCount(0);
});

test("cards keep clear of each other and of wires, and fields show their whole values", async ({ desk, page }) => {
  const rules = ["gravity", "drag", "floor"].map(
    (kind) => `id = "${kind}", kind = "${kind}", particle = { group = ["whole", "bits"] }`,
  );
  await desk.simulate(`${BREAK}, spin = "180.5deg/s", alignment = [-12.25, 100.5, 0.125]`, ...rules);
  await desk.select("break");
  const isCut = (input: Element) => input.scrollWidth > input.clientWidth;
  const fields = await page.locator(".row input.amount").all();
  expect(fields.length).toBeGreaterThan(10);
  for (const field of fields) expect(await field.evaluate(isCut), await field.inputValue()).toBe(false);

  await page.keyboard.press("Control+d");
  await desk.add("wind");
  await desk.settle();
  const clashes = await page.evaluate(() => {
    const cards = [...document.querySelectorAll(".card")].map((card) => card.getBoundingClientRect());
    const within = (x: number, y: number) =>
      cards.filter((it) => x > it.left + 4 && x < it.right - 4 && y > it.top + 1 && y < it.bottom - 1);
    const corners = cards.flatMap((it) => [it.top + 2, it.bottom - 2].map((y) => within(it.left + 5, y).length - 1));
    const wires = [...document.querySelectorAll<SVGPathElement>(".react-flow__edge-path")].flatMap((wire) =>
      Array.from({ length: 50 }, (_, step) => {
        const { x, y } = wire
          .getPointAtLength((wire.getTotalLength() * step) / 50)
          .matrixTransform(wire.getScreenCTM() ?? undefined);
        return within(x, y).length;
      }),
    );
    return [...corners, ...wires];
  });
  expect(clashes.length).toBeGreaterThan(300);
  expect(Math.max(...clashes)).toBe(0);
});
