// Starts an export, once it is sure to write what the artist sees.

import { add } from "./adding";
import { put } from "./changes";
import { endsIn, idOf, isBypassed } from "./outline";
import { edit, send } from "./server";
import { get, set, shownNode } from "./store";

/** Runs one end of the graph, or each Export node. The server asks before it replaces a file. */
export const write = (id: string | null = null): void => send({ do: "export", id, asks: true });

/** Runs the graph's Export nodes, after adding one for what is in view if it has none. */
export function exportAll(): void {
  const { graph } = get();
  const from = shownNode(get());
  const kind = graph.kinds.get("export");
  const ends = graph.nodes.filter((node) => node.kind === "export" && !isBypassed(node));
  const inputs = ends.flatMap((end) => endsIn(end.values.input).map(idOf));
  const [end] = ends;
  if (!end && kind && from) add(kind, null, { input: { from } });
  if (!end || !from || inputs.includes(from)) return write();

  const rewire = () => {
    edit([put(end.id, "input", { from })]);
    write(end.id);
  };
  const wired = inputs.join(", ");
  const answers = [{ label: `Export ${from}`, run: rewire }];
  if (wired) answers.push({ label: `Export ${wired}`, run: () => write() });
  set({ question: { text: `You are looking at ${from}, but Export is wired to ${wired || "nothing"}.`, answers } });
}
