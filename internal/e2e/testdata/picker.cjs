// DSH's wheel holds one package only below a sibling, where its web profile does not look. Without it, no workspace can be made.
// @ts-check
const picker = '@deepseek-ai/dsh-host-directory-picker';
const url = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${picker}-browse/node_modules/${picker}/lib/index.js`;
require('node:module').registerHooks({
  resolve(name, context, next) {
    const lost = name === picker && context.parentURL?.includes('workspace-controller');
    return lost ? { url, format: 'module', shortCircuit: true } : next(name, context);
  },
});
