import { extname } from "node:path";
import { closest, distance } from "fastest-levenshtein";
import type { Subject } from "../../analysis/analysis.js";
import { compileOneBranch } from "../../kernel/compile.js";
import { fingerprint } from "../../kernel/fingerprint.js";
import type { Kernel } from "../../kernel/program.js";
import { type DriverChoice, driverChoices, RULED_OUT } from "../../kernel/text/driver-branches.js";
import { outlineFunctions, reachedFrom } from "../../kernel/text/outline.js";
import { tokenize } from "../../kernel/text/tokens.js";
import { InputError } from "../../support/errors.js";
import { listed } from "../../support/wording.js";
import type { Workload } from "../../workload/workload.js";
import { dialectOf, PLACE } from "./dialect.js";
import { entryKernel, probeKernel } from "./entry-kernel.js";
import { toItemFunction } from "./item-function.js";
import { findObstacle, type Obstacle, unreplacedQuery, warpObstacle } from "./obstacles.js";
import type { Throttle } from "./throttle.js";
import { tripwire } from "./tripwire.js";

const SUFFIXES: Record<Throttle["kind"], string> = {
  none: "slice",
  persistent: "persistent",
  lanes: "lanes",
  "local-memory": "padded",
};

const PLACE_NAMES = ["__LINE__", "__FILE__", "__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"];

/** One spelling of a kernel, rewritten, with the checks that it must pass. Only the first throttle may be for lanes. */
export class Draft {
  /** Complete once `obstacle` has found none. */
  source: string;
  /** One for each throttle. */
  readonly kernels: readonly string[];
  readonly #workload: Workload;
  readonly #probe: { readonly source: string; readonly kernel: string };
  readonly #names: ReadonlySet<string>;
  readonly #choices: readonly DriverChoice[];

  constructor(
    subject: Subject,
    private readonly text: string,
    private readonly throttles: readonly Throttle[],
  ) {
    const workload = (this.#workload = subject.workload);
    if (/\bcotune_(at|place)\b/.test(text)) throw new InputError("cotune wrote it. Rewrite the original");
    const [, scope = "", name = "", templateArguments = ""] = /^([^<]*::)?([^<]*)(<.*)?$/.exec(workload.kernel.name)!;
    const dialect = dialectOf(workload, throttles[0]!);
    const item = toItemFunction(text, name, dialect);
    const tokens = tokenize(text);
    this.#names = reachedFrom(tokens, outlineFunctions(tokens.code), name).names;
    this.#choices = driverChoices(text, name);
    const usesLocalMemory =
      workload.kernel.regions.some(({ space }) => space === "local") ||
      (this.#choices.length > 0 && ["__local", "local", "__shared__"].some((word) => this.#names.has(word)));

    const names = throttles.map(({ kind }) => `${name}_${SUFFIXES[kind]}`);
    const entries = throttles.map((throttle, at) =>
      entryKernel(names[at]!, item, workload, throttle, dialect, usesLocalMemory),
    );
    const sourceWith = (kernels: string[]): string => `${[item.before, ...kernels, item.after].join("\n\n").trim()}\n`;
    this.source = sourceWith(entries);
    this.kernels = names.map((each) => scope + each + templateArguments);
    this.#probe = {
      source: sourceWith([...entries, probeKernel("cotune_probe", item, workload, dialect)]),
      kernel: `${scope}cotune_probe${templateArguments}`,
    };
  }

  /** Why this spelling cannot be used, judged by its compiled form. Another spelling may do better. */
  flaw(choice?: DriverChoice): Promise<Obstacle | undefined> {
    const text = choice?.apply(this.#probe.source) ?? this.#probe.source;
    return this.#compiled(text, this.#probe.kernel, (probe) =>
      unreplacedQuery(probe, this.#workload, this.throttles[0]!),
    );
  }

  /** Why it is not safe in what that compile does not show: fences, and the branches that a driver may take. */
  async obstacle(): Promise<Obstacle | undefined> {
    const own = (await this.#fenceObstacle(this.text)) ?? (await this.#placeObstacle());
    if (own) return own;
    for (const choice of this.#choices) {
      const text = choice.apply(this.text);
      const { name, language } = this.#workload.kernel;
      const inBranch = await this.#compiled(text, name, (kernel) => this.#branchObstacle(kernel));
      // Such a driver has no original kernel either.
      if (/ (defines|has) no kernel/.test(inBranch?.reason ?? "")) continue;
      // A branch for another version of CUDA need not compile with this one, and then cannot be checked.
      if (language === "cuda" && inBranch?.reason.startsWith("error:")) {
        this.source += `\n${tripwire(this.text, choice)}`;
        continue;
      }
      const found = inBranch ?? (await this.#fenceObstacle(text)) ?? (await this.flaw(choice));
      if (found && !found.reason.includes(RULED_OUT)) {
        return { ...found, reason: `with a driver for which ${choice.description}, ${found.reason}` };
      }
    }
    return undefined;
  }

  /** Why the kernel, as it was compiled, is not safe under these throttles. */
  throttleObstacle(workload = this.#workload): Obstacle | undefined {
    return this.throttles.map((throttle) => findObstacle(workload, throttle, this.#names)).find(Boolean);
  }

  #branchObstacle(kernel: Kernel): Obstacle | undefined {
    const signature = (each: Kernel): string => [...each.parameters, ...each.arguments].map(({ name }) => name).join();
    if (signature(kernel) !== signature(this.#workload.kernel)) return { reason: "it takes other parameters" };
    return this.throttleObstacle({ ...this.#workload, kernel });
  }

  /** A rewrite moves the code to other lines, another function and another file. */
  async #placeObstacle(): Promise<Obstacle | undefined> {
    const used = PLACE_NAMES.filter((name) => this.#names.has(name));
    if (used.length === 0) return undefined;
    const moved = PLACE_NAMES.map((name) => `#define ${name} ${name === "__LINE__" ? 12345 : '"elsewhere"'}`);
    const { kernel } = this.#workload;
    const reason = `what it writes depends on ${listed(used)}, which a rewrite changes. Write the value itself`;
    return this.#compiled([...moved, this.text].join("\n"), kernel.name, (other) =>
      fingerprint(other, true) === fingerprint(kernel, true) ? undefined : { reason },
    );
  }

  /** A warp's fences compile to nothing, so barriers are put in their place to see where they stand. */
  async #fenceObstacle(text: string): Promise<Obstacle | undefined> {
    const macros = [
      ...(this.#names.has("__syncwarp") ? ["#define __syncwarp(...) __syncthreads()"] : []),
      ...(this.#names.has("tiled_partition") ? ["#define sync(...) sync(__VA_ARGS__), __syncthreads()"] : []),
    ];
    if (macros.length === 0 || this.throttles[0]!.kind !== "persistent") return undefined;
    return this.#compiled([...macros, text].join("\n"), this.#workload.kernel.name, (kernel) =>
      warpObstacle({ ...this.#workload, kernel }),
    );
  }

  /** What `check` finds in a kernel of a derived text, or why that does not compile, at a line of the user's source. */
  async #compiled(
    text: string,
    name: string,
    check: (kernel: Kernel) => Obstacle | undefined,
  ): Promise<Obstacle | undefined> {
    const { source, kernel } = this.#workload;
    const path = `rewritten${extname(source.path)}`;
    // Front ends name a struct's fields differently, so the one that read the original reads this too.
    const compiler = kernel.compiler.name === "nvcc" ? "nvcc" : source.compiler;
    const derived = {
      path,
      text,
      defines: [],
      includeFolders: [],
      compiler,
      architecture: source.architecture,
      fastMath: source.fastMath,
    };
    let found: Obstacle | undefined;
    try {
      found = check(await compileOneBranch(derived, name));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      found = compileObstacle(error.message);
    }
    return found && { ...found, line: this.#likeLine(text.split("\n")[(found.line ?? 0) - 1]?.trim()) };
  }

  #likeLine(derived: string | undefined): number | undefined {
    if (!derived) return undefined;
    const lines = this.#workload.source.text.split("\n").map((line) => line.trim());
    const nearest = closest(derived, lines);
    return distance(derived, nearest) < derived.length / 2 ? lines.indexOf(nearest) + 1 : undefined;
  }
}

function compileObstacle(message: string): Obstacle {
  if (message.includes(RULED_OUT)) return { reason: RULED_OUT };
  const [, line, problem = ""] = /^(?:rewritten\.\w+(?::(\d+))?(?::\d+)?: )?(.*)/.exec(
    message.replace(/^nvcc cannot compile .*\n/, ""),
  )!;
  const reason = problem.includes(`'${PLACE}'`)
    ? "it asks for an id in a member function, or in a lambda that captures nothing. Pass the id in as an argument"
    : problem.replace(/\.$/, "");
  return { line: line === undefined ? undefined : Number(line), reason };
}
