// Takes one measurement of the viewer for bench/viewing.py, and prints it as JSON.
// Usage: node main.mjs MEASUREMENT PERFGLASS TRACE < PLAN.json
import { json } from "node:stream/consumers";
import { answers } from "./answers.mjs";
import { scrolling, zooming } from "./motion.mjs";
import { changes, starts } from "./response.mjs";

const MEASUREMENTS = { answers, starts, changes, scrolling, zooming };

const [name, program, trace] = process.argv.slice(2);
const plan = await json(process.stdin);
console.log(JSON.stringify(await MEASUREMENTS[name]({ program, trace, ...plan })));
