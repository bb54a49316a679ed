// The reporter of a batch: it gives tcm each file's verdict, time and output.
'use strict';
const { Console } = require('node:console');
const { Writable } = require('node:stream');
const { send } = require('../batch/channel.cjs');
const { probe } = require('../batch/probe.cjs');

const VERDICTS = new Set(['passed', 'failed', 'skipped']);

class Reporter {
  /** @type {any} */
  #vitest;
  /** @type {Map<string, string>} What each module has logged, by its id. */
  #logs = new Map();
  /** @type {Map<string, number>} */
  #startedAt = new Map();
  /** @type {Set<string>} */
  #finished = new Set();
  /** @type {(() => void) | undefined} */
  beforeFinish;

  /** @param {any} vitest */
  onInit(vitest) {
    this.#vitest = vitest;
    this.#reportStrayErrors();
    const { add } = vitest.snapshot;
    vitest.snapshot.add = (/** @type {any} */ saved) => {
      if (saved.added || saved.updated) send({ type: 'snapshot', file: saved.filepath });
      return add.call(vitest.snapshot, saved);
    };
  }

  /** Vitest holds back errors that belong to no test until the end, which a batch may not reach. */
  #reportStrayErrors() {
    const { state, config } = this.#vitest;
    if (config.dangerouslyIgnoreUnhandledErrors) return;
    const { catchError } = state;
    const reported = new Set();
    state.catchError = (/** @type {unknown[]} */ ...args) => {
      catchError.apply(state, args);
      for (const error of state.getUnhandledErrors()) {
        if (reported.has(error)) continue;
        reported.add(error);
        send({ type: 'error', file: error?.VITEST_TEST_PATH, output: this.#describe(error, error?.type) });
      }
    };
  }

  /**
   * An error as Vitest prints it, with its diff and its lines of source.
   * @param {unknown} error
   * @param {string} title
   * @param {unknown} [project]
   */
  #describe(error, title, project) {
    let text = title ? `${title}\n` : '';
    const sink = new Writable({
      write(chunk, _encoding, done) {
        text += chunk;
        done();
      },
    });
    const { logger } = this.#vitest;
    const { console } = logger;
    logger.console = new Console(sink);
    try {
      probe.unseen(() => logger.printError(error, { project }));
    } finally {
      logger.console = console;
    }
    return text;
  }

  /** @param {any[]} specifications */
  onTestRunStart(specifications) {
    send({ type: 'planned', files: specifications.map(({ moduleId }) => moduleId) });
    if (specifications.some(({ pool }) => pool === 'typescript')) send({ type: 'types' });
  }

  /** @param {any} module */
  onTestModuleQueued(module) {
    if (this.#startedAt.has(module.id)) return;
    this.#startedAt.set(module.id, performance.now());
    send({ type: 'started', file: module.moduleId });
  }

  /** @param {{ taskId?: string, content: string }} log */
  onUserConsoleLog({ taskId, content }) {
    const id = this.#vitest.state.idMap.get(taskId)?.file.id;
    if (id && this.#vitest.config.silent !== true) this.#logs.set(id, (this.#logs.get(id) ?? '') + content);
  }

  /** @param {any} module */
  onTestModuleEnd(module) {
    if (this.#finished.has(module.id)) return;
    this.onTestModuleQueued(module);
    this.#finished.add(module.id);
    this.beforeFinish?.();

    const tests = [...module.children.allTests()];
    const failures = [module, ...module.children.allSuites(), ...tests].flatMap((task) => {
      if (task.ok()) return [];
      const errors = task.type === 'test' ? task.result().errors : task.errors();
      const title = `FAIL ${task.fullName ?? module.task.name}`;
      return (errors ?? []).map((/** @type {unknown} */ error) => this.#describe(error, title, module.project));
    });
    const { prepareDuration, environmentSetupDuration } = module.diagnostic();
    const ran = performance.now() - /** @type {number} */ (this.#startedAt.get(module.id));
    send({
      type: 'finished',
      file: module.moduleId,
      passed: module.ok(),
      skipped: tests.some((test) => test.result().state === 'skipped'),
      ms: ran + prepareDuration + environmentSetupDuration,
      output: [this.#logs.get(module.id) ?? '', ...failures].join('\n').trim(),
    });
    this.#logs.delete(module.id);
  }

  /** @param {any[]} modules not all of which had an event for their end */
  onTestRunEnd(modules) {
    for (const module of modules) if (VERDICTS.has(module.state())) this.onTestModuleEnd(module);
  }
}

module.exports = { Reporter };
