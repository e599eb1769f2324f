// A file of lines that several processes may add to, each for a moment under a lock.
import { appendFileSync, closeSync, fstatSync, openSync, readSync, statSync, truncateSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { lockSync } from "proper-lockfile";
import { InputError, LimitError } from "./errors.js";
import { explained } from "./files.js";
import { formatBytes } from "./units.js";

/** A lock this old was left by a process that was killed. */
const STALE_MS = 10_000;
const RETRY_MS = 50;
const LONGEST_WAIT_MS = 60_000;

export class GrowingFile {
  /** How far this process has read, and in which file: another may have put a new one in its place. */
  #seen = { inode: -1n, bytes: 0 };

  constructor(
    readonly path: string,
    private readonly maxBytes: number,
  ) {}

  /** Creates the file if need be. `work` should not wait for other work of this process, or the lock may go stale. */
  async locked<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      appendFileSync(this.path, "");
      const release = await this.#lock();
      try {
        return await work();
      } finally {
        release();
      }
    } catch (error) {
      throw explained(error, `Cannot write ${this.path}`);
    }
  }

  async #lock(): Promise<() => void> {
    for (let waited = 0; waited < LONGEST_WAIT_MS; waited += RETRY_MS) {
      try {
        return lockSync(this.path, { stale: STALE_MS });
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      }
      await sleep(RETRY_MS);
    }
    throw new InputError(`${this.path} stays locked. If nothing else is writing it, remove ${this.path}.lock.`);
  }

  /** The lines that were added since the last call, and what follows the last line end. */
  readMore(): { isFromStart: boolean; lines: Buffer; rest: Buffer } {
    const descriptor = openSync(this.path, "r");
    try {
      const { ino: inode, size } = fstatSync(descriptor, { bigint: true });
      this.#checkSize(Number(size));
      const start = inode === this.#seen.inode && size >= this.#seen.bytes ? this.#seen.bytes : 0;
      const room = Buffer.alloc(Number(size) - start);
      const bytes = room.subarray(0, readSync(descriptor, room, 0, room.length, start));
      const end = bytes.lastIndexOf("\n") + 1;
      this.#seen = { inode, bytes: start + end };
      return { isFromStart: start === 0, lines: bytes.subarray(0, end), rest: bytes.subarray(end) };
    } finally {
      closeSync(descriptor);
    }
  }

  /** Under the lock. A disk that fills up takes all of the text or none. */
  append(text: string): void {
    const { size } = statSync(this.path);
    this.#checkSize(size + Buffer.byteLength(text));
    try {
      appendFileSync(this.path, text);
    } catch (error) {
      truncateSync(this.path, size);
      throw error;
    }
  }

  /** Under the lock. Removes what `readMore` found after the last line end. */
  dropRest(): void {
    truncateSync(this.path, this.#seen.bytes);
  }

  #checkSize(bytes: number): void {
    if (bytes <= this.maxBytes) return;
    throw new LimitError(`${this.path} may hold ${formatBytes(this.maxBytes)}, and is full. Go on in a new file.`);
  }
}
