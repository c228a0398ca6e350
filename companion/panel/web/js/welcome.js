// What comes before the pages: how to sign in, and the first run.
import * as api from './api.js';
import { Appearance } from './appearance.js';
import { report } from './lib/fault.js';
import { language, t } from './lib/i18n.js';
import { useLoad } from './lib/load.js';
import { go, link } from './lib/router.js';
import { html, useEffect, useState } from './lib/view.js';
import { server } from './server.js';
import { ModelForm } from './system/model.js';
import { Form, Text } from './ui/fields.js';
import { Avatar } from './ui/icon.js';
import { Notice, show } from './ui/page.js';

/** @param {{title: string, lead: string, children: import('./lib/view.js').View}} props */
const Door = ({ title, lead, children }) => html`
  <main class="door">
    <header><${Avatar} size="large" /><h1>${title}</h1><p class="muted">${lead}</p></header>
    ${children}
    <${Appearance} />
  </main>`;

export const SignIn = () => html`
  <${Door} title=${t('This is a private place', '这里是私人空间')} lead=${t('Sign in with a link from the computer that runs the companion.', '请使用运行伙伴的那台电脑给出的链接登录。')}>
    <div class="card stack">
      ${new URLSearchParams(location.search).get('signin') === 'expired' && html`
        <${Notice}>${t('That link has been used already, or has expired.', '这个链接已经用过，或者已过期。')}<//>`}
      <p>${t('Run this in a terminal, and open the link that it prints:', '在终端运行下面的命令，然后打开它给出的链接：')}</p>
      <pre>companion panel</pre>
      <p class="muted small">${t('On Windows you can also double-click the program.', '在 Windows 上，也可以直接双击程序。')}</p>
    </div>
  <//>`;

/** @param {{persona: Persona}} props */
function Names({ persona }) {
  const [typed, setName] = useState(/** @type {string | undefined} */ (undefined));
  const [user, setUser] = useState(server.value.owner.name ?? '');
  const name = typed ?? persona.name;
  const save = async () => {
    await api.saveOwner({ ...server.value.owner, name: user.trim() });
    if (name.trim() !== persona.name) await api.savePersona(persona.id, persona.version, { ...persona.card, name: name.trim() });
    go('/chat');
  };
  return html`
    <${Form} submit=${t('Start talking', '开始聊天')} onSubmit=${save}>
      <${Text} label=${t('Your companion’s name', '伙伴的名字')} required maxlength="200" value=${name} onChange=${setName} />
      <${Text} name="name" label=${t('What should it call you?', '该怎么称呼你？')} hint=${t('Optional', '可以不填')} value=${user} onChange=${setUser} />
    <//>`;
}

/** Gives the server this browser's language, and its zone if there is none. Quiet hours and dates go by them. */
async function introduce() {
  const { owner } = server.value;
  if (owner.language !== language.value || !owner.zone) {
    await api.saveOwner({ ...owner, zone: owner.zone || Intl.DateTimeFormat().resolvedOptions().timeZone, language: language.value });
  }
}

function Naming() {
  // The built-in persona comes in the owner's language, so that is settled first.
  const persona = useLoad(async () => {
    await introduce();
    return api.persona('companion');
  }, [language.value]);
  return show(persona, (data) => html`<${Names} persona=${data} />`);
}

export function Welcome() {
  const [connected, setConnected] = useState(!server.value.first_run);
  useEffect(() => location.replace(link('/welcome')), []); // so that saving a model does not end the first run
  useEffect(() => void (connected || introduce().catch(report)), [language.value]); // at once, for the rest can be skipped
  return connected ? html`
    <${Door} title=${t('Now, introductions', '互相认识一下')} lead=${t('You can change both names later.', '这两个名字以后都可以改。')}>
      <div class="card stack"><h2>${t('Step 2 of 2: names', '第 2 步，共 2 步：取名字')}</h2><${Naming} /></div>
    <//>` : html`
    <${Door} title=${t('Hello there', '你好呀')} lead=${t('A companion that remembers, with a memory that you can read and correct.', '一个记得你的伙伴。它记住的一切，你都能看到、都能改。')}>
      <div class="card stack">
        <h2>${t('Step 1 of 2: choose a model', '第 1 步，共 2 步：选择模型')}</h2>
        <${ModelForm} group="model" submit=${t('Continue', '继续')} onSaved=${() => setConnected(true)} />
      </div>
      <a class="small" href=${link('/memory')}>${t('Look around without a model', '先不设置，随便看看')}</a>
    <//>`;
}
