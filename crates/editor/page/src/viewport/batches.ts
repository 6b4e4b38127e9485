// The scene's geometry on the graphics card. Only blobs that it does not hold yet are fetched.

import * as three from "three";

import type { Batch, Paint } from "../model/protocol";
import { fetchBlobs } from "../model/server";
import { type Lookup, material, ROW, table } from "./shading";

const WRAPS = [three.RepeatWrapping, three.ClampToEdgeWrapping, three.MirroredRepeatWrapping];

export interface Drawn {
  batch: Batch;
  mesh: three.Mesh<three.InstancedBufferGeometry, three.MeshStandardMaterial[]>;
  lookup: Lookup;
  rows: Float32Array;
}

/** For each batch: its rows, and if it deforms, an offset and a quaternion for each point. */
export interface Frame {
  rows: Float32Array[];
  bends: Float32Array[];
}

/** All of a batch but where its points are. */
const identityOf = (batch: Batch) => JSON.stringify({ ...batch, points: 0, measures: 0 });
const imagesOf = (batch: Batch) => batch.runs.flatMap((run) => run.paint.image ?? []);

export class Batches {
  readonly group = new three.Group();
  drawn: Drawn[] = [];
  private blobs = new Map<number, ArrayBuffer>();
  private textures = new Map<number, three.Texture>();
  private hasTextures = true;

  /** Fetches what `batches` need. Nothing that is drawn changes yet. */
  async load(batches: Batch[]): Promise<void> {
    const numbers = batches.flatMap((it) => [it.points, it.corners, it.normals, it.uvs, it.colors, ...imagesOf(it)]);
    const needed = new Set(numbers.flatMap((number) => number ?? []));
    const fetched = await fetchBlobs([...needed].filter((number) => !this.blobs.has(number)));
    this.blobs = new Map([...this.blobs, ...fetched].filter(([number]) => needed.has(number)));
    for (const { paint } of batches.flatMap((batch) => batch.runs)) await this.decode(paint);
  }

  private async decode({ image, wrap }: Paint): Promise<void> {
    if (image === null || this.textures.has(image)) return;
    const bitmap = await createImageBitmap(new Blob([this.blob(image)]), { premultiplyAlpha: "none" }).catch(
      () => null,
    );
    if (!bitmap) return;
    const texture = new three.Texture(bitmap, undefined, WRAPS[wrap[0]], WRAPS[wrap[1]]);
    this.textures.set(
      image,
      Object.assign(texture, { colorSpace: three.SRGBColorSpace, flipY: false, anisotropy: 4, needsUpdate: true }),
    );
  }

  private blob(number: number): ArrayBuffer {
    return this.blobs.get(number) ?? new ArrayBuffer(0);
  }

  /** Shows loaded batches, each with its rows. */
  show(batches: Batch[], { rows, bends }: Frame): void {
    const old = new Map(this.drawn.map((drawn) => [identityOf(drawn.batch), drawn]));
    const spare = new Set(this.drawn);
    this.drawn = batches.map((batch, index) => {
      const kept = old.get(identityOf(batch));
      const drawn = kept && spare.delete(kept) ? kept : this.build(batch);
      const { lookup, mesh } = drawn;
      if (drawn.batch.points !== batch.points)
        lookup.points.value = table(new Float32Array(this.blob(batch.points)), lookup.points.value);
      Object.assign(drawn, { batch, rows: rows[index] ?? new Float32Array() });
      lookup.rows.value = table(drawn.rows, lookup.rows.value);
      const bend = bends[index];
      lookup.isBent.value = Boolean(bend?.length);
      if (bend?.length) lookup.bends.value = table(bend, lookup.bends.value);
      lookup.batch.value = index;
      mesh.geometry.instanceCount = drawn.rows.length / ROW / Math.max(batch.slots, 1);
      mesh.visible = drawn.rows.length > 0;
      return drawn;
    });
    for (const { mesh, lookup } of spare) {
      mesh.removeFromParent();
      const tables = [lookup.points.value, lookup.rows.value, lookup.bends.value];
      for (const part of [mesh.geometry, ...mesh.material, ...tables]) part.dispose();
    }
    const used = new Set(batches.flatMap(imagesOf));
    for (const [number, texture] of this.textures)
      if (!used.has(number) && this.textures.delete(number)) texture.dispose();
    this.setTextures(this.hasTextures);
  }

  setTextures(hasTextures: boolean): void {
    this.hasTextures = hasTextures;
    for (const { batch, mesh } of this.drawn) {
      mesh.material.forEach((material, run) => {
        const map =
          (hasTextures && batch.uvs !== null && this.textures.get(batch.runs[run]?.paint.image ?? -1)) || null;
        if (material.map !== map) Object.assign(material, { map, needsUpdate: true });
      });
    }
  }

  private build(batch: Batch): Drawn {
    const geometry = new three.InstancedBufferGeometry();
    const attribute = (name: string, number: number | null, make: (bytes: ArrayBuffer) => three.BufferAttribute) => {
      if (number !== null) geometry.setAttribute(name, make(this.blob(number)));
    };
    attribute("position", batch.corners, (bytes) => new three.BufferAttribute(new Float32Array(bytes), 3));
    attribute("normal", batch.normals, (bytes) => new three.BufferAttribute(new Int8Array(bytes), 4, true));
    attribute("uv", batch.uvs, (bytes) => new three.BufferAttribute(new Float32Array(bytes), 2));
    attribute("color", batch.colors, (bytes) => new three.BufferAttribute(new Uint16Array(bytes), 4, true));
    geometry.boundingSphere = new three.Sphere(new three.Vector3(), Infinity);
    let start = 0;
    batch.runs.forEach(({ triangles }, run) => {
      geometry.addGroup(start, 3 * triangles, run);
      start += 3 * triangles;
    });
    const lookup = {
      points: { value: table(new Float32Array(this.blob(batch.points))) },
      rows: { value: table(new Float32Array()) },
      bends: { value: table(new Float32Array()) },
      isBent: { value: false },
      slots: { value: batch.slots },
      batch: { value: 0 },
    };
    const mesh = new three.Mesh(
      geometry,
      batch.runs.map((run) => material(run.paint, lookup, geometry)),
    );
    mesh.frustumCulled = false;
    this.group.add(mesh);
    return { batch, mesh, lookup, rows: new Float32Array() };
  }
}
