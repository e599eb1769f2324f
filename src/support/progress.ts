export interface Progress {
  /** What is being done, such as "Sweeping". */
  readonly task: string;
  readonly done: number;
  readonly total: number;
}

/** What every long call accepts. */
export interface Monitor {
  readonly onProgress?: (progress: Progress) => void;
  /** Aborting it rejects the call with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** Reports progress and lets the event loop turn, without which an abort could never arrive. */
export async function checkpoint({ onProgress, signal }: Monitor, progress: Progress): Promise<void> {
  onProgress?.(progress);
  await new Promise(setImmediate);
  signal?.throwIfAborted();
}
