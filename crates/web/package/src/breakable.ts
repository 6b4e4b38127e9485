// Pieces that hold together until they are hit or overloaded.

import type { Engine } from "./engine.js";
import type { Bond, Hit, Island, Pieces } from "./types.js";

function vector(name: string, lanes: ArrayLike<number>): number[] {
  const all = Array.from(lanes);
  if (all.length !== 3 || !all.every(Number.isFinite)) throw new Error(`\`${name}\` must be three finite numbers`);
  return all;
}

function amount(name: string, value: number): number {
  if (!Number.isFinite(value)) throw new Error(`\`${name}\` must be a finite number`);
  return value;
}

/**
 * Your physics engine moves the pieces, and this says which have come apart. Each change returns the islands that have
 * just come loose. Take those from the body that had them, and make them a new one.
 */
export class Breakable {
  constructor(
    private readonly engine: Engine,
    private readonly id: number,
    readonly pieces: Pieces,
    readonly bonds: Bond[],
    private readonly loose = new Set<number>(),
  ) {}

  /** Whether a piece still has a way to an anchor. */
  isAttached(piece: number): boolean {
    return piece in this.pieces && !this.loose.has(piece);
  }

  /** Breaks what the stresses of a blow overload. They follow from its energy and the substance. */
  hit({ point, velocity, mass }: Hit): Island[] {
    const blow = { point: vector("point", point), velocity: vector("velocity", velocity), mass: amount("mass", mass) };
    return this.change({ do: "hit", ...blow });
  }

  /** Breaks every bond within `radius` of `centre`, however strong it is. */
  damage(centre: ArrayLike<number>, radius: number): Island[] {
    return this.change({ do: "damage", centre: vector("centre", centre), radius: amount("radius", radius) });
  }

  /** Breaks what can't bear its weight, until the rest stands. `gravity` is 1 on Earth; more brings it down sooner. */
  settle(gravity = 1): Island[] {
    return this.change({ do: "settle", gravity: amount("gravity", gravity) });
  }

  /** For each piece, its stress under that `gravity` as a share of its strength. It is 0 for one that is loose. */
  stresses(gravity = 1): Float32Array {
    return new Float32Array(this.ask<number[]>({ do: "stresses", gravity: amount("gravity", gravity) }));
  }

  /** Another of the same thing, as it is now. The two share their pieces, so this is quick. */
  clone(): Breakable {
    return new Breakable(this.engine, this.ask({ do: "clone" }), this.pieces, this.bonds, new Set(this.loose));
  }

  /** Frees its memory in the WebAssembly. */
  dispose(): void {
    if (!this.engine.hasCrashed) this.ask({ do: "dispose" });
  }

  private ask<T>(request: object): T {
    return this.engine.ask<T>({ ...request, id: this.id }).json;
  }

  private change(request: object): Island[] {
    const islands = this.ask<Island[]>(request);
    for (const piece of islands.flat()) this.loose.add(piece);
    return islands;
  }
}
