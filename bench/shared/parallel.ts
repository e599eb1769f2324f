import { availableParallelism } from "node:os";
import { Piscina } from "piscina";

interface Patience<Input, Output> {
  readonly seconds: number;
  /** The output of a job that took longer, threw, or lost its worker. */
  readonly failed: (error: Error, input: Input) => Output;
}

/** Maps the inputs on every core. `job` must be exported, under its own name, by the module at `moduleUrl`. */
export async function inParallel<Input, Output>(
  moduleUrl: string,
  job: (input: Input) => Promise<Output>,
  inputs: readonly Input[],
  patience?: Patience<NoInfer<Input>, NoInfer<Output>>,
): Promise<Output[]> {
  const maxThreads = Math.min(inputs.length, availableParallelism());
  const pool = new Piscina<Input, Output>({ filename: moduleUrl, name: job.name, minThreads: 0, maxThreads });
  const outputs: Output[] = [];
  // The workers share one iterator, so that a job's clock starts when the job does.
  const waiting = inputs.entries();
  const work = async (): Promise<void> => {
    for (const [at, input] of waiting) {
      const signal = patience && AbortSignal.timeout(patience.seconds * 1e3);
      outputs[at] = await pool.run(input, { signal }).catch(patience && ((error) => patience.failed(error, input)));
    }
  };
  await Promise.all(Array.from({ length: maxThreads }, work)).finally(() => pool.destroy());
  return outputs;
}
