function subtotal(items) {
  return items.reduce((sum, item) => sum + item.cents * item.count, 0);
}

function shipping(cents, express) {
  if (express) return 1500;
  return cents >= 5000 ? 0 : 500;
}

function format(cents) {
  return '$' + (cents / 100).toFixed(2);
}

module.exports = { subtotal, shipping, format };
