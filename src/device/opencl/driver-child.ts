// The program that `DriverProcess` starts.
import { Worker } from "node:worker_threads";
import { InputError } from "../../support/errors.js";
import type { Reply, Request } from "../driver-process.js";
import { Rig } from "./rig.js";

// While a kernel hangs, this thread is stuck in the driver. Another ends the process if cotune itself is killed.
const WATCHDOG = `setInterval(() => {
  try { process.kill(${process.ppid}, 0); } catch { process.kill(process.pid, "SIGKILL"); }
}, 1000)`;
new Worker(WATCHDOG, { eval: true }).unref();

let rig: Rig | undefined;

function answer({ choice, method, args }: Request): Reply {
  try {
    rig ??= new Rig(choice);
    return { value: Reflect.apply(rig[method], rig, args) };
  } catch (error) {
    if (error instanceof InputError) return { refusal: error.message };
    return { fault: error as Error };
  }
}

process.on("message", (request: Request) => process.send!(answer(request)));
