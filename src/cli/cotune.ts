#!/usr/bin/env node
// The executable. It runs main.ts as scripts/bundle.js has bundled it.
import { fileURLToPath } from "node:url";
import { runBundle } from "./bytecode.js";

runBundle(fileURLToPath(new URL("../bin/main.js", import.meta.url)));
