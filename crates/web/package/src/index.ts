// Shatters, slices and separates meshes. Each call works on the thread that makes it; for a large one, use a worker.

import { Breakable } from "./breakable.js";
import { type Answer, loaded } from "./engine.js";
import type * as types from "./types.js";

export type { Breakable };
export { load } from "./engine.js";
export type * from "./types.js";

/** As it comes from the WebAssembly, where these keys hold the places of arrays. */
type Sent<T, Arrays extends keyof T, Place> = Omit<T, Arrays> & Record<Arrays, Place>;

interface Cut {
  pieces: Sent<types.Piece, "positions" | "indices" | "normals" | "uvs", number>[];
  materials: Sent<types.Material, "colorMap" | "normalMap", number | null>[];
  notes: types.Note[];
  bonds: types.Bond[];
  id: number;
}

/** A typed array would wrap or round a wrong number in silence. */
function checked(name: string, values: ArrayLike<number>, limit: number): ArrayLike<number> {
  for (let at = 0; at < values.length; at++) {
    const value = values[at] ?? NaN;
    if (!Number.isInteger(value) || value < 0 || value >= limit)
      throw new Error(`\`${name}\` holds ${value}, which is not a whole number from 0 to ${limit - 1}`);
  }
  return values;
}

function arraysOf({ positions, indices, normals = [], uvs = [], materials = [] }: types.Mesh): ArrayBufferView[] {
  if (!positions?.length || positions.length % 3) throw new Error("`positions` needs x, y and z for each vertex");
  const count = positions.length / 3;
  const corners = indices ?? Array.from({ length: count }, (_, vertex) => vertex);
  if (corners.length % 3) throw new Error("`indices` needs three vertices for each triangle");
  if (normals.length && normals.length !== 3 * count) throw new Error("`normals` needs 3 numbers for each vertex");
  if (uvs.length && uvs.length !== 2 * count) throw new Error("`uvs` needs 2 numbers for each vertex");
  return [
    new Float32Array(positions),
    new Uint32Array(checked("indices", corners, count)),
    new Float32Array(normals),
    new Float32Array(uvs),
    new Uint16Array(checked("materials", materials, 2 ** 16)),
  ];
}

/** As a flag would give it. */
const spelled = (value: unknown): string =>
  typeof value === "object" && value !== null ? Array.from(value as ArrayLike<unknown>, spelled).join() : String(value);

function piecesOf({ json, array }: Answer<Cut>): types.Pieces {
  const floats = (place: number) => (array(place).byteLength ? new Float32Array(array(place)) : undefined);
  const image = (place: number | null) => (place === null ? undefined : new Uint8Array(array(place)));
  const pieces = json.pieces.map((piece) => ({
    ...piece,
    positions: new Float32Array(array(piece.positions)),
    indices: new Uint32Array(array(piece.indices)),
    normals: floats(piece.normals),
    uvs: floats(piece.uvs),
  }));
  const materials = json.materials.map((own) => ({
    ...own,
    colorMap: image(own.colorMap),
    normalMap: image(own.normalMap),
  }));
  return Object.assign(pieces, { materials, notes: json.notes });
}

function requestOf(kind: string, settings: types.Settings): object {
  const given = Object.entries(settings).filter(([, value]) => value !== undefined);
  return { do: "cut", kind, values: given.map(([key, value]) => [key, spelled(value)]) };
}

async function cut(kind: string, mesh: types.Mesh, settings: types.Settings): Promise<types.Pieces> {
  const arrays = arraysOf(mesh);
  return piecesOf((await loaded()).ask<Cut>(requestOf(kind, settings), arrays));
}

/** Finds the pieces that a mesh has already. The first has the most triangles. */
export const separate = (mesh: types.Mesh, settings: types.SeparateSettings = {}): Promise<types.Pieces> =>
  cut("separate_pieces", mesh, settings);

/** Cuts a mesh through its volume into closed pieces. It may be open, or of shells that pass through each other. */
export const shatter = (mesh: types.Mesh, settings: types.ShatterSettings = {}): Promise<types.Pieces> =>
  cut("shatter", mesh, settings);

/** Cuts a mesh by planes into closed pieces. Without any, it is halved. */
export const slice = (mesh: types.Mesh, settings: types.SliceSettings = {}): Promise<types.Pieces> =>
  cut("slice", mesh, settings);

/** Shatters a mesh, and bonds its pieces with the strengths of their substance. It stands until it is hit. */
export async function fracture(mesh: types.Mesh, settings: types.FractureSettings = {}): Promise<Breakable> {
  const { anchors = "floor", ...shattering } = settings;
  const arrays = arraysOf(mesh);
  const engine = await loaded();
  const answer = engine.ask<Cut>({ ...requestOf("shatter", shattering), anchors }, arrays);
  return new Breakable(engine, answer.json.id, piecesOf(answer), answer.json.bonds);
}
