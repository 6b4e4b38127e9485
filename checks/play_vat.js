// Plays vertex-animation textures in Chromium with the player that came with them. Prints, for each frame given at
// 24 fps, the box of each fragment that shows, as its vertex shader placed it.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { chromium } from "@playwright/test";

const [stem, ...frames] = process.argv.slice(2);
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const args = ["--disable-background-networking", "--use-angle=swiftshader", "--enable-unsafe-swiftshader"];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage();
const imports = { three: "/three/build/three.module.js", "three/addons/": "/three/examples/jsm/" };
// Every request is answered from files, so there is no server.
await page.route("**/*", (route) => {
  const path = decodeURIComponent(new globalThis.URL(route.request().url()).pathname);
  if (path === "/") return route.fulfill({ contentType: "text/html", body: `<script type="importmap">${JSON.stringify({ imports })}</script>` });
  return route.fulfill({ path: resolve(path.startsWith("/three/") ? `${import.meta.dirname}/node_modules` : ".", `.${path}`) });
});
await page.goto("http://player.invalid/");

async function play([stem, frames]) {
  const THREE = await import("three");
  const player = await (await import(`/${stem}.vat.js`)).loadVat(`${stem}.vat.json`);
  const [renderer, side, meshes] = [new THREE.WebGLRenderer(), 512, []];
  player.object.traverse((mesh) => mesh.isMesh && meshes.push(mesh));
  const target = new THREE.WebGLRenderTarget(side, side, { type: THREE.FloatType });
  // Each vertex is drawn to a pixel of its own, with its place for a colour.
  const clouds = meshes.map(({ geometry, material }) => {
    const probe = new THREE.MeshBasicMaterial({ blending: THREE.NoBlending });
    probe.onBeforeCompile = (shader) => {
      material.onBeforeCompile(shader);
      const pixel = `(vec2(gl_VertexID % ${side}, gl_VertexID / ${side}) + 0.5) / ${side / 2}.0 - 1.0`;
      const end = `found = vec4(transformed, vatPlace.w); gl_PointSize = 1.0; gl_Position = vec4(${pixel}, 0.0, 1.0); }`;
      shader.vertexShader = `varying vec4 found;\n${shader.vertexShader.replace(/}\s*$/, end)}`;
      shader.fragmentShader = "varying vec4 found; void main() { gl_FragColor = found; }";
    };
    return Object.assign(new THREE.Points(geometry.clone().setIndex(null), probe), { frustumCulled: false });
  });
  renderer.render(player.object, new THREE.PerspectiveCamera());
  if (renderer.info.programs.some((program) => program.diagnostics?.runnable === false)) throw new Error("the shader does not compile");
  renderer.setRenderTarget(target);
  return frames.map((frame) => {
    player.setTime(frame / 24);
    const [boxes, pixels] = [{}, new Float32Array(4 * side * side)];
    for (const cloud of clouds) {
      renderer.render(cloud, new THREE.Camera());
      renderer.readRenderTargetPixels(target, 0, 0, side, side, pixels);
      const texels = cloud.geometry.attributes.uv1;
      for (let at = 0; at < texels.count; at++) {
        if (pixels[4 * at + 3] > 0) (boxes[texels.getX(at)] ??= new THREE.Box3()).expandByPoint(new THREE.Vector3().fromArray(pixels, 4 * at));
      }
    }
    return Object.values(boxes).map((box) => [box.min.toArray(), box.max.toArray()]);
  });
}
console.log(JSON.stringify(await page.evaluate(play, [stem, frames])));
await browser.close();
