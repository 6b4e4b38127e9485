// Plays a GLB or a USD file in three.js. Prints, for each frame given at 24 fps, the box of each object that shows.
import { readFile } from "node:fs/promises";
import { AnimationMixer, Box3, LoopOnce, Texture, Vector3 } from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { USDLoader } from "three/addons/loaders/USDLoader.js";

const [path, ...frames] = process.argv.slice(2);
const bytes = new Uint8Array(await readFile(path)).buffer;
// Node cannot decode images, and their pixels do not move anything.
globalThis.document = { createElementNS: () => new globalThis.EventTarget() };
const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
const loaded = path.endsWith(".glb") ? await loader.setMeshoptDecoder(MeshoptDecoder).parseAsync(bytes, "") : new USDLoader().parse(bytes);
const scene = loaded.scene ?? loaded;
const mixer = new AnimationMixer(scene);
const action = mixer.clipAction(loaded.animations[0]).setLoop(LoopOnce);
action.clampWhenFinished = true;
action.play();

const boxes = frames.map((frame) => {
  mixer.setTime(frame / 24);
  scene.updateMatrixWorld(true);
  const found = {};
  scene.traverse((mesh) => {
    const { position, skinIndex } = mesh.geometry?.attributes ?? {};
    // The meshes of an object with several materials hang from it.
    const object = mesh.parent?.isGroup && mesh.parent !== scene && loaded.scene ? mesh.parent : mesh;
    for (let at = 0; at < (position?.count ?? 0); at++) {
      const owner = skinIndex ? mesh.skeleton.bones[skinIndex.getX(at)] : object;
      if (owner.scale.x > 0) (found[owner.name] ??= new Box3()).expandByPoint(mesh.localToWorld(mesh.getVertexPosition(at, new Vector3())));
    }
  });
  return Object.fromEntries(Object.entries(found).map(([name, box]) => [name, [box.min.toArray(), box.max.toArray()]]));
});
console.log(JSON.stringify(boxes));
