// Loads the WebAssembly, and passes messages to it: JSON, and arrays that it names by their places.

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  call(): number;
}

export interface Answer<T> {
  json: T;
  /** The caller owns each, so it can be transferred from a worker. */
  array(place: number): ArrayBuffer;
}

const WORD = 4;

export class Engine {
  /** It ran out of memory or stack, and can't be trusted any more. */
  hasCrashed = false;

  constructor(private readonly exports: Exports) {}

  ask<T>(request: object, arrays: ArrayBufferView[] = []): Answer<T> {
    if (this.hasCrashed) throw new Error("flinders has been restarted since this was made");
    let parts: ArrayBuffer[];
    try {
      this.write([new TextEncoder().encode(JSON.stringify(request)), ...arrays]);
      parts = this.read(this.exports.call() >>> 0);
    } catch (cause) {
      this.hasCrashed = true;
      throw new Error("flinders has run out of memory; ask for fewer pieces or triangles", { cause });
    }
    const json = JSON.parse(new TextDecoder().decode(parts[0])) as T & { error?: string };
    if (json.error !== undefined) throw new Error(json.error);
    return { json, array: (place) => parts[place + 1] ?? new ArrayBuffer(0) };
  }

  /** A count of parts, and then each after its length. */
  private write(parts: ArrayBufferView[]): void {
    let at = this.exports.reserve(parts.reduce((sum, part) => sum + WORD + part.byteLength, WORD)) >>> 0;
    const { buffer } = this.exports.memory;
    new DataView(buffer).setUint32(at, parts.length, true);
    at += WORD;
    for (const part of parts) {
      new DataView(buffer).setUint32(at, part.byteLength, true);
      new Uint8Array(buffer).set(new Uint8Array(part.buffer, part.byteOffset, part.byteLength), at + WORD);
      at += WORD + part.byteLength;
    }
  }

  private read(start: number): ArrayBuffer[] {
    const { buffer } = this.exports.memory;
    const view = new DataView(buffer);
    let at = start + WORD;
    return Array.from({ length: view.getUint32(start, true) }, () => {
      const from = at + WORD;
      at = from + view.getUint32(at, true);
      return buffer.slice(from, at);
    });
  }
}

async function bytesAt(url: URL): Promise<BufferSource> {
  if (url.protocol === "file:") {
    // By a variable, so that a bundler for the web leaves it alone.
    const name = "node:fs/promises";
    const files = (await import(/* webpackIgnore: true */ /* @vite-ignore */ name)) as {
      readFile(url: URL): Promise<BufferSource>;
    };
    return files.readFile(url);
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`can't load ${url.href}: ${response.status}`);
  return response.arrayBuffer();
}

let compiled: Promise<WebAssembly.Module> | undefined;
let engine: Engine | undefined;

/**
 * Loads the WebAssembly now, instead of at the first cut. `source` is its address or its bytes, for a bundler that does
 * not find it beside the script.
 */
export async function load(source: URL | BufferSource = new URL("./flinders.wasm", import.meta.url)): Promise<void> {
  compiled ??= Promise.resolve(source instanceof URL ? bytesAt(source) : source).then(WebAssembly.compile);
  try {
    if (engine && !engine.hasCrashed) return;
    const instance = await WebAssembly.instantiate(await compiled);
    if (!engine || engine.hasCrashed) engine = new Engine(instance.exports as unknown as Exports);
  } catch (error) {
    compiled = undefined;
    throw error;
  }
}

export async function loaded(): Promise<Engine> {
  await load();
  return engine as Engine;
}
