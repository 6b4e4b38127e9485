// The camera, the lights and the ground. It draws only when something has changed.

import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Vector } from "../model/protocol";
import { Batches } from "./batches";
import { look } from "./shading";

const CELLS = 60;

/** A grid of side 1 that fades towards its rim. */
function ground(): three.LineSegments {
  const points: number[] = [];
  const colors: number[] = [];
  for (let line = -CELLS / 2; line <= CELLS / 2; line++) {
    for (let step = -CELLS / 2; step < CELLS / 2; step++) {
      for (const [x = 0, z = 0] of [
        [line, step],
        [line, step + 1],
        [step, line],
        [step + 1, line],
      ]) {
        points.push(x / CELLS, 0, z / CELLS);
        colors.push(1, 1, 1, (line % 5 ? 0.09 : 0.2) * Math.max(1 - (2 * Math.hypot(x, z)) / CELLS, 0));
      }
    }
  }
  const geometry = new three.BufferGeometry()
    .setAttribute("position", new three.Float32BufferAttribute(points, 3))
    .setAttribute("color", new three.Float32BufferAttribute(colors, 4));
  return new three.LineSegments(
    geometry,
    new three.LineBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
  );
}

export class Stage {
  readonly batches = new Batches();
  readonly scene = new three.Scene();
  /** What is drawn over the scene, and can't be picked. */
  readonly overlay = new three.Scene();
  readonly camera = new three.PerspectiveCamera(32);
  readonly orbit: OrbitControls;
  private readonly renderer: three.WebGLRenderer;
  private readonly grid = ground();
  private readonly picks = new three.WebGLRenderTarget(1, 1, { type: three.FloatType });
  private readonly sizer = new ResizeObserver(() => this.resize());
  private arePicksStale = true;
  private drawing: Promise<void> | null = null;
  private box = new three.Box3();
  private framed: three.Sphere | null = null;

  constructor(readonly canvas: HTMLCanvasElement) {
    this.renderer = new three.WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.toneMapping = three.NeutralToneMapping;
    this.renderer.autoClear = false;
    this.scene.add(new three.HemisphereLight(0xffffff, 0xb5aea4, 2));
    const key = new three.DirectionalLight(0xffffff, 1.7);
    key.position.set(-0.6, 0.9, 0.7);
    this.camera.add(key, key.target);
    this.camera.position.set(2, 1.3, 3);
    this.scene.add(this.camera, this.grid, this.batches.group);
    this.orbit = new OrbitControls(this.camera, canvas);
    this.orbit.zoomToCursor = true;
    this.orbit.addEventListener("change", () => void this.draw());
    this.sizer.observe(canvas);
    this.grid.scale.setScalar(4);
  }

  dispose(): void {
    this.sizer.disconnect();
    this.orbit.dispose();
    this.batches.show([], { rows: [], bends: [] });
    this.renderer.dispose();
  }

  private resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.picks.setSize(width, height);
    this.camera.aspect = width / height;
    this.render();
  }

  /** The camera follows a new model, and an old one only if it would lose it. Returns whether it did. */
  setBounds([min, max]: [Vector, Vector], isNew: boolean, motion: "none" | "spreads" | "falls"): boolean {
    this.box = new three.Box3(new three.Vector3(...min), new three.Vector3(...max));
    const size = this.box.getSize(new three.Vector3());
    if (motion !== "none") this.box.expandByVector(size.clone().multiplyScalar(0.11));
    // Rubble that slides towards the camera comes lower in the picture than the model's foot.
    if (motion === "falls") this.box.min.y -= 0.25 * size.y;
    const [now, then] = [this.box.getBoundingSphere(new three.Sphere()), this.framed];
    const differsBy = (factor: number) =>
      !then || now.radius > factor * then.radius || now.center.distanceTo(then.center) > (factor - 1) * then.radius;
    const moves = differsBy(isNew ? 1.2 : 4) || (isNew && now.radius < (then?.radius ?? 0) / 1.2);
    if (moves) this.frame();
    if (moves || isNew || min[1] < this.grid.position.y) this.grid.position.setY(min[1] - 1e-3 * now.radius);
    return moves;
  }

  frame(): void {
    const sphere = this.box.isEmpty()
      ? new three.Sphere(new three.Vector3(), 1)
      : this.box.getBoundingSphere(new three.Sphere());
    sphere.radius ||= 1;
    this.framed = sphere;
    const half = Math.atan(Math.tan(three.MathUtils.degToRad(this.camera.fov / 2)) * Math.min(this.camera.aspect, 1));
    const back = this.camera.position
      .clone()
      .sub(this.orbit.target)
      .setLength(sphere.radius / Math.sin(half));
    this.orbit.target.copy(sphere.center);
    this.camera.position.copy(sphere.center).add(back);
    const cell = 10 ** Math.round(Math.log10(sphere.radius / 5));
    this.grid.scale.setScalar(CELLS * cell);
    this.grid.position.set(
      Math.round(sphere.center.x / cell) * cell,
      this.grid.position.y,
      Math.round(sphere.center.z / cell) * cell,
    );
    this.orbit.update();
    void this.draw();
  }

  /** It is done once the picture is on the canvas. */
  draw(keepsPicks = false): Promise<void> {
    this.arePicksStale ||= !keepsPicks;
    return (this.drawing ??= new Promise((resolve) =>
      requestAnimationFrame(() => {
        this.drawing = null;
        this.render();
        resolve();
      }),
    ));
  }

  private render(): void {
    const distance = this.camera.position.distanceTo(this.orbit.target);
    Object.assign(this.camera, { near: distance / 100, far: 100 * Math.max(distance, this.framed?.radius ?? 0) });
    this.camera.updateProjectionMatrix();
    this.renderer.clear();
    this.renderer.render(this.scene, this.camera);
    this.renderer.render(this.overlay, this.camera);
  }

  /** The batch and the row at a pixel of the canvas. */
  pick(x: number, y: number): [number, number] | null {
    const [batch = 0, row = 0] = this.picked(x, y);
    return batch > 0 ? [batch - 1, row] : null;
  }

  /** The point of the scene at a pixel, and the direction in which it is seen. */
  pointAt(x: number, y: number): { point: three.Vector3; ray: three.Vector3 } | null {
    const [batch = 0, , distance = 0] = this.picked(x, y);
    const caster = new three.Raycaster();
    const { clientWidth, clientHeight } = this.canvas;
    caster.setFromCamera(new three.Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight), this.camera);
    return batch > 0 ? { point: caster.ray.at(distance, new three.Vector3()), ray: caster.ray.direction } : null;
  }

  private picked(x: number, y: number): Float32Array {
    if (this.arePicksStale) {
      const materials = this.batches.drawn.flatMap((drawn) => drawn.mesh.material);
      const setPicking = (isPicking: boolean) => {
        look.picking.value = Number(isPicking);
        this.grid.visible = !isPicking;
        for (const material of materials) {
          material.blending = isPicking ? three.NoBlending : three.NormalBlending;
          material.userData.writesDepth ??= material.depthWrite;
          material.depthWrite = isPicking || material.userData.writesDepth === true;
        }
        this.renderer.setRenderTarget(isPicking ? this.picks : null);
      };
      setPicking(true);
      this.renderer.clear();
      this.renderer.render(this.scene, this.camera);
      setPicking(false);
      this.arePicksStale = false;
    }
    const pixel = new Float32Array(4);
    this.renderer.readRenderTargetPixels(this.picks, Math.floor(x), this.picks.height - 1 - Math.floor(y), 1, 1, pixel);
    return pixel;
  }
}
