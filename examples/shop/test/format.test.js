const assert = require('node:assert');
const { test } = require('node:test');
const { format } = require('../prices.js');

test('shows dollars and cents', () => {
  assert.equal(format(1050), '$10.50');
});
