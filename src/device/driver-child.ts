// The program that `DriverProcess` starts.
import { Worker } from "node:worker_threads";
import { InputError } from "../support/errors.js";
import type { Reply, Request } from "./driver-process.js";
import { Declined } from "./driver.js";
import { Rig } from "./rig/rig.js";

// While a kernel hangs, this thread is stuck in the driver. Another ends the process if cotune itself is killed.
const WATCHDOG = `setInterval(() => {
  try { process.kill(${process.ppid}, 0); } catch { process.kill(process.pid, "SIGKILL"); }
}, 1000)`;
new Worker(WATCHDOG, { eval: true }).unref();

let rig: Rig | undefined;

async function answer({ choice, method, args }: Request): Promise<Reply> {
  try {
    rig ??= new Rig(choice);
    return { value: await Reflect.apply(rig[method], rig, args) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message, harmless: error instanceof Declined };
    return { fault: error as Error };
  }
}

process.on("message", async (request: Request) => process.send!(await answer(request)));
