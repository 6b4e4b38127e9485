// The npm package, packed and installed in a scratch project, in Node, a page and a worker.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { gzipSync } from "node:zlib";

import { expect, test } from "@playwright/test";

import { BINARY, ROOT } from "../editor/desk";

const MODULES = join(ROOT, "checks/node_modules");
const project = fs.mkdtempSync(join(tmpdir(), "flinders-"));
const run = (program: string, ...words: string[]) => execFileSync(program, words, { cwd: project, encoding: "utf8" });
const node = (script: string) =>
  JSON.parse(stripVTControlCharacters(run("node", "--input-type=module", "--eval", script)));

const CASES = [
  ["shatter", { count: 50 }],
  ["shatter", { count: 15, substance: "concrete", at: [0.6, 0, 0], seed: 2 }],
  ["shatter", { count: 10, substance: "wood", hollow: "3cm" }],
  ["slice", { grid: [2, 1, 2] }],
  ["separate", { explode: 0.5 }],
] as const;

/** Gives each piece's triangles, volume and centre. It is a module, for Node, a page and a worker alike. */
const JOB = `import * as flinders from "./node_modules/flinders/dist/index.js";
import mesh from "./mesh.js";
export async function job() {
  const found = [];
  for (const [name, settings] of ${JSON.stringify(CASES)})
    found.push((await flinders[name](mesh, settings)).map((piece) => [piece.indices.length / 3, piece.volume, ...piece.centre]));
  return found;
}`;

const server = createServer(({ url = "" }, response) => {
  const path = join(project, new URL(url, "http://localhost").pathname);
  if (!fs.statSync(path, { throwIfNoEntry: false })?.isFile()) return void response.writeHead(404).end();
  response.writeHead(200, { "content-type": extname(path) === ".html" ? "text/html" : "text/javascript" });
  response.end(fs.readFileSync(path));
});
const address = (path: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`;

test.beforeAll(async () => {
  // crates/web/pack.sh makes it.
  fs.writeFileSync(join(project, "package.json"), '{ "type": "module" }');
  run("npm", "install", "--offline", "--no-audit", "--no-fund", join(ROOT, "target/npm/flinders-0.1.0.tgz"));
  for (const name of ["three", "@dimforge"]) fs.symlinkSync(join(MODULES, name), join(project, "node_modules", name));
  const { positions } = node(`import { TorusGeometry } from "three";
    const rings = [0, 3].map((x) => new TorusGeometry(0.5, 0.2, 10, 20).translate(x, 0, 0).toNonIndexed());
    const positions = rings.flatMap((ring) => [...ring.attributes.position.array]).map((lane) => Math.round(4096 * lane) / 4096);
    console.log(JSON.stringify({ positions }));`);
  fs.writeFileSync(join(project, "mesh.js"), `export default ${JSON.stringify({ positions })}`);
  const lines = positions.map(
    (lane: number, at: number) => (at % 3 ? ` ${lane}` : `\nv ${lane}`) + (at % 9 === 8 ? "\nf -3 -2 -1" : ""),
  );
  fs.writeFileSync(join(project, "mesh.obj"), lines.join(""));
  fs.writeFileSync(join(project, "job.js"), JOB);
  fs.writeFileSync(join(project, "worker.js"), 'import { job } from "./job.js"; postMessage(await job());');
  fs.writeFileSync(join(project, "index.html"), "<!doctype html>");
  await once(server.listen(0, "127.0.0.1"), "listening");
});

test.afterAll(() => {
  server.close();
  fs.rmSync(project, { recursive: true });
});

test("Node, a page and a worker give the pieces of the native build", async ({ page }) => {
  const inNode = node('import { job } from "./job.js"; console.log(JSON.stringify(await job()));');
  CASES.forEach(([command, settings], index) => {
    const flags = Object.entries(settings).map(([key, value]) => `--${key}=${value}`);
    run(BINARY, command, "mesh.obj", "--weld=exact", ...flags, "-o", "a.ply", "--table", "a.csv", "--quiet");
    const rows = fs.readFileSync(join(project, "a.csv"), "utf8").trim().split("\n").slice(1);
    const native = rows
      .map((row) => row.split(",").map(Number))
      .map(([, faces, , ...rest]) => [faces, ...rest.slice(0, 4)]);
    expect(native.length).toBeGreaterThan(1);
    expect(inNode[index], flags.join(" ")).toEqual(native.map((row) => row.map((value) => expect.closeTo(value, 5))));
  });

  await page.goto(address("index.html"));
  expect(await page.evaluate('import("./job.js").then((own) => own.job()).then(JSON.stringify)')).toBe(
    JSON.stringify(inNode),
  );
  const inWorker =
    'new Promise((done) => (new Worker("worker.js", { type: "module" }).onmessage = ({ data }) => done(JSON.stringify(data))))';
  expect(await page.evaluate(inWorker)).toBe(JSON.stringify(inNode));
});

test("it is small and typed, names what is wrong, and its wall stands until it is undermined", () => {
  expect(gzipSync(fs.readFileSync(join(project, "node_modules/flinders/dist/flinders.wasm"))).length).toBeLessThan(1e6);
  const typed = `import { fracture, type Piece } from "flinders";
    const [piece]: Piece[] = (await fracture({ positions: new Float32Array() }, { count: 5, substance: "ice" })).pieces;
    // @ts-expect-error There is no such substance.
    await fracture(piece, { substance: "cheese" });`;
  fs.writeFileSync(join(project, "typed.ts"), typed);
  run(join(MODULES, ".bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022", "typed.ts");

  const found = node(`import { fracture, shatter } from "flinders";
    import { fromGeometry, toGeometry } from "flinders/three";
    import { BoxGeometry } from "three";
    const box = fromGeometry(new BoxGeometry(3, 2, 0.2).translate(0, 1, 0));
    const jobs = [[box, { cuont: 5 }], [{ ...box, indices: [0, 1, -1] }], [{ positions: [0, 0, NaN, 1, 0, 0, 0, 1, 0] }]];
    const errors = await Promise.all(jobs.map((job) => shatter(...job).catch((error) => error.message)));
    const wall = await fracture(box, { count: 60, substance: "concrete" });
    const [copy, stresses] = [wall.clone(), wall.stresses()];
    const mean = (isLow) => stresses.filter((_, at) => wall.pieces[at].centre[1] < 1 === isLow).reduce((sum, share, _, all) => sum + share / all.length, 0);
    const standing = wall.settle();
    const undermined = [-1.2, -0.6, 0, 0.6, 1.2].flatMap((x) => wall.damage([x, 0, 0], 0.5)).flat();
    const struck = copy.hit({ point: [0, 1.5, 0.1], velocity: [0, 0, -15], mass: 2000 }).flat();
    const { attributes, groups } = toGeometry(wall.pieces[0]);
    console.log(JSON.stringify({ errors, standing, isLowerWorse: mean(true) > mean(false), struck: struck.length > 0,
      left: wall.pieces.length - new Set(undermined).size, mass: wall.pieces.reduce((sum, piece) => sum + piece.mass, 0),
      attributes: Object.keys(attributes), materials: groups.map((group) => group.materialIndex) }));`);
  expect(found).toEqual({
    errors: [/did you mean `count`/, /`indices` holds -1/, /finite|NaN/].map((text) => expect.stringMatching(text)),
    standing: [],
    isLowerWorse: true,
    struck: true,
    left: 0,
    mass: expect.closeTo(2400 * 1.2, 1),
    attributes: ["position", "normal", "uv"],
    materials: [0, 1],
  });
});

test("the manual's script knocks something loose", () => {
  const [, script] = /```js\n(.*?)```/s.exec(fs.readFileSync(join(ROOT, "docs/run-time.md"), "utf8")) ?? [];
  expect(node(script)).toBeGreaterThan(0);
});

test("a click breaks the example's wall", async ({ page }, info) => {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  await page.setViewportSize({ width: 640, height: 400 });
  await page.goto(address("node_modules/flinders/example/index.html"));
  await expect(page.locator("p")).toHaveText("Click to break");
  const whole = await page.screenshot({ clip: { x: 0, y: 60, width: 640, height: 340 } });
  await page.mouse.click(320, 200);
  await expect(page.locator("p")).toHaveText(/^[1-9]\d* of its 1\d\d pieces are loose$/);
  await page.waitForTimeout(1500);
  const broken = await page.screenshot({
    clip: { x: 0, y: 60, width: 640, height: 340 },
    path: info.outputPath("broken.png"),
  });
  expect(broken.equals(whole)).toBe(false);
  expect(faults).toEqual([]);
});
