// How a batch is drawn. A vertex holds only the numbers of its point and its slot. The shader looks up the point's
// position and the slot's row in two textures, so moving things never sends topology again.

import * as three from "three";

import type { Paint } from "../model/protocol";

/** The floats of a row. It begins with a position, and has a rotation after the scale. */
export const ROW = 12;
export const enum Column {
  Scale = 3,
  Id = 8,
  Sensor,
  Showing,
  /** Its fraction holds the stress, if there is one: a quarter for none, and three quarters at the strength. */
  IsAttached,
}
/** The floats of a slot's measures: its faces, its size, and its centre. */
export const MEASURES = 5;
const TEXTURE_WIDTH = 4096;

export const enum Showing {
  Never,
  Always,
  WhileWhole,
  AsCracks,
  /** A projectile or dust, which can't be picked. */
  Passing,
}

/** What all batches share. */
export const look = {
  /** 0 for materials, 1 for IDs, 2 for sensor values, 3 for stresses. */
  colorBy: { value: 0 },
  wire: { value: 0 },
  /** The batch and the row under the pointer. */
  hovered: { value: new three.Vector2(-1, -1) },
  /** Draw each pixel's batch, row and distance instead of its colour. */
  picking: { value: 0 },
};

export interface Lookup {
  points: { value: three.DataTexture };
  rows: { value: three.DataTexture };
  bends: { value: three.DataTexture };
  isBent: { value: boolean };
  slots: { value: number };
  batch: { value: number };
}

/** Four floats a texel. The `old` texture is used again if it is of the right size. */
export function table(floats: Float32Array, old?: three.DataTexture): three.DataTexture {
  const texels = Math.max(Math.ceil(floats.length / 4), 1);
  const [width, height] = [Math.min(texels, TEXTURE_WIDTH), Math.ceil(texels / TEXTURE_WIDTH)];
  const fits = old?.image.width === width && old.image.height === height;
  if (!fits) old?.dispose();
  const texture = fits
    ? old
    : new three.DataTexture(new Float32Array(4 * width * height), width, height, three.RGBAFormat, three.FloatType);
  (texture.image.data as Float32Array).set(floats);
  texture.needsUpdate = true;
  return texture;
}

const SHARED = /* glsl */ `
  uniform int colorBy, wire, picking, batch;
  uniform vec2 hovered;
  uniform bool isGlass;
  varying vec3 vEdges;
  flat varying vec4 vFacts;
`;

const VERTEX = /* glsl */ `
  uniform highp sampler2D points, rows, bends;
  uniform bool isBent;
  uniform int slots;
  vec4 cell(highp sampler2D cells, int at) { return texelFetch(cells, ivec2(at % ${TEXTURE_WIDTH}, at / ${TEXTURE_WIDTH}), 0); }
  vec3 turned(vec4 q, vec3 v) { return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v); }
  void main() {
    int row = gl_InstanceID * slots + int(position.y), edges = int(position.z);
    vec4 place = cell(rows, 3 * row), turn = cell(rows, 3 * row + 1), facts = cell(rows, 3 * row + 2);
    int point = int(position.x);
    vec3 bentPoint = cell(points, point).xyz + (isBent ? cell(bends, 2 * point).xyz : vec3(0));
    vec4 bend = isBent ? cell(bends, 2 * point + 1) : vec4(0, 0, 0, 1);
    int showing = int(facts.z);
    if (showing == ${Showing.Never} || showing == (colorBy == 0 ? ${Showing.AsCracks} : ${Showing.WhileWhole})) place.w = 0.0;
    if (showing == ${Showing.Passing} && picking == 1) place.w = 0.0;
    vFacts = vec4(facts.xy, float(row), facts.w);
    // An edge inside a polygon is never near.
    vEdges = vec3(equal(ivec3(gl_VertexID % 3), ivec3(0, 1, 2))) + vec3(equal(edges & ivec3(1, 2, 4), ivec3(0)));
`;

const FRAGMENT = /* glsl */ `
  vec3 distinct(float label) {
    vec3 spread = fract(label * vec3(0.61803398875, 0.75487766625, 0.569840291));
    vec3 sector = mod(vec3(5, 3, 1) + 6.0 * spread.x, 6.0);
    return (0.95 - 0.25 * spread.z) * (1.0 - (0.8 - 0.35 * spread.y) * clamp(min(sector, 4.0 - sector), 0.0, 1.0));
  }
  vec3 ramp(float share) {
    vec3 stops[5] = vec3[](vec3(53, 36, 110), vec3(44, 100, 168), vec3(31, 163, 154), vec3(127, 207, 82), vec3(251, 228, 60));
    float along = 4.0 * clamp(share, 0.0, 0.9999);
    return mix(stops[int(along)], stops[int(along) + 1], fract(along)) / 255.0;
  }
  void main() {
`;

const TINT = /* glsl */ `
  float stress = fract(vFacts.w) < 0.125 ? -1.0 : max(2.0 * fract(vFacts.w) - 0.5, 0.0);
  float tinted = colorBy == 1 ? vFacts.x : colorBy == 2 ? vFacts.y : stress;
  if (colorBy > 0) {
    diffuseColor.rgb = pow(tinted < 0.0 ? vec3(0.55) : colorBy == 1 ? distinct(tinted) : ramp(tinted), vec3(2.2));
    metalnessFactor = 0.0;
    roughnessFactor = 0.7;
  }
`;

const FINISH = /* glsl */ `
  if (isGlass && colorBy == 0) {
    // Schlick's approximation, with a lower power so that the edges of shards catch the light.
    float slant = pow(1.0 - abs(dot(normal, normalize(vViewPosition))), 2.0);
    gl_FragColor = mix(gl_FragColor, vec4(0.85, 0.95, 1.0, 0.95), slant);
  }
  vec3 near = smoothstep(vec3(0), 1.2 * fwidth(vEdges), vEdges);
  if (wire == 1) gl_FragColor.rgb = mix(vec3(0.04, 0.05, 0.07), gl_FragColor.rgb, 0.2 + 0.8 * min(near.x, min(near.y, near.z)));
  if (hovered == vec2(batch, vFacts.z)) gl_FragColor.rgb = mix(gl_FragColor.rgb, vec3(0.35, 0.66, 1.0), 0.45);
  if (picking == 1) gl_FragColor = vec4(batch + 1, vFacts.z, length(vViewPosition), 1);
`;

export function material(paint: Paint, lookup: Lookup, geometry: three.BufferGeometry): three.MeshStandardMaterial {
  const made = new three.MeshStandardMaterial({
    color: new three.Color(...paint.color),
    emissive: new three.Color(...paint.emission),
    // There are no surroundings for a pure metal to mirror.
    metalness: 0.5 * paint.metal,
    roughness: paint.roughness,
    opacity: paint.opacity,
    transparent: paint.opacity < 1,
    // Dust and glass are many faint layers, none of which may hide another.
    depthWrite: paint.opacity > 0.125 && !paint.is_glass,
    alphaTest: paint.cutoff,
    side: three.DoubleSide,
    flatShading: !geometry.hasAttribute("normal"),
    vertexColors: geometry.hasAttribute("color"),
  });
  made.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, look, lookup, { isGlass: { value: paint.is_glass } });
    shader.vertexShader = shader.vertexShader
      .replace("void main() {", SHARED + VERTEX)
      .replace("#include <beginnormal_vertex>", "vec3 objectNormal = turned(turn, turned(bend, normal));")
      .replace("#include <begin_vertex>", "vec3 transformed = place.xyz + place.w * turned(turn, bentPoint);");
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", SHARED + FRAGMENT)
      .replace("#include <metalnessmap_fragment>", `$&\n${TINT}`)
      .replace("#include <dithering_fragment>", FINISH);
  };
  return made;
}
