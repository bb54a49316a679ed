// The last result of each step that depends on its arguments alone, kept from one run to the next.
'use strict';
const { createCipheriv, createDecipheriv, createHash, randomBytes } = require('node:crypto');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');

const folder = `${process.env.TCM_MEMO}`;
const CIPHER = 'aes-256-gcm';
const [NONCE_END, TAG_END] = [12, 28];

/** @type {(key: string, item: unknown) => unknown} */
const withPatterns = (_key, item) => (item instanceof RegExp ? `${item}` : item);

/** @param {unknown[]} values */
function digest(values) {
  const hash = createHash('sha256');
  for (const value of values) {
    const text = typeof value === 'string' ? value : JSON.stringify([value], withPatterns);
    hash.update(`${typeof value} ${text.length} `).update(text, 'utf16le');
  }
  return hash.digest();
}

/**
 * @param {string} file
 * @param {Buffer} key
 * @returns {string | undefined} nothing if it is missing, damaged, or for other arguments
 */
function read(file, key) {
  try {
    const bytes = readFileSync(file);
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_END), {
      authTagLength: TAG_END - NONCE_END,
    });
    const text = decipher.setAuthTag(bytes.subarray(NONCE_END, TAG_END)).update(bytes.subarray(TAG_END));
    decipher.final();
    return text.toString();
  } catch {
    return undefined;
  }
}

/**
 * @param {string} file
 * @param {Buffer} key
 * @param {string} text
 */
function write(file, key, text) {
  const nonce = randomBytes(NONCE_END);
  const cipher = createCipheriv(CIPHER, key, nonce);
  const sealed = [cipher.update(text), cipher.final()];
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, Buffer.concat([nonce, cipher.getAuthTag(), ...sealed]));
  } catch {
    // A full disk costs the next run this step.
  }
}

/**
 * What `make` gives, as JSON would carry it. It is encrypted under `inputs`, since a plugin may have put a secret into
 * the code: only whoever has them can read it.
 * @param {string[]} name of the step and its module
 * @param {unknown[]} inputs all that the result depends on
 * @param {() => Promise<unknown>} make
 * @returns {Promise<any>}
 */
async function memo(name, inputs, make) {
  const [file, key] = [`${folder}/${digest(name).toString('hex')}`, digest(inputs)];
  let json = read(file, key);
  if (json === undefined) write(file, key, (json = JSON.stringify(await make())));
  return JSON.parse(json);
}

module.exports = { folder, memo };
