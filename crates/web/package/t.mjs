import { fracture } from "./dist/index.js";
import { fromGeometry } from "./dist/three.js";
import { BoxGeometry } from "/work/main/checks/node_modules/three/build/three.module.js";
const wall = await fracture(fromGeometry(new BoxGeometry(3, 2, 0.2).translate(0, 1, 0)), { count: 60, substance: "concrete" });
for (const mass of [5,50,300,2000]) console.log(mass, [2,5,10,15,30,60].map(v=>JSON.stringify(wall.clone().hit({ point: [0, 1.5, 0.1], velocity: [0, 0, -v], mass }).map(i=>i.length).slice(0,5))).join(" "));
