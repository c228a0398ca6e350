// The panel's entry: sign-in, then first run or the pages.
import * as api from './api.js';
import { useCell } from './lib/cell.js';
import { outage, signedOut } from './lib/http.js';
import { language, t } from './lib/i18n.js';
import { useLoad, usePolling } from './lib/load.js';
import { worded } from './lib/problems.js';
import { route } from './lib/router.js';
import { html, render, useLayoutEffect } from './lib/view.js';
import { build, server } from './server.js';
import { Shell } from './shell.js';
import { Confirmation } from './ui/dialog.js';
import { Notice, show } from './ui/page.js';
import { Toast } from './ui/toast.js';
import { SignIn, Welcome } from './welcome.js';

function SignedIn() {
  const state = useLoad(async () => {
    server.set(await api.state());
    return server.value;
  });
  const { page } = useCell(route);
  if (!state.data) return html`<main class="door">${show(state, () => null)}</main>`;
  return page === 'welcome' || (!page && state.data.first_run && state.data.memory) ? html`<${Welcome} />` : html`<${Shell} problem=${state.error} />`;
}

/** Says once that the server is away, and reads again until it is back. */
function Outage() {
  const code = useCell(outage);
  usePolling(!!code, 2000);
  return code && html`<div class="banner"><${Notice} tone="bad">${worded(code)}<//></div>`;
}

function App() {
  const session = useLoad(async () => {
    const answer = await api.session();
    build.set(answer.build);
    signedOut.set(!answer.signed_in);
    return answer;
  });
  const out = useCell(signedOut);
  const chosen = useCell(language);
  useLayoutEffect(() => void (document.documentElement.lang = t('en', 'zh-CN')), [chosen]);
  return html`
    ${!session.data ? html`<main class="door">${show(session, () => null)}</main>` : out ? html`<${SignIn} />` : html`<${SignedIn} />`}
    <${Outage} /><${Confirmation} /><${Toast} />`;
}

// A file that is dropped beside its target would replace the page.
for (const type of /** @type {const} */ (['dragover', 'drop'])) {
  addEventListener(type, (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById('app')));
