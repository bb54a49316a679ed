// The body of a <COMMAND>_BIN runner. tcm writes a shebang above it, and a call of `run` below.

/**
 * Makes a script the main module of this process, as `node SCRIPT` would.
 * @param {string} script
 */
function become(script) {
  process.argv[1] = script;
  delete process.mainModule;
  delete require.cache[__filename];
  require('node:module').runMain(script);
}

/**
 * Runs another program, passing on its streams, signals and exit status.
 * @param {string[]} argv
 */
function standFor([program, ...args]) {
  const child = require('node:child_process').spawn(program, [...args, ...process.argv.slice(2)], { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on('error', (error) => {
    console.error(`tcm: can't run ${program}: ${error.message}`);
    process.exit(127);
  });
  child.on('exit', (code, signal) => {
    process.exitCode = code ?? 1;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

/** @param {{ env: Record<string, string | false>, script?: string, argv?: string[] }} command */
// eslint-disable-next-line no-unused-vars
function run({ env, script, argv = [] }) {
  for (const [name, value] of Object.entries(env)) {
    if (value === false) delete process.env[name];
    else process.env[name] = value;
  }
  if (script) become(script);
  else standFor(argv);
}
