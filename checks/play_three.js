// Plays a GLB in three.js. Prints, for each frame given at 24 fps, the box of each object that shows.
import { readFile } from "node:fs/promises";
import { AnimationMixer, Box3, LoopOnce, Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [path, ...frames] = process.argv.slice(2);
// Node cannot decode images, and their pixels do not move anything.
const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
const { scene, animations } = await loader.parseAsync(new Uint8Array(await readFile(path)).buffer, "");
const mixer = new AnimationMixer(scene);
const action = mixer.clipAction(animations[0]).setLoop(LoopOnce);
action.clampWhenFinished = true;
action.play();

const boxes = frames.map((frame) => {
  mixer.setTime(frame / 24);
  scene.updateMatrixWorld(true);
  const shown = scene.children.filter((object) => object.scale.x > 0);
  const box = (object) => new Box3().setFromObject(object, true);
  return Object.fromEntries(shown.map((object) => [object.name, [box(object).min.toArray(), box(object).max.toArray()]]));
});
console.log(JSON.stringify(boxes));
