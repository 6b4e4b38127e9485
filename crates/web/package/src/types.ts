// What the package takes and gives. Lengths are metres, and Y is up.

export type Vector = [number, number, number];

/** Triangles as a renderer holds them. Vertices at one position count as one point, so seams do no harm. */
export interface Mesh {
  /** x, y and z of each vertex. */
  positions: ArrayLike<number>;
  /** Three vertices for each triangle, anticlockwise from outside. Without it, each three in turn. */
  indices?: ArrayLike<number>;
  /** The pieces have normals and UVs if the mesh has. */
  normals?: ArrayLike<number>;
  uvs?: ArrayLike<number>;
  /** The number of each triangle's material. Without it, all have the material 0. */
  materials?: ArrayLike<number>;
}

/** A run of a piece's indices that has one material. */
export interface Group {
  start: number;
  count: number;
  /** The number of one of the mesh's materials, or past those, of a new one. */
  material: number;
  /** Its faces were made by the cut. */
  isInside: boolean;
}

/** One piece, where it lies in the whole. */
export interface Piece {
  positions: Float32Array;
  indices: Uint32Array;
  normals?: Float32Array;
  uvs?: Float32Array;
  groups: Group[];
  /** The centre of its box. */
  centre: Vector;
  volume: number;
  mass: number;
}

/** A material that a cut has made, such as the inside of a substance. */
export interface Material {
  /** The number by which groups name it. */
  number: number;
  name: string;
  /** Linear red, green and blue. */
  color: Vector;
  roughness: number;
  /** JPEG files. V runs down them, as in glTF. */
  colorMap?: Uint8Array<ArrayBuffer>;
  normalMap?: Uint8Array<ArrayBuffer>;
}

export interface Note {
  code: string;
  text: string;
}

export type Pieces = Piece[] & { materials: Material[]; notes: Note[] };

/** A number in SI units, or text with a unit, such as "20cm" or "2%". */
export type Amount = number | string;

/** The keys are those of the nodes, and any that is not listed here can be given too. */
export type Settings = Record<string, Amount | boolean | ArrayLike<Amount | ArrayLike<Amount>> | undefined>;

export interface SeparateSettings extends Settings {
  by?: "connected" | "body" | "shell";
  /** Smaller pieces are dropped. */
  min_size?: Amount;
}

export type Substance =
  | "concrete"
  | "stone"
  | "brick"
  | "plaster"
  | "ceramic"
  | "glass"
  | "tempered_glass"
  | "wood"
  | "ice";

export interface ShatterSettings extends Settings {
  /** About how many pieces; 100 without it. */
  count?: number;
  exact_count?: boolean;
  seed?: number;
  /** Without one, the pieces are plain Voronoi cells, which are the quickest to make. */
  substance?: Substance;
  /** Where it is hit. The pieces there are small. */
  at?: ArrayLike<number>;
  /** Leave only walls this thick. */
  hollow?: Amount;
  /** About how many triangles jagged cracks add to each piece. */
  detail?: number;
}

export interface SliceSettings extends Settings {
  /** For each plane, a point on it and then its normal. */
  planes?: ArrayLike<number | ArrayLike<number>>;
  /** Into how many it is cut along x, y and z. */
  grid?: ArrayLike<number>;
  /** The size of a box that each piece must fit into. */
  fit?: ArrayLike<Amount>;
}

export interface FractureSettings extends ShatterSettings {
  /** What holds it to the world: the faces on which it stands, the rim of a pane, nothing, or some pieces. */
  anchors?: "floor" | "frame" | "none" | number[];
}

/** The faces over which two pieces hold each other. */
export interface Bond {
  pieces: [number, number];
  area: number;
  centre: Vector;
}

/** A blow, in the coordinates of the unbroken mesh. */
export interface Hit {
  point: ArrayLike<number>;
  /** Those of the thing that hits. */
  velocity: ArrayLike<number>;
  mass: number;
}

/** The numbers of some pieces that have just come loose, and still hold each other. */
export type Island = number[];
