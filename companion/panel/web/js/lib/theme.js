// Light and dark.
import { Cell, preference } from './cell.js';

/** "light", "dark", or "auto" to follow the system. */
export const theme = preference('theme', 'auto');

/** Whether the page is dark now. */
export const dark = new Cell(false);

const system = matchMedia('(prefers-color-scheme: dark)');

function apply() {
  document.documentElement.dataset.theme = theme.value;
  dark.set(theme.value === 'auto' ? system.matches : theme.value === 'dark');
}

theme.watch(apply);
system.addEventListener('change', apply);
apply();
