/** @import { Config } from './types.js' */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PROTOCOL = 1;
const BEAT_MS = 2000;
const START_MS = 8000;
const RESTART_MS = 30_000;

/**
 * @param {string} what
 * @param {unknown} error
 */
export function warn(what, error) {
  console.error(`companion: ${what}: ${error instanceof Error ? error.message : error}`);
}

/** Finds or starts `companion serve`, and calls it. */
export class Sidecar {
  /** Whether it answered the last heartbeat. */
  up = false;
  /** Settles once the first attempt to reach it has ended. */
  ready = Promise.resolve();

  #config;
  #closed = new AbortController();
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  #started = -Infinity;
  #problem = '';

  /** @param {Config} config */
  constructor(config) {
    this.#config = config;
    this.url = new URL(config.url);
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {number} timeout in milliseconds
   * @param {AbortSignal} [signal]
   */
  async post(path, body, timeout, signal) {
    const file = await readFile(join(this.#config.data, 'token.txt'));
    const token = new TextDecoder(file[0] === 0xff ? 'utf-16le' : 'utf-8').decode(file).trim();
    const response = await fetch(new URL(path, this.url), {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(timeout), ...(signal ? [signal] : [])]),
    });
    if (response.ok) return response;
    const refusal = await response.json().catch(() => undefined);
    throw new Refusal(refusal?.error?.message ?? `${this.url.origin} answered ${response.status}`);
  }

  /**
   * Tells the sidecar about DSH every few seconds, until close.
   * @param {() => Promise<object>} describe
   */
  watch(describe) {
    const beat = async () => {
      try {
        await this.#attach(describe);
        this.up = true;
        this.#problem = '';
      } catch (error) {
        this.up = false;
        if (this.#problem !== String(error) && !this.#closed.signal.aborted) warn('not connected, so sessions run without a persona', error);
        this.#problem = String(error);
      }
    };
    this.ready = beat();
    this.ready.then(async () => {
      for (;;) {
        await sleep(BEAT_MS, undefined, { signal: this.#closed.signal, ref: false });
        await beat();
      }
    }).catch(() => {}); // closed
  }

  /** @param {() => Promise<object>} describe */
  async #attach(describe) {
    for (;;) {
      try {
        await (await this.post('/dsh/attach', { protocol: PROTOCOL, ...(await describe()) }, 5000, this.#closed.signal)).text();
        return;
      } catch (error) {
        if (error instanceof Refusal || this.#closed.signal.aborted) throw error;
        this.up = false;
        this.#start();
        if (!this.#child || performance.now() - this.#started > START_MS) throw error;
        await sleep(100);
      }
    }
  }

  #start() {
    const [program, ...args] = this.#config.command ?? [];
    if (!program || this.#child || performance.now() - this.#started < RESTART_MS) return;
    this.#started = performance.now();
    const child = spawn(program, args, { stdio: 'ignore', windowsHide: true });
    this.#child = child;
    child.unref();
    child.once('error', (error) => {
      this.#child = undefined;
      warn('cannot start the sidecar', error);
    });
    child.once('exit', (code) => {
      this.#child = undefined;
      if (code) warn('the sidecar failed', 'run `companion serve --check` to see why');
    });
  }

  /** Stops the heartbeat, and the sidecar if this plugin started it. */
  async close() {
    this.#closed.abort();
    const child = this.#child;
    if (child?.kill()) await Promise.race([once(child, 'exit'), sleep(3000)]);
  }
}

/** An error answer, as opposed to no answer. */
class Refusal extends Error {}
