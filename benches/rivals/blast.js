// NVIDIA Blast's stress solver on the network that our own benchmark wrote: `blast.js NETWORK.json TOLERANCE PATIENCE`.
// It prints the seconds that one solution takes.

import { readFileSync } from "node:fs";
import { performance } from "node:perf_hooks";

import { loadStressSolver } from "./node_modules/blast-stress-solver/dist/index.js";

const network = JSON.parse(readFileSync(process.argv[2], "utf8"));
const [tolerance, patience] = process.argv.slice(3).map(Number);
const vector = ([x, y, z]) => ({ x, y, z });

// Each chunk counts as a ball, as in Blast's own set-up.
const nodes = network.chunks.map(({ centre, mass, volume }) => {
  const radius = Math.cbrt((0.75 * volume) / Math.PI);
  return { com: vector(centre), mass, inertia: 0.4 * mass * radius ** 2 };
});
const bonds = network.bonds.map(({ centre, first, second }) => {
  // An anchor is a bond to a node without mass, which is fixed.
  const node1 = second ?? nodes.push({ com: vector(centre), mass: 0, inertia: 0 }) - 1;
  return { centroid: vector(centre), node0: first, node1 };
});
const velocities = nodes.map(({ mass }) => ({ lin: vector([0, mass > 0 ? -9.81 : 0, 0]) }));
const runtime = await loadStressSolver();

/** Solves from nothing. The wrapper throws if `maxIterations` were too few. */
function solve(maxIterations) {
  const dataParams = { equalizeMasses: true, centerBonds: true };
  const processor = runtime.createProcessor({ nodes, bonds, dataParams });
  const start = performance.now();
  let iterations = null;
  try {
    ({ iterations } = processor.solve({ velocities, solverParams: { maxIterations, tolerance } }));
  } catch {
    // It has not converged.
  }
  const seconds = (performance.now() - start) / 1000;
  processor.destroy();
  return { seconds, iterations, stopped: iterations === null };
}

const TRIAL = 200;
const trial = solve(TRIAL);
console.log(JSON.stringify(solve(Math.ceil((TRIAL * patience) / trial.seconds))));
