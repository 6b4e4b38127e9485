// Reads points, faces and sites as JSON, and prints the seconds that three-pinata takes to break the solid.
// With a number, it prints the best of that many rounds.
import { json } from "node:stream/consumers";
import { DestructibleMesh, FractureOptions } from "@dgreenheck/three-pinata";
import { BufferGeometry, Float32BufferAttribute, MeshBasicMaterial, Vector3 } from "three";

const [points, faces, sites] = await json(process.stdin);
const shape = new BufferGeometry().setIndex(faces).setAttribute("position", new Float32BufferAttribute(points, 3));
shape.setAttribute("uv", new Float32BufferAttribute(2 * shape.attributes.position.count, 2)).computeVertexNormals();
const seedPoints = Array.from({ length: sites.length / 3 }, (_, at) => new Vector3().fromArray(sites, 3 * at));
const voronoiOptions = { mode: "3D", seedPoints };
const options = new FractureOptions({ fractureMethod: "voronoi", fragmentCount: seedPoints.length, voronoiOptions });
const solid = new DestructibleMesh(shape, new MeshBasicMaterial());
let seconds = Infinity;
for (let round = 0; round < Number(process.argv[2] ?? 1); round++) {
  const start = process.hrtime.bigint();
  solid.fracture(options);
  seconds = Math.min(seconds, Number(process.hrtime.bigint() - start) / 1e9);
}
console.log(seconds);
