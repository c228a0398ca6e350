/** @import { Config } from './types.js' */
import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';

const ASK_MS = 10_000;

/** There is no program to start. */
export class Missing extends Error {
  constructor() {
    super('the program `companion` was not found. Run `go install ./cmd/companion` in a clone of its repository ' +
      '(Go is at https://go.dev/dl/), then `companion dsh install`, and restart DSH');
  }
}

/**
 * Finds the program `companion`, and asks it for the settings that `companion dsh install` would have written.
 * @returns {Promise<Config>}
 */
export async function locate() {
  // An application that was started from the desktop often lacks Go's folder on its PATH.
  const goBin = process.env.GOBIN || join(process.env.GOPATH?.split(delimiter)[0] || join(homedir(), 'go'), 'bin');
  // Windows looks in the working folder first, so that must not be somebody's workspace.
  const options = { cwd: import.meta.dirname, timeout: ASK_MS, windowsHide: true };
  for (const program of ['companion', join(goBin, 'companion')]) {
    try {
      return JSON.parse((await promisify(execFile)(program, ['dsh', 'connect'], options)).stdout);
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== 'ENOENT') throw error;
    }
  }
  throw new Missing();
}
