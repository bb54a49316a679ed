const assert = require('node:assert');
const { test } = require('node:test');
const { shipping } = require('../prices.js');

test('standard shipping is free from fifty dollars', () => {
  assert.equal(shipping(4999, false), 500);
  assert.equal(shipping(5000, false), 0);
});
