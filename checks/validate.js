// Runs the Khronos validator on each file, and prints the errors of all as one JSON list.
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import validator from "gltf-validator";

const paths = process.argv.slice(2);
if (paths.length === 0) throw new Error("there is no file to validate");
const errors = [];
for (const path of paths) {
  const report = await validator.validateBytes(await readFile(path), {
    writeTimestamp: false,
    ignoredIssues: ["UNUSED_OBJECT"],
    externalResourceFunction: (uri) => readFile(join(dirname(path), decodeURIComponent(uri))),
  });
  const found = report.issues.messages.filter((message) => message.severity === 0);
  errors.push(...found.slice(0, 5).map((message) => ({ path, ...message })));
}
console.log(JSON.stringify(errors));
