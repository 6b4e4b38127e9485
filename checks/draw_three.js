// Draws a GLB with three.js in Chromium, under an even white light: GLB PNG WIDTH HEIGHT CAMERA_JSON.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { chromium } from "@playwright/test";

const [model, picture, width, height, camera] = process.argv.slice(2);
const imports = { three: "/build/three.module.js", "three/addons/": "/examples/jsm/" };
const html = `<script type="importmap">${JSON.stringify({ imports })}</script>`;

async function draw({ width, height, camera: { position, look_at, fov } }) {
  const three = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { scene } = await new GLTFLoader().loadAsync("/model.glb");
  scene.add(new three.AmbientLight("white", Math.PI));
  const view = new three.PerspectiveCamera(fov, width / height, 0.01, 100);
  view.position.fromArray(position);
  view.lookAt(...look_at);
  const renderer = new three.WebGLRenderer({ alpha: true, antialias: true, preserveDrawingBuffer: true });
  renderer.setSize(width, height);
  renderer.render(scene, view);
  return renderer.domElement.toDataURL().split(",")[1];
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-background-networking", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
const page = await browser.newPage();
// Every request is answered from the disk, so there is no server.
await page.route("**/*", (route) => {
  const { pathname } = new globalThis.URL(route.request().url());
  if (pathname === "/") return route.fulfill({ contentType: "text/html", body: html });
  return route.fulfill({ path: pathname === "/model.glb" ? model : join(import.meta.dirname, "node_modules/three", pathname) });
});
await page.goto("http://127.0.0.1/");
const png = await page.evaluate(draw, { width: Number(width), height: Number(height), camera: JSON.parse(camera) });
writeFileSync(picture, png, "base64");
await browser.close();
console.log("{}");
