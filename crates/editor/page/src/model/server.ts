// Talks to the server. Addresses are relative, so each carries the token that is in the page's own.

import type { Command, Declarations, Edit, State } from "./protocol";
import { get, set, type Store, update, useStore, wantedView } from "./store";

/** How long a drag waits for its last step to be drawn before it outdates it, in ms. */
const PATIENCE = 250;

/** Only one tab edits at a time, and that is the one which was opened last. */
const TAB = crypto.randomUUID();

export const isElsewhere = ({ state, queue }: Store): boolean =>
  Boolean(state?.tab) && state?.tab !== TAB && !queue.some((command) => command.do === "attend");

export async function request(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(`api/${path}`, init);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export async function ask<T>(path: string, init?: RequestInit): Promise<T> {
  return (await (await request(path, init)).json()) as T;
}

export function complain(error: unknown): void {
  set({ complaint: error instanceof Error ? error.message : String(error) });
}

function newer(state: State | null): State | null {
  const old = get().state;
  return old && (!state || old.serial > state.serial) ? old : state;
}

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Follows the server's state for as long as the page lives. */
export async function connect(): Promise<void> {
  useStore.subscribe((store) => {
    const isBehind = store.state?.tab === TAB && store.state.viewed !== wantedView(store);
    if (isBehind && !store.queue.length && !store.isLost) send({ do: "view" });
  });
  for (;;) {
    try {
      const isFirst = !get().state;
      if (isFirst) set({ declarations: await ask<Declarations>("declarations") });
      const state = await ask<State>(`state?after=${get().isLost ? 0 : (get().state?.serial ?? 0)}`);
      if (get().isLost) set({ isLost: false });
      update(newer(state) ?? state, get().queue);
      if (isFirst) send({ do: "attend" });
      await pause(20);
    } catch {
      set({ isLost: true });
      await pause(1000);
    }
  }
}

let sending: Command | undefined;
let isDraining = false;

/** Commands go one at a time, in order. Steps of one gesture that are still waiting give way to the latest. */
export function send(command: Command): void {
  const { state, queue } = get();
  if (!state || (isElsewhere(get()) && command.do !== "attend")) return;
  // What was said about the graph as it was no longer holds.
  if (command.do !== "view") set({ complaint: null, question: null });
  const last = queue.at(-1);
  const gesture = (one?: Command) => (one?.do === "edit" ? one.gesture : null);
  const replaces = gesture(command) !== null && gesture(command) === gesture(last) && last !== sending;
  update(state, [...(replaces ? queue.slice(0, -1) : queue), command]);
  if (!isDraining) void drain();
}

async function drain(): Promise<void> {
  isDraining = true;
  // The caller may select what it has just added, and that belongs in the same request.
  await Promise.resolve();
  while ((sending = get().queue[0])) {
    const command = sending;
    let answer: State | null = null;
    try {
      const body = JSON.stringify({ ...command, viewed: wantedView(get()), tab: TAB });
      answer = await ask<State>("command", { method: "POST", headers: { "content-type": "application/json" }, body });
    } catch (error) {
      if (error instanceof TypeError) set({ isLost: true });
      else complain(error);
    }
    const state = newer(answer);
    if (state) update(state, get().queue.slice(1));
    if (command.do === "edit" && command.gesture !== null) {
      const isCooking = () => get().drawnAs !== get().state?.asked;
      for (let waited = 0; waited < PATIENCE && isCooking(); waited += 5) await pause(5);
    }
  }
  isDraining = false;
}

/** Edits with one `gesture` are one step to undo. */
export function edit(edits: Edit[], gesture: string | null = null): void {
  if (edits.length) send({ do: "edit", edits, gesture });
}

export const newGesture = (): string => crypto.randomUUID();

/** Blobs by number. They come as one body, each after its length and padded to four bytes. */
export async function fetchBlobs(numbers: number[]): Promise<Map<number, ArrayBuffer>> {
  const blobs = new Map<number, ArrayBuffer>();
  for (let start = 0; start < numbers.length; start += 500) {
    const some = numbers.slice(start, start + 500);
    const body = await (await request(`blobs?numbers=${some.join(",")}`)).arrayBuffer();
    let at = 0;
    for (const number of some) {
      const length = new DataView(body).getUint32(at, true);
      blobs.set(number, body.slice(at + 4, at + 4 + length));
      at += 4 + Math.ceil(length / 4) * 4;
    }
  }
  return blobs;
}
