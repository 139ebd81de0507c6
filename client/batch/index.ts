export { driveBatch } from "./drive.js";
export { launchBatch } from "./launch.js";
export { resumeBatch } from "./resume.js";
