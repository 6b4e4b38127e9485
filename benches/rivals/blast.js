// NVIDIA Blast's stress solver on a block of unit cubes that stands on the ground: `blast.js X,Y,Z PATIENCE`.
// It prints the seconds until the solver says that it has converged, or until the patience has run out.

import { performance } from "node:perf_hooks";

import { loadStressSolver } from "./node_modules/blast-stress-solver/dist/index.js";

const [width, height, depth] = process.argv[2].split(",").map(Number);
const patience = Number(process.argv[3]);
const vector = (x, y, z) => ({ x, y, z });
// The layer under the ground has no mass, which fixes it.
const indexOf = (x, y, z) => x + width * (z + depth * (y + 1));

const nodes = [];
const bonds = [];
for (let y = -1; y < height; y++) {
  for (let z = 0; z < depth; z++) {
    for (let x = 0; x < width; x++) {
      nodes.push({ centroid: vector(x, y, z), mass: y < 0 ? 0 : 2400, volume: 1 });
      for (const [dx, dy, dz] of [
        [1, 0, 0],
        [0, 1, 0],
        [0, 0, 1],
      ]) {
        if (y < 0 || x < dx || z < dz) continue;
        const centroid = vector(x - dx / 2, y - dy / 2, z - dz / 2);
        const [node0, node1] = [indexOf(x - dx, y - dy, z - dz), indexOf(x, y, z)];
        bonds.push({ centroid, normal: vector(dx, dy, dz), area: 1, node0, node1 });
      }
    }
  }
}

const runtime = await loadStressSolver();
const solver = runtime.createExtSolver({ nodes, bonds, settings: { graphReductionLevel: 0 } });
const start = performance.now();
const elapsed = () => (performance.now() - start) / 1000;
let frames = 0;
do {
  solver.addGravity(vector(0, -9.81, 0));
  solver.update();
  frames++;
} while (!solver.converged() && elapsed() < patience);
console.log(JSON.stringify({ seconds: elapsed(), frames, stopped: !solver.converged() }));
