// Templates and hooks. A value placed in a template is always text, never markup.
import { h, htm } from '../../vendor/preact.js';

export { h, render, Component, useState, useEffect, useLayoutEffect, useRef, useMemo, useId } from '../../vendor/preact.js';

/** @typedef {import('preact').ComponentChildren} View */

/** @type {(strings: TemplateStringsArray, ...values: unknown[]) => View} */
export const html = htm.bind(h);
