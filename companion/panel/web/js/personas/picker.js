import * as api from '../api.js';
import { t } from '../lib/i18n.js';
import { useLoad } from '../lib/load.js';
import { html } from '../lib/view.js';

/** Loads the names of all the personas. */
export const usePersonas = () => useLoad(async () => {
  let page = await api.personas(undefined, 200);
  const all = page.items;
  while (page.next) all.push(...(page = await api.personas(page.next, 200)).items);
  return all;
});

/** Returns the persona with that id, or else the default one. @param {PersonaInfo[]} all @param {string} id */
export const pick = (all, id) => all.find((persona) => persona.id === id) ?? all.find((persona) => persona.default) ?? all[0];

/** @param {{all: PersonaInfo[], value: string, onChange: (id: string) => void}} props */
export const PersonaPicker = ({ all, value, onChange }) => html`
  <select class="picker" aria-label=${t('Persona', '角色')} value=${value} onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ e) => onChange(e.currentTarget.value)}>
    ${all.map(({ id, name }) => html`<option value=${id}>${name}</option>`)}
  </select>`;
