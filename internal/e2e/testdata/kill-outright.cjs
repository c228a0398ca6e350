// On Windows, Node ends a child at once, whatever signal it names. This makes it do so everywhere.
const { ChildProcess } = require('node:child_process');

const { kill } = ChildProcess.prototype;
ChildProcess.prototype.kill = function () {
  return kill.call(this, 'SIGKILL');
};
