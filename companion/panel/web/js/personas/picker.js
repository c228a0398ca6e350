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

/** A persona's name as it is offered among all. @param {PersonaInfo} persona @param {PersonaInfo[]} all */
export function offered({ id, name, builtin }, all) {
  if (id === 'memory') return t(`${name} (no character, only memory)`, `${name}（没有人设，只有记忆）`);
  return builtin && all.some((other) => other.name === name && other.id !== id) ? t(`${name} (built in)`, `${name}（内置）`) : name;
}

/** @param {{all: PersonaInfo[], value: string, onChange: (id: string) => void}} props */
export const PersonaPicker = ({ all, value, onChange }) => html`
  <select class="picker" aria-label=${t('Persona', '角色')} value=${value} onChange=${(/** @type {{currentTarget: HTMLSelectElement}} */ e) => onChange(e.currentTarget.value)}>
    ${all.map((persona) => html`<option value=${persona.id}>${offered(persona, all)}</option>`)}
  </select>`;
