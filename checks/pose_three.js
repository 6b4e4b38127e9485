// Plays a GLB in three.js. For each frame given at 24 fps, writes the corners of all its triangles to `FILE.FRAME.bin`.
import { readFile, writeFile } from "node:fs/promises";
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [path, ...frames] = process.argv.slice(2);
// Node cannot decode images, and their pixels do not move anything.
const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
const { scene, animations } = await loader.parseAsync(new Uint8Array(await readFile(path)).buffer, "");
const mixer = new AnimationMixer(scene);
for (const clip of animations.slice(0, 1))
  Object.assign(mixer.clipAction(clip).setLoop(LoopOnce), { clampWhenFinished: true }).play();

for (const frame of frames) {
  mixer.setTime(frame / 24);
  scene.updateMatrixWorld(true);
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
