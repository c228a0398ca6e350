import { html } from '../lib/view.js';
import { Icon } from './icon.js';

/** @param {{label: string, value: string, onChange: (value: string) => void}} props */
export const Search = ({ label, value, onChange }) => html`
  <div class="search">
    <${Icon} name="Search" />
    <input type="search" aria-label=${label} placeholder=${label} value=${value} onInput=${(/** @type {{currentTarget: HTMLInputElement}} */ e) => onChange(e.currentTarget.value)} />
  </div>`;
