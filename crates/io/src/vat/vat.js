// Plays the rigid vertex-animation textures that flinders wrote, in three.js.
//
//   const player = await loadVat("broken.vat.json");
//   scene.add(player.object);
//   player.setTime(seconds); // before each render
import { FloatType, Mesh, MeshDepthMaterial, NearestFilter } from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const SHADER = `
  uniform highp sampler2D vatPositions, vatRotations;
  uniform vec3 vatTime; // How far down the two frames are, and the share of the second.
  attribute vec2 vatTexel;
  // The loader puts an image's top row last.
  vec4 vatRead(highp sampler2D image, float down) { return texture2D(image, vec2(vatTexel.x, 1.0 - vatTexel.y - down)); }
  vec3 vatTurn(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
  void main() {
    vec4 vatFrom = vatRead(vatPositions, vatTime.x), vatTo = vatRead(vatPositions, vatTime.y);
    // What appears or disappears does so at once.
    float vatShare = vatFrom.w * vatTo.w > 0.0 ? vatTime.z : step(0.5, vatTime.z);
    vec4 vatPlace = mix(vatFrom, vatTo, vatShare);
    vatFrom = vatRead(vatRotations, vatTime.x);
    vatTo = vatRead(vatRotations, vatTime.y);
    vec4 vatRotation = normalize(mix(vatFrom, dot(vatFrom, vatTo) < 0.0 ? -vatTo : vatTo, vatShare));
`;

export async function loadVat(address) {
  const about = await (await fetch(address)).json();
  const beside = (name) => new URL(encodeURIComponent(name), new URL(address, document.baseURI)).href;
  const image = async (name) => {
    const texture = await new EXRLoader().setDataType(FloatType).loadAsync(beside(name));
    return { value: Object.assign(texture, { minFilter: NearestFilter, magFilter: NearestFilter }) };
  };
  const [{ scene: object }, vatPositions, vatRotations] = await Promise.all([
    new GLTFLoader().loadAsync(beside(about.mesh)),
    image(about.positions),
    image(about.rotations),
  ]);
  const vatTime = { value: [0, 0, 0] };
  const onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, { vatPositions, vatRotations, vatTime });
    shader.vertexShader = shader.vertexShader
      .replace("void main() {", SHADER)
      .replace("#include <beginnormal_vertex>", "$&\nobjectNormal = vatTurn(vatRotation, objectNormal);")
      .replace("#include <begin_vertex>", "$&\ntransformed = vatPlace.xyz + vatPlace.w * vatTurn(vatRotation, transformed);");
  };
  object.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    mesh.geometry.setAttribute("vatTexel", mesh.geometry.getAttribute("uv1"));
    mesh.material.onBeforeCompile = onBeforeCompile;
    mesh.customDepthMaterial = Object.assign(new MeshDepthMaterial(), { onBeforeCompile });
    mesh.frustumCulled = false;
  });
  const setTime = (seconds) => {
    const frame = Math.min(Math.max(seconds * about.fps - about.first_frame, 0), about.frames - 1);
    vatTime.value = [Math.floor(frame) / about.frames, Math.ceil(frame) / about.frames, frame % 1];
  };
  return { object, about, setTime };
}
