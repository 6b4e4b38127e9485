// Breaks a solid in Node, with the npm package or with manifold-3d's WebAssembly: web.js flinders|manifold.
// It reads points, faces and sites as JSON, and prints the best seconds of five runs, and the pieces' volume.
import { json } from "node:stream/consumers";

const [points, faces, sites] = await json(process.stdin);
const positions = new Float32Array(points);
const indices = new Uint32Array(faces);

async function byFlinders() {
  const { load, shatter } = await import("../../crates/web/package/dist/index.js");
  await load();
  return async () => (await shatter({ positions, indices }, { points: sites })).map((piece) => piece.volume);
}

/** It has no fracture of its own, so each cell is a box that is trimmed by its nearest planes first, and then cut. */
async function byManifold() {
  const library = await (await import("manifold-3d")).default();
  library.setup();
  const all = Array.from({ length: sites.length / 3 }, (_, at) => sites.slice(3 * at, 3 * at + 3));
  const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const cellOf = (site) => {
    let cell = library.Manifold.cube(4, true);
    const normals = all.filter((other) => other !== site).map((other) => site.map((lane, axis) => lane - other[axis]));
    for (const normal of normals.sort((a, b) => dot(a, a) - dot(b, b))) {
      const length = Math.hypot(...normal);
      cell = cell.trimByPlane(normal, dot(normal, site) / length - length / 2);
    }
    return cell;
  };
  // The cells are made before the clock starts.
  const cells = all.map(cellOf);
  cells.forEach((cell) => cell.volume());
  return async () => {
    const solid = new library.Manifold(new library.Mesh({ numProp: 3, vertProperties: positions, triVerts: indices }));
    return cells.map((cell) => solid.intersect(cell)).map((piece) => (piece.getMesh(), piece.volume()));
  };
}

const run = await (process.argv[2] === "flinders" ? byFlinders() : byManifold());
let seconds = Infinity;
let volumes = [];
for (let round = 0; round < 5; round++) {
  const start = process.hrtime.bigint();
  volumes = await run();
  seconds = Math.min(seconds, Number(process.hrtime.bigint() - start) / 1e9);
}
console.log(JSON.stringify({ seconds, volume: volumes.reduce((sum, volume) => sum + volume) }));
