// The camera, the lights and the ground. It draws only when something has changed.

import * as three from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { RoomEnvironment } from "three/addons/environments/RoomEnvironment.js";

import type { Vector } from "../model/protocol";
import { Batches } from "./batches";
import { look } from "./shading";

export class Stage {
  readonly batches = new Batches();
  readonly scene = new three.Scene();
  /** What is drawn over the scene, and can't be picked. */
  readonly overlay = new three.Scene();
  readonly camera = new three.PerspectiveCamera(32);
  readonly orbit: OrbitControls;
  private readonly renderer: three.WebGLRenderer;
  private readonly grid = new three.GridHelper(1, 40, 0x4a5160, 0x333843);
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
    const maker = new three.PMREMGenerator(this.renderer);
    this.scene.environment = maker.fromScene(new RoomEnvironment(), 0.04, 0.1, 100, { size: 32 }).texture;
    this.scene.environmentIntensity = 0.45;
    maker.dispose();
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
    this.batches.show([], []);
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

  /** The camera moves only if it would lose the scene, or see it as a speck. Returns whether it did. */
  setBounds([min, max]: [Vector, Vector], isNew: boolean): boolean {
    this.box = new three.Box3(new three.Vector3(...min), new three.Vector3(...max));
    const [now, then] = [this.box.getBoundingSphere(new three.Sphere()), this.framed];
    const isLost = !then || now.radius > 3 * then.radius || now.center.distanceTo(then.center) > 3 * then.radius;
    const moves = isLost || (isNew && (now.radius < then.radius / 1.2 || now.radius > then.radius * 1.2));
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
    this.grid.scale.setScalar(40 * cell);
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
    if (this.arePicksStale) {
      const materials = this.batches.drawn.flatMap((drawn) => drawn.mesh.material);
      const setPicking = (isPicking: boolean) => {
        look.picking.value = Number(isPicking);
        this.grid.visible = !isPicking;
        for (const material of materials) material.blending = isPicking ? three.NoBlending : three.NormalBlending;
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
    const [batch = 0, row = 0] = pixel;
    return batch > 0 ? [batch - 1, row] : null;
  }
}
