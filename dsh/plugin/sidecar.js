/** @import { Config } from './types.js' */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { locate, Missing } from './locate.js';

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
  /** Whether the program `companion` could not be found. */
  missing = false;

  /** @type {Config | undefined} */
  #config;
  /** @type {{ at: number, answer: Promise<Config> } | undefined} */
  #search;
  #closed = new AbortController();
  /** @type {import('node:child_process').ChildProcess | undefined} */
  #child;
  #started = -Infinity;
  #problem = '';

  /** @param {Partial<Config>} [config] without an address, the program is asked for it */
  constructor(config) {
    if (config?.url && config.data) this.#config = { url: config.url, data: config.data, command: config.command };
  }

  /** Where it listens, once that is known. */
  get url() {
    return this.#config && new URL(this.#config.url);
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {number} timeout in milliseconds
   * @param {AbortSignal} [signal]
   */
  async post(path, body, timeout, signal) {
    const response = await this.send('POST', path, body, timeout, signal);
    if (response.ok) return response;
    const refusal = await response.json().catch(() => undefined);
    throw new Refusal(refusal?.error?.message ?? `${this.url?.origin} answered ${response.status}`);
  }

  /**
   * Is like post, but returns an error answer too.
   * @param {string} method
   * @param {string} path
   * @param {object | undefined} body
   * @param {number} timeout
   * @param {AbortSignal} [signal]
   */
  async send(method, path, body, timeout, signal) {
    if (!this.#config) throw new Error('the sidecar has not been found');
    const file = await readFile(join(this.#config.data, 'token.txt'));
    const token = new TextDecoder(file[0] === 0xff ? 'utf-16le' : 'utf-8').decode(file).trim();
    return fetch(new URL(path, this.url), {
      method,
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.any([AbortSignal.timeout(timeout), ...(signal ? [signal] : [])]),
    });
  }

  /**
   * Tells the sidecar about DSH every few seconds, until close.
   * @param {() => Promise<object>} describe
   */
  watch(describe) {
    const beat = async () => {
      try {
        this.#config ??= await this.#locate();
        await this.#attach(describe);
        this.up = true;
        this.missing = false;
        this.#problem = '';
      } catch (error) {
        this.up = false;
        this.missing ||= error instanceof Missing;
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

  #locate() {
    const at = performance.now();
    if (!this.#search || at - this.#search.at > RESTART_MS) this.#search = { at, answer: locate() };
    return this.#search.answer;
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
    const [program, ...args] = this.#config?.command ?? [];
    if (!program || this.#child || performance.now() - this.#started < RESTART_MS) return;
    this.#started = performance.now();
    const child = spawn(program, args, { stdio: 'ignore', windowsHide: true });
    this.#child = child;
    child.unref();
    child.once('error', (error) => {
      this.#child = undefined;
      this.missing = /** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT';
      warn('cannot start the sidecar', this.missing ? new Missing() : error);
    });
    child.once('exit', (code) => {
      this.#child = undefined;
      if (code) warn('the sidecar failed', 'run `companion serve --check` to see why');
    });
  }

  /**
   * Stops the heartbeat, and the sidecar if this plugin started it. Windows gives
   * the sidecar no time to finish, so it is first asked to save what it holds.
   */
  async close() {
    this.#closed.abort();
    const child = this.#child;
    if (!child) return;
    await this.post('/dsh/save', {}, 2000).catch((error) => warn('the sidecar may not have saved its last turn', error));
    if (child.kill()) await Promise.race([once(child, 'exit'), sleep(3000)]);
  }
}

/** An error answer, as opposed to no answer. */
class Refusal extends Error {}
