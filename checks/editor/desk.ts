// Starts the editor in a scratch folder, and works it as an artist would.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { PNG } from "pngjs";

export const ROOT = resolve(import.meta.dirname, "../..");
/** Whether to try every asset and example, as checks/sweep.sh does. */
export const IS_SWEEP = Boolean(process.env.FLINDERS_SWEEP);
export const SHOTS = join(process.env.FLINDERS_CORPUS ?? join(ROOT, "../shared/corpus"), "../shots");
export const BINARY = process.env.FLINDERS_BINARY ?? join(ROOT, "target/debug/flinders");

export interface Blot {
  count: number;
  x: number;
  y: number;
  bottom: number;
}

/** An OBJ of cubes, each of one colour: its name, side, and the corner that is least in x, y and z. */
export function cubes(...all: [string, number, number, number, number][]): Record<string, string> {
  const faces = ["1 3 4 2", "5 6 8 7", "1 2 6 5", "3 7 8 4", "1 5 7 3", "2 4 8 6"];
  const lines = all.flatMap(([color, side, x, y, z], index) => [
    `usemtl ${color}`,
    ...[0, 1, 2, 3, 4, 5, 6, 7].map(
      (k) => `v ${x + side * (k & 1)} ${y + side * ((k >> 1) & 1)} ${z + side * (k >> 2)}`,
    ),
    ...faces.map((face) => `f ${face.replace(/\d/g, (point) => String(Number(point) + 8 * index))}`),
  ]);
  const colors = "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\nnewmtl blue\nKd 0 0 1\n";
  return { "kit.obj": ["mtllib kit.mtl", ...lines, ""].join("\n"), "kit.mtl": colors };
}

export class Desk {
  readonly folder = fs.mkdtempSync(join(tmpdir(), "flinders-"));
  private server?: ChildProcess;

  constructor(readonly page: Page) {}

  /** The page's own address, with its token. */
  address = "";

  path = (name: string) => join(this.folder, name);
  read = (name: string) => fs.readFileSync(this.path(name));
  text = (name: string) => this.read(name).toString();
  button = (name: string) => this.page.getByRole("button", { name, exact: true });
  node = (id: string) => this.page.locator(`[data-node="${id}"]`);
  row = (key: string) => this.page.locator(`.row[data-key="${key}"]`);
  field = (name: string) => this.page.getByRole("textbox", { name, exact: true });
  radio = (name: string) => this.page.getByRole("radio", { name, exact: true });
  canvas = () => this.page.locator("canvas");

  write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), text);
    }
  }

  copy(sample: string) {
    fs.copyFileSync(resolve(ROOT, sample), this.path(basename(sample)));
  }

  flinders(...words: string[]) {
    return JSON.parse(execFileSync(BINARY, [...words, "--json", "--quiet"], { cwd: this.folder, encoding: "utf8" }));
  }

  async start(...words: string[]) {
    const server = spawn(BINARY, ["edit", ...words, "--no-open"], {
      cwd: this.folder,
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.server = server;
    const [address] = await once(createInterface(server.stdout), "line");
    this.address = address;
    await this.page.goto(address);
  }

  async kill() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
    this.server = undefined;
  }

  async drop(files: Record<string, string>) {
    const dataTransfer = await this.page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
      return transfer;
    }, files);
    await this.page.dispatchEvent(".app", "drop", { dataTransfer });
  }

  /** Drops files and folders of the disk, as the system does. */
  async dropPaths(...files: string[]) {
    const system = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    const send = (type: "dragEnter" | "dragOver" | "drop") =>
      system.send("Input.dispatchDragEvent", { type, x: 400, y: 300, data });
    await send("dragEnter");
    // The system repeats this for as long as the files hover.
    await expect(async () => {
      await send("dragOver");
      await expect(this.page.locator(".app.dropping")).toBeVisible({ timeout: 500 });
    }).toPass();
    await send("drop");
  }

  /** Opens a graph of a red cube whose simulation has these rules, one a line, and goes inside that. */
  async simulate(...rules: string[]) {
    const source = 'id = "source", kind = "object_to_particle", mesh = { from = "model" }, group = "whole"';
    const lines = [source, ...rules].map((rule) => `  { ${rule} },\n`).join("");
    const model = '[[node]]\nid = "model"\nkind = "import"\npath = "kit.obj"\n';
    const graph = `format = 1\nframes = "0..48"\n${model}[[node]]\nid = "sim"\nkind = "simulation"\nrule = [\n${lines}]\n`;
    this.write({ ...cubes(["red", 1, 0, 0.25, 0]), "a.toml": graph });
    await this.start("a.toml");
    await this.node("sim").getByRole("button", { name: /Open/ }).click();
    await this.settle();
  }

  /** The graph's text, once it is saved. */
  async saved(name = "a.toml") {
    await this.page.keyboard.press("Control+s");
    await this.settle();
    await expect(this.page.locator(".file")).toHaveAttribute("data-dirty", "false");
    return this.text(name);
  }

  /** Waits for a simulation to end, and stops it at a frame. */
  async pauseAt(frame: number) {
    await this.type("Current frame", String(frame));
    await expect(this.page.locator(".level")).toContainText("%", { timeout: 90_000 });
    await this.settle();
  }

  async wire(from: Locator, to: Locator) {
    await this.drag(await this.centre(from), await this.centre(to));
  }

  port = (id: string, side: string) => this.node(id).locator(`.${side} .react-flow__handle`).first();

  async settle() {
    await expect(this.page.locator(".viewport")).toHaveAttribute("data-current", "true");
  }

  async select(id: string) {
    await this.node(id).locator("header b").click();
  }

  async type(label: string, text: string) {
    const field = this.field(label);
    await field.fill(text);
    await field.press("Enter");
  }

  async choose(label: string) {
    await this.page.getByRole("menuitem", { name: label, exact: true }).click();
  }

  async add(label: string) {
    await this.page.getByRole("button", { name: /^Add (node|rule)$/ }).click();
    await this.page.keyboard.type(label);
    await this.page.keyboard.press("Enter");
  }

  /** Drags across `thing`, between two shares of its width. */
  async slide(thing: Locator, from: number, to: number) {
    await thing.scrollIntoViewIfNeeded();
    const { x, y, width, height } = (await thing.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
    await this.drag([x + from * width, y + height / 2], [x + to * width, y + height / 2]);
  }

  async drag(from: number[], to: number[]) {
    await this.page.mouse.move(from[0], from[1]);
    await this.page.mouse.down();
    await this.page.mouse.move(to[0], to[1], { steps: 6 });
    await this.page.mouse.up();
  }

  async centre(thing: Locator) {
    await thing.hover();
    const { x, y, width, height } = (await thing.boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
    return [x + width / 2, y + height / 2];
  }

  async save() {
    await this.button("Save").click();
    await expect(this.page.locator(".file")).toHaveAttribute("data-dirty", "false");
  }

  /** Returns the name of the file. */
  async export() {
    await this.page.getByTitle("Ctrl+E").click();
    return this.written();
  }

  async written() {
    const notice = this.page.locator(".notice", { hasText: "Wrote" });
    const name = (await notice.locator("p").innerText({ timeout: 90_000 })).replace("Wrote ", "");
    await notice.getByRole("button", { name: "Close" }).click();
    await expect(notice).toBeHidden();
    return name;
  }

  /** The pixels of the settled canvas for which `holds` is true: how many, their centre on the page, and their lowest line. */
  async blot(holds: (red: number, green: number, blue: number) => boolean): Promise<Blot> {
    await this.page.mouse.move(0, 0);
    await this.settle();
    const box = (await this.canvas().boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
    // The tools lie over its top and its bottom.
    const clip = { ...box, y: box.y + 40, height: box.height - 70 };
    const { data, width } = PNG.sync.read(await this.page.screenshot({ clip }));
    const blot = { count: 0, x: 0, y: 0, bottom: 0 };
    for (let at = 0; at < data.length / 4; at++) {
      if (!holds(data[4 * at], data[4 * at + 1], data[4 * at + 2])) continue;
      blot.bottom = clip.y + Math.floor(at / width);
      Object.assign(blot, { count: blot.count + 1, x: blot.x + (at % width), y: blot.y + Math.floor(at / width) });
    }
    return { ...blot, x: clip.x + blot.x / blot.count, y: clip.y + blot.y / blot.count };
  }

  red = () => this.blot((r, g, b) => r > 90 && r > 2 * Math.max(g, b));
  green = () => this.blot((r, g, b) => g > 90 && g > 2 * Math.max(r, b));
  blue = () => this.blot((r, g, b) => b > 110 && b > 2 * Math.max(r, g));
  bright = () => this.blot((r, g, b) => Math.max(r, g, b) > 140);
}

export const test = base.extend<{ desk: Desk }>({
  desk: async ({ page }, use) => {
    const [desk, faults] = [new Desk(page), [] as string[]];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (message) =>
        /THREE\.|Content Security/.test(message.text()) && message.type() === "error" && faults.push(message.text()),
    );
    page.on("request", (request) => request.url().startsWith("http://127.0.0.1:") || faults.push(request.url()));
    await use(desk);
    await desk.kill();
    fs.rmSync(desk.folder, { recursive: true });
    expect(faults).toEqual([]);
  },
});
