// Runs Node under the probe alone, to look at the coverage itself.
const assert = require('node:assert/strict');
const { spawnSync } = require('node:child_process');
const path = require('node:path');
const { TCM } = require('./project.js');

/** lua-cjson writes an empty list as an object. */
const list = (value) => Object.values(value ?? {});

class Covered {
  constructor(project, { scripts, read, doubts, sections, ...rest }) {
    Object.assign(this, rest, { project, scripts: list(scripts), read: list(read), doubts: list(doubts) });
    this.sections = Object.fromEntries(
      Object.entries(sections ?? {}).map(([name, s]) => [name, new Covered(project, s)]),
    );
  }

  of(name) {
    return this.scripts.filter((script) => script.name === name);
  }

  /** Whether any take counted the innermost range around the first place where `marker` stands. */
  ran(name, marker) {
    return this.of(name).some((script) => {
      assert.ok(!script.whole, `${name} counts whole`);
      const offset = (script.text ?? this.project.read(name).replace(/^\ufeff/, '')).indexOf(marker);
      assert.ok(offset >= 0, `${marker} is not in ${name}`);
      return list(script.takes).some((take) => take.findLast(([start, end]) => start <= offset && offset < end)?.[2]);
    });
  }

  /** Which of the markers ran. */
  among(name, markers) {
    return markers.filter((marker) => this.ran(name, marker));
  }
}

/** Runs `node ...args` in the project. `launch` may give `depth`, `env`, and the `sections` to observe. */
function covered(project, args, launch = {}) {
  const json = JSON.stringify({ argv: [process.execPath, ...args], cwd: project.root, timeout_ms: 120e3, ...launch });
  const lua = spawnSync(`${TCM}-lua`, [path.join(__dirname, 'covered.lua'), json], {
    env: project.env,
    encoding: 'utf8',
    maxBuffer: 1 << 28,
  });
  assert.equal(lua.status, 0, lua.stderr);
  return new Covered(project, JSON.parse(lua.stdout));
}

module.exports = { covered };
