// Files that are dropped on the page: copied into the graph's folder, and put to use.

import { add, put } from "./actions";
import { kindOf } from "./outline";
import { ask, complain, edit, send } from "./server";
import { get, set } from "./store";

const extension = (name: string) => name.split(".").at(-1)?.toLowerCase() ?? "";
const isModel = (file: File) => get().declarations.models.includes(extension(file.name));

/** Returns the file's path from the graph. It has another name if a different file has its own. */
export async function upload(file: File, folder = ""): Promise<string> {
  set({ uploading: file.name });
  try {
    const query = new URLSearchParams({ name: file.name, folder });
    return await ask<string>(`file?${query.toString()}`, { method: "PUT", body: file });
  } finally {
    set({ uploading: null });
  }
}

export function takeModel(model: string): void {
  const { graph, selected } = get();
  if (!graph.nodes.length) return send({ do: "start", model });
  const imports = graph.nodes.filter((node) => node.kind === "import");
  const target = imports.length === 1 ? imports[0] : imports.find((node) => selected.includes(node.id));
  const kind = graph.kinds.get("import");
  if (target) edit([put(target.id, "path", model)]);
  else if (kind) add(kind, null, { path: model });
}

function takeImage(path: string): void {
  const { graph, selected } = get();
  const member = graph.members.get(selected.at(-1) ?? "");
  const param = member && kindOf(graph, member).params.find((param) => param.picks === "images");
  if (member && param) edit([put(member.id, param.key, path)]);
  else complain(`${path} is in the graph's folder now. No selected node takes it.`);
}

export async function drop(files: File[]): Promise<void> {
  try {
    const models = files.filter(isModel);
    // A model finds its textures by name, so they get a folder in which no name is taken.
    const hasCompany = models.length > 0 && models.length < files.length;
    const folder = hasCompany ? await ask<string>(`folder?name=${encodeURIComponent(models[0]?.name ?? "")}`) : "";
    const paths = new Map<File, string>();
    for (const file of files) paths.set(file, await upload(file, folder));
    const [first = "", ...more] = (models.length ? models : files).map((file) => paths.get(file) ?? "");
    if (models.length) takeModel(first);
    else if (extension(first) === "toml") send({ do: "open", path: first });
    else if (first) takeImage(first);
    if (more.length) complain(`${more.join(", ")} can be chosen in the graph's folder now.`);
  } catch (error) {
    complain(error);
  }
}

/** Asks the system for files. */
export function browse(take: (files: File[]) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.addEventListener("change", () => take([...(input.files ?? [])]));
  input.click();
}
