// Click to break things. flinders says which pieces come loose, Rapier moves them, and three.js draws them.
import { fracture } from "flinders";
import { fromGeometry, toGeometry, toMaterial } from "flinders/three";
import rapier from "rapier";
import * as three from "three";

await rapier.init();
const world = new rapier.World({ x: 0, y: -9.81, z: 0 });
world.createCollider(rapier.ColliderDesc.cuboid(50, 1, 50).setTranslation(0, -1, 0));

const renderer = new three.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
const camera = new three.PerspectiveCamera(35, innerWidth / innerHeight);
camera.position.set(2, 2.4, 8);
camera.lookAt(0, 1, 0);
const sun = new three.DirectionalLight(0xffffff, 2.2);
sun.position.set(-3, 8, 5);
const ground = new three.Mesh(
  new three.CircleGeometry(50).rotateX(-Math.PI / 2),
  new three.ShadowMaterial({ opacity: 0.3 }),
);
sun.castShadow = ground.receiveShadow = true;
const scene = new three.Scene().add(sun, ground, new three.HemisphereLight(0xffffff, 0x887766, 1.5));
scene.background = new three.Color(0xdfe3e8);

/** The object of every piece. Each knows its thing, its body and its collider. */
const objects = [];

/** Gives the piece to `body`. Every body starts at the origin, so a piece lies in it as it did in the whole. */
function attach(object, body) {
  const { piece, collider } = object.userData;
  if (collider) world.removeCollider(collider, true);
  // The hulls of jagged neighbours overlap, and would wedge each other, so they are shrunk.
  const hull = rapier.ColliderDesc.convexHull(
    piece.positions.map((lane, at) => 0.8 * lane + 0.2 * piece.centre[at % 3]),
  )
    ?.setMass(piece.mass)
    .setFriction(0.8);
  Object.assign(object.userData, { body, collider: hull && world.createCollider(hull, body) });
}

async function add(geometry, color, settings) {
  const breakable = await fracture(fromGeometry(geometry), { detail: 80, ...settings });
  const inside = await Promise.all(breakable.pieces.materials.map(toMaterial));
  const materials = [new three.MeshStandardMaterial({ color }), ...inside];
  const standing = world.createRigidBody(rapier.RigidBodyDesc.fixed());
  // Until it is hit, it shows as one object, without seams.
  const whole = Object.assign(new three.Mesh(geometry, materials[0]), { castShadow: true });
  const thing = { breakable, whole, objects: [] };
  for (const piece of breakable.pieces) {
    const object = new three.Mesh(toGeometry(piece), materials);
    Object.assign(object, { visible: false, castShadow: true, receiveShadow: true, userData: { thing, piece } });
    attach(object, standing);
    thing.objects.push(object);
  }
  objects.push(...thing.objects);
  scene.add(whole, ...thing.objects);
}

/** Makes each island a body of its own, where it is now. */
function release(thing, islands, velocity) {
  for (const island of islands) {
    const old = thing.objects[island[0]].userData.body;
    const description = rapier.RigidBodyDesc.dynamic()
      .setTranslation(...new three.Vector3().copy(old.translation()))
      .setRotation(old.rotation())
      .setLinvel(...velocity.clone().multiplyScalar((0.5 + Math.random()) / island.length));
    const body = world.createRigidBody(description);
    for (const piece of island) attach(thing.objects[piece], body);
  }
}

addEventListener("pointerdown", ({ clientX, clientY }) => {
  const caster = new three.Raycaster();
  caster.setFromCamera(new three.Vector2((2 * clientX) / innerWidth - 1, 1 - (2 * clientY) / innerHeight), camera);
  const [hit] = caster.intersectObjects(objects);
  if (!hit) return;
  const { thing, piece } = hit.object.userData;
  scene.remove(thing.whole);
  for (const object of thing.objects) object.visible = true;
  // Damage is given in the coordinates of the unbroken thing.
  const point = hit.object.worldToLocal(hit.point).add(new three.Vector3(...piece.centre));
  release(thing, thing.breakable.damage(point.toArray(), 0.6), caster.ray.direction.clone().multiplyScalar(6));
  release(thing, thing.breakable.settle(20), new three.Vector3());
  const loose = thing.objects.filter((_, piece) => !thing.breakable.isAttached(piece));
  document.querySelector("p").textContent = `${loose.length} of its ${thing.objects.length} pieces are loose`;
});

await add(new three.BoxGeometry(3, 2, 0.25).translate(0, 1, 0), 0xb8b2a6, { substance: "concrete", count: 120 });
await add(new three.CylinderGeometry(0.25, 0.3, 2.6).translate(-2.4, 1.3, 0), 0xe8e2d4, {
  substance: "stone",
  count: 40,
});
await add(new three.BoxGeometry(0.25, 2.4, 0.25).translate(2.3, 1.2, 0), 0x8a5c30, { substance: "wood", count: 30 });
document.querySelector("p").textContent = "Click to break";

let simulated = performance.now();
renderer.setAnimationLoop((now) => {
  // A slow machine plays in slow motion, instead of falling ever further behind.
  for (simulated = Math.max(simulated, now - 100); simulated < now; simulated += 1000 * world.timestep) world.step();
  for (const object of objects) {
    const { body, piece } = object.userData;
    const { x, y, z, w } = body.rotation();
    object.quaternion.set(x, y, z, w);
    object.position.fromArray(piece.centre).applyQuaternion(object.quaternion).add(body.translation());
  }
  renderer.render(scene, camera);
});
