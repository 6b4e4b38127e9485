// Files that are dropped on the page: copied into the graph's folder, and put to use.

import { add } from "./adding";
import { put } from "./changes";
import { messagesOf } from "./health";
import { kindOf } from "./outline";
import { ask, complain, edit, send } from "./server";
import { stemOf } from "./shots";
import { get, set } from "./store";
import { textOf } from "./values";

export interface Dropped {
  file: File;
  /** The folders that it lay in, from the one that was dropped. */
  folders: string[];
}

const extension = (name: string) => name.split(".").at(-1)?.toLowerCase() ?? "";
const isModel = ({ file }: Dropped) => get().declarations.models.includes(extension(file.name));
const isUsable = (one: Dropped) => isModel(one) || get().declarations.other_files.includes(extension(one.file.name));
const isHidden = (name: string) => name.startsWith(".") || name === "__MACOSX";

async function walk(entry: FileSystemEntry, folders: string[]): Promise<Dropped[]> {
  if (isHidden(entry.name)) return [];
  if (entry.isFile)
    return [{ file: await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends)), folders }];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Dropped[] = [];
  // A folder gives its entries in batches, of which the last is empty.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (!entries.length) return found;
    for (const inner of entries) found.push(...(await walk(inner, [...folders, entry.name])));
  }
}

/** The files of a drop, also those in its folders. */
export async function filesIn({ items }: DataTransfer): Promise<Dropped[]> {
  const lists = [...items].map(async (item) => {
    const entry = item.webkitGetAsEntry();
    const file = item.getAsFile();
    return entry?.isDirectory ? walk(entry, []) : file ? [{ file, folders: [] }] : [];
  });
  return (await Promise.all(lists)).flat();
}

/** Returns the file's path from the graph. It has another name if a different file has its own. */
export async function upload(file: File, folder = "", name = file.name): Promise<string> {
  set({ uploading: name });
  try {
    const query = new URLSearchParams({ name, folder });
    return await ask<string>(`file?${query.toString()}`, { method: "PUT", body: file });
  } finally {
    set({ uploading: null });
  }
}

/** Where a model of the graph looks for a file that it lacks, and how it spells the name. */
function placeOfMissing({ name }: File): { folder: string; name: string } | null {
  const { graph, state } = get();
  for (const node of graph.nodes.filter((node) => node.kind === "import")) {
    for (const { text, level } of messagesOf(graph, state?.result, node)) {
      const at = text.toLowerCase().lastIndexOf(name.toLowerCase());
      if (at < 0 || /[\w.-]/.test(text[at - 1] ?? "") || !/not found|can't read|went on without/.test(text)) continue;
      // A texture is found beside its model too, but a buffer only at the path that the error gives.
      const below = level === "error" ? (/`([^`]*)$/.exec(text.slice(0, at))?.[1] ?? "") : "";
      const path = textOf(node.values.path).replace(/[^/\\]*$/, () => below);
      return { folder: path, name: text.slice(at, at + name.length) };
    }
  }
  return null;
}

function takeModel(model: string, isNew: boolean): void {
  const { graph, selected } = get();
  if (isNew || !graph.nodes.length) return send({ do: "start", model, is_new: isNew });
  const imports = graph.nodes.filter((node) => node.kind === "import");
  const target = imports.length === 1 ? imports[0] : imports.find((node) => selected.includes(node.id));
  const kind = graph.kinds.get("import");
  if (!target) return kind && add(kind, null, { path: model });
  // The outputs that were named after the old model are named after the new one.
  const old = stemOf(textOf(target.values.path));
  const ends = graph.nodes.filter((node) => !kindOf(graph, node).outputs.length);
  const renamed = ends.flatMap(({ id, values: { path } }) =>
    old && stemOf(textOf(path)).startsWith(old)
      ? [
          put(
            id,
            "path",
            textOf(path).replace(/[^/\\]*$/, (name) => stemOf(model) + name.slice(old.length)),
          ),
        ]
      : [],
  );
  edit([put(target.id, "path", model), ...renamed]);
}

/** Returns whether a selected node took it. */
function takeImage(path: string): boolean {
  const { graph, selected } = get();
  const member = graph.members.get(selected.at(-1) ?? "");
  const param = member && kindOf(graph, member).params.find((param) => param.picks === "images");
  if (member && param) edit([put(member.id, param.key, path)]);
  return param !== undefined;
}

async function graphAmong(all: Dropped[]): Promise<Dropped | undefined> {
  for (const one of all) {
    if (extension(one.file.name) === "toml" && (await one.file.text()).includes("[[node]]")) return one;
  }
  return undefined;
}

/** Returns the paths of those that were not put to use. */
async function take(all: Dropped[], isNew: boolean): Promise<string[]> {
  const graph = await graphAmong(all);
  const main = graph ?? all.find(isModel);
  // A model finds its textures by name, so they get a folder in which no name is taken.
  const hasCompany = main && all.some((one) => one !== main && (graph || !isModel(one)));
  const top = hasCompany ? await ask<string>(`folder?name=${encodeURIComponent(main.file.name)}`) : "";
  const shared = Number(all.every(({ folders }) => folders[0] === all[0]?.folders[0]));
  const paths = new Map<Dropped, string>();
  for (const one of all) paths.set(one, await upload(one.file, top && [top, ...one.folders.slice(shared)].join("/")));

  const pathOf = (one: Dropped) => paths.get(one) ?? "";
  if (graph) send({ do: "open", path: pathOf(graph), is_beside: true });
  else if (main) takeModel(pathOf(main), isNew);
  if (main) return graph ? [] : all.filter((one) => one !== main && isModel(one)).map(pathOf);
  const [first, ...more] = paths.values();
  return first !== undefined && !takeImage(first) ? [first, ...more] : more;
}

/** With `isNew`, a model gets a graph of its own. */
export async function drop(dropped: Dropped[] | Promise<Dropped[]>, isNew: boolean): Promise<void> {
  const listed = (names: string[]) =>
    names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
  try {
    const all = (await dropped).filter(({ file }) => !isHidden(file.name));
    const rest: Dropped[] = [];
    for (const one of all.filter(isUsable).sort((a, b) => a.folders.length - b.folders.length)) {
      const place = isNew ? null : placeOfMissing(one.file);
      if (place) await upload(one.file, place.folder, place.name);
      else rest.push(one);
    }
    const unused = await take(rest, isNew);
    const skipped = all.filter((one) => !isUsable(one)).map(({ file }) => file.name);
    const remarks = [
      unused.length && `${listed(unused)} can be chosen in the graph's folder now.`,
      skipped.length && `Left out ${listed(skipped)}, which flinders does not read.`,
    ];
    set({ remark: remarks.filter(Boolean).join(" ") || null });
  } catch (error) {
    complain(error);
  }
}

/** Asks the system for files. */
export function browse(take: (files: Dropped[]) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.addEventListener("change", () => take([...(input.files ?? [])].map((file) => ({ file, folders: [] }))));
  input.click();
}
