// An inspector session with this thread's V8. It is below node:inspector, which would parse every answer in full.
'use strict';

const { replace } = require('./disguise.cjs');
const { binding } = require('./inputs-channel.cjs');

const { parse, stringify } = JSON;
const { apply } = Reflect;
const { Connection } = binding('inspector');
const { dispatch } = Connection.prototype;

/** Commands after which another session may take, reset or remove V8's counters, if only by disconnecting. */
const RIVALRY = /"method":"(Profiler\.|Debugger\.enable)/;

/** @type {Map<string, string> | undefined} The URL of every script by its id, once the debugger is on. */
let parsed;
/** @type {unknown} */
let connection;
let answer = '';

/** @param {string} message */
function receive(message) {
  if (message.startsWith('{"id":')) {
    answer = message;
  } else if (message.startsWith('{"method":"Debugger.scriptParsed"')) {
    const { scriptId, url } = parse(message).params;
    parsed?.set(scriptId, url);
  }
}

/** Whether this thread has an inspector. The process that runs `node --test` may not. */
function connect() {
  try {
    connection ??= new Connection(receive);
    return true;
  } catch {
    return false;
  }
}

/**
 * Sends a command, and returns V8's answer as JSON.
 * @param {string} method
 * @param {string} [params] as JSON
 */
function send(method, params = '{}') {
  answer = '';
  apply(dispatch, connection, [`{"id":1,"method":"${method}","params":${params}}`]);
  if (!answer.startsWith('{"id":1,"result"')) throw new Error(`${method} answered ${answer}`);
  return answer;
}

/**
 * The URLs of all scripts so far, by id. The first call costs tens of milliseconds, since V8 hashes each of them.
 * The debugger then stays on: turning it off would remove the block counters.
 */
function scripts() {
  if (!parsed) {
    parsed = new Map();
    send('Debugger.enable');
    send('Debugger.setSkipAllPauses', '{"skip":true}');
  }
  return parsed;
}

/**
 * The text that V8 compiled.
 * @param {string} scriptId
 * @returns {string}
 */
function source(scriptId) {
  scripts();
  return parse(send('Debugger.getScriptSource', `{"scriptId":${stringify(scriptId)}}`)).result.scriptSource;
}

/**
 * Calls back just before another session of this thread does what may disturb V8's counters.
 * @param {() => void} callback
 */
function onRival(callback) {
  replace(
    Connection.prototype,
    'dispatch',
    () =>
      function (message) {
        if (RIVALRY.test(message)) callback();
        return apply(dispatch, this, [message]);
      },
  );
}

module.exports = { connect, onRival, scripts, send, source };
//# sourceURL=tcm:probe/session
