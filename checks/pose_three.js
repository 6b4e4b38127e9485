// Plays a GLB in three.js. For each frame given at 24 fps, writes the corners of all its triangles to `FILE.FRAME.bin`.
import { writeFile } from "node:fs/promises";
import { Vector3 } from "three";

import { load } from "./load_three.js";

const [path, ...frames] = process.argv.slice(2);
const { scene, animations, pose } = await load(path);

for (const frame of frames) {
  pose(frame);
  const corners = [];
  scene.traverse((mesh) => {
    if (!mesh.isMesh) return;
    const { index, attributes } = mesh.geometry;
    const place = (_, vertex) => mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3()));
    const points = Array.from({ length: attributes.position.count }, place);
    for (const vertex of index?.array ?? points.keys()) corners.push(...points[vertex]);
  });
  await writeFile(`${path}.${frame}.bin`, new Float64Array(corners));
}
console.log(JSON.stringify(animations.map((clip) => clip.name)));
