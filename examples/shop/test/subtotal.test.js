const assert = require('node:assert');
const { test } = require('node:test');
const { subtotal } = require('../prices.js');

test('adds up the items', () => {
  assert.equal(subtotal([{ cents: 250, count: 4 }]), 1000);
});
