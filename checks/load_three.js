// Loads a GLB into three.js, without its images.
import { readFile } from "node:fs/promises";
import { AnimationMixer, LoopOnce, Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** `pose` goes to a frame of its first clip, at 24 fps. */
export async function load(path) {
  // Node cannot decode images, and their pixels do not move anything.
  const loader = new GLTFLoader().register(() => ({ name: "blank", loadTexture: async () => new Texture() }));
  const { scene, animations } = await loader.parseAsync(new Uint8Array(await readFile(path)).buffer, "");
  const mixer = new AnimationMixer(scene);
  for (const clip of animations.slice(0, 1))
    Object.assign(mixer.clipAction(clip).setLoop(LoopOnce), { clampWhenFinished: true }).play();
  const pose = (frame) => {
    mixer.setTime(frame / 24);
    scene.updateMatrixWorld(true);
  };
  return { scene, animations, pose };
}
