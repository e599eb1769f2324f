// The program that `DriverProcess` starts.
import { InputError } from "../support/errors.js";
import type { Reply, Request } from "./driver-process.js";
import { Rig } from "./rig.js";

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
