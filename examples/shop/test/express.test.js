const assert = require('node:assert');
const { test } = require('node:test');
const { shipping } = require('../prices.js');

test('express shipping is never free', () => {
  assert.ok(shipping(9000, true) > 0);
});
