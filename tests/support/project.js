// A scratch project for black-box tests of the built program ($TCM, or build/tcm).
const assert = require('node:assert/strict');
const { execFileSync, spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const TCM = path.resolve(process.env.TCM ?? path.join(__dirname, '../../build/tcm'));

/** Two functions, each with a test of its own. */
const SHAPES = {
  'lib.js': `function area(side) { return side * side; }
function edge(side) { return side * 4; }
module.exports = { area, edge };
`,
  'test/area.test.js': spec('assert.equal(lib.area(3), 9);'),
  'test/edge.test.js': spec('assert.equal(lib.edge(3), 12);'),
};

/** A CommonJS test with `assert` and `lib` at hand. */
function spec(code) {
  return `const assert = require('node:assert');\nconst lib = require('../lib.js');\n${code}\n`;
}

class Project {
  constructor(scratch, root) {
    this.scratch = scratch;
    this.root = root;
    const inherited = Object.entries(process.env).filter(([name]) => !/^(TCM_|NODE_|GITHUB_|npm_|CI$)/.test(name));
    this.env = {
      ...Object.fromEntries(inherited),
      TCM_SLOTS_DIR: path.join(scratch, 'slots'),
      PATH: `${path.dirname(TCM)}:${process.env.PATH}`,
    };
  }

  path(name) {
    return path.resolve(this.root, name);
  }

  /** Writes files by their names. An object is written as JSON. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      const bytes = typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content);
      fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), bytes);
    }
    return this;
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  remove(name) {
    fs.rmSync(this.path(name), { recursive: true });
  }

  /** Replaces text that stands exactly once. */
  edit(name, before, after) {
    const parts = this.read(name).split(before);
    assert.equal(parts.length, 2, `${before} must stand once in ${name}`);
    this.write({ [name]: parts.join(after) });
  }

  /** Another project on the same machine. */
  beside(name, files = {}) {
    return new Project(this.scratch, path.join(this.scratch, name)).write(files);
  }

  git(...args) {
    const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
    return execFileSync('git', [...author, ...args], { cwd: this.root, encoding: 'utf8', stdio: 'pipe' });
  }

  #options({ env, cwd = '.', ...rest } = {}) {
    return { cwd: this.path(cwd), env: { ...this.env, ...env }, ...rest };
  }

  /** Runs tcm to its end: `{ status, stdout, stderr }`. */
  tcm(args, options) {
    return spawnSync(TCM, args, { encoding: 'utf8', timeout: 300e3, maxBuffer: 1 << 28, ...this.#options(options) });
  }

  /** Starts tcm, and returns the child. */
  start(args, options) {
    return spawn(TCM, args, { stdio: 'ignore', ...this.#options(options) });
  }

  /**
   * Runs `tcm test` and compares statuses, as in `{ area: 'kept', gone: undefined }`. A test goes by its export, or
   * by its file's name up to the first dot. Returns the report's rows by those names.
   */
  expect(statuses, args = [], options = {}) {
    const { status, stdout, stderr } = this.tcm(['test', '--json', ...args], options);
    assert.ok(stdout.startsWith('{'), `exit ${status} and no report: ${stderr}`);
    const { tests } = JSON.parse(stdout);
    const rows = Object.fromEntries(tests.map((row) => [row.name.split(/[#/]/).pop().split('.')[0], row]));
    const found = Object.fromEntries(Object.keys(statuses).map((name) => [name, rows[name]?.status]));
    assert.deepEqual(found, statuses, `wanted ${JSON.stringify(statuses)}, got ${stdout}\n${stderr}`);
    assert.equal(status, Number(tests.some((row) => row.status === 'failed')), stderr);
    return rows;
  }

  /** Requires an exit status, and output on either stream that matches. */
  says(status, pattern, args, options) {
    const done = this.tcm(args, options);
    const output = done.stdout + done.stderr;
    assert.match(output, pattern);
    assert.equal(done.status, status, output);
    return output;
  }
}

/** A project with these files and a manifest, removed when the test `t` ends. */
function project(t, files = {}) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'tcm-test-')));
  t.after(() => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 20 }));
  const manifest = { name: 'sample', version: '1.0.0' };
  return new Project(scratch, path.join(scratch, 'sample')).write({ 'package.json': manifest, ...files });
}

/** Gives a project the runners and compilers that are installed for tcm's tests. */
function withPackages(sample) {
  fs.symlinkSync(fs.realpathSync(path.join(__dirname, '../../node_modules')), sample.path('node_modules'));
  return sample;
}

/** Waits until a condition holds. */
async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 9000, `never came true: ${condition}`);
    await sleep(20);
  }
}

module.exports = { SHAPES, TCM, project, spec, until, withPackages };
