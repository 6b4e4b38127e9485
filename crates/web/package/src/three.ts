// To and from three.js.

import * as three from "three";

import type { Material, Mesh, Piece } from "./types.js";

/** The values of an attribute, also of one that is interleaved or normalised. */
function valuesOf(geometry: three.BufferGeometry, name: string, width: number): Float32Array | undefined {
  const attribute = geometry.attributes[name];
  const valueAt = (_: unknown, at: number) => attribute?.getComponent(Math.floor(at / width), at % width) ?? 0;
  return attribute && Float32Array.from({ length: width * attribute.count }, valueAt);
}

/** The geometry's groups give the materials, unless `hasOneMaterial`. A box has six groups, and often one material. */
export function fromGeometry(geometry: three.BufferGeometry, hasOneMaterial = true): Mesh {
  const positions = valuesOf(geometry, "position", 3) ?? new Float32Array();
  const indices = geometry.index?.array;
  const materials = new Uint16Array((indices?.length ?? positions.length / 3) / 3);
  for (const { start, count, materialIndex = 0 } of hasOneMaterial ? [] : geometry.groups)
    materials.fill(materialIndex, start / 3, (start + count) / 3);
  return { positions, indices, materials, normals: valuesOf(geometry, "normal", 3), uvs: valuesOf(geometry, "uv", 2) };
}

/**
 * The piece about its `centre`, which is where to put its object. Its groups name the mesh's materials and the new
 * ones by their numbers. With `inside`, the cut faces get that number instead.
 */
export function toGeometry(
  { positions, indices, normals, uvs, groups, centre }: Piece,
  inside?: number,
): three.BufferGeometry {
  const geometry = new three.BufferGeometry().setIndex(new three.BufferAttribute(indices, 1));
  geometry.setAttribute("position", new three.BufferAttribute(positions.slice(), 3));
  geometry.translate(-centre[0], -centre[1], -centre[2]);
  if (normals) geometry.setAttribute("normal", new three.BufferAttribute(normals, 3));
  if (uvs) geometry.setAttribute("uv", new three.BufferAttribute(uvs, 2));
  for (const { start, count, material, isInside } of groups)
    geometry.addGroup(start, count, isInside ? (inside ?? material) : material);
  return geometry;
}

async function textureOf(
  bytes: Uint8Array<ArrayBuffer> | undefined,
  colorSpace: string,
): Promise<three.Texture | null> {
  if (!bytes) return null;
  const image = await createImageBitmap(new Blob([bytes]), { colorSpaceConversion: "none" });
  const texture = new three.Texture(image, undefined, three.RepeatWrapping, three.RepeatWrapping);
  return Object.assign(texture, { colorSpace, flipY: false, needsUpdate: true });
}

/** It needs a browser, which decodes the textures. */
export async function toMaterial({
  name,
  color,
  roughness,
  colorMap,
  normalMap,
}: Material): Promise<three.MeshStandardMaterial> {
  return new three.MeshStandardMaterial({
    name,
    color: new three.Color(...color),
    roughness,
    map: await textureOf(colorMap, three.SRGBColorSpace),
    normalMap: await textureOf(normalMap, three.NoColorSpace),
    // Without tangents, three.js takes green to point along V.
    normalScale: new three.Vector2(1, -1),
  });
}
