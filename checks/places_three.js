// Plays a GLB in three.js, and prints where each fragment that shows is in one frame at 24 fps.
import { Vector3 } from "three";

import { load } from "./load_three.js";

const [path, frame] = process.argv.slice(2);
const { scene, pose } = await load(path);
pose(frame);
const places = [];
scene.traverse((node) => {
  if (/^fragment_\d+$/.test(node.name) && node.scale.x > 0) places.push(node.getWorldPosition(new Vector3()).toArray());
});
console.log(JSON.stringify(places));
