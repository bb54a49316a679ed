// Seeded choices, and text made of parts that an edit can make anew.

class Random {
  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b1) >>> 0 || 1;
  }

  below(count) {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) % count;
  }

  chance(percent) {
    return this.below(100) < percent;
  }

  pick(items) {
    return items[this.below(items.length)];
  }
}

/** A piece of a program. `make` gives its content: strings, parts and arrays of them. */
class Part {
  constructor(make) {
    this.make = make;
    this.content = make();
  }

  edit() {
    this.content = this.make();
  }
}

/** Parts in a row, which an edit adds to, takes from or reorders. */
class Row extends Part {
  constructor(items, makeItem, separator) {
    super(() => items);
    Object.assign(this, { makeItem, separator });
  }

  edit(random) {
    const items = [...this.content];
    const kind = items.length === 0 ? 'add' : random.pick(['add', 'add', 'remove', 'move']);
    const item = kind === 'add' ? this.makeItem() : items.splice(random.below(items.length), 1)[0];
    if (kind !== 'remove') items.splice(random.below(items.length + 1), 0, item);
    this.content = items;
  }
}

/** The text of some content. Its parts are added to `parts`. */
function print(content, parts = []) {
  if (Array.isArray(content)) return content.map((each) => print(each, parts)).join('');
  if (!(content instanceof Part)) return String(content);
  parts.push(content);
  if (!(content instanceof Row)) return print(content.content, parts);
  return content.content.map((each) => print(each, parts)).join(content.separator);
}

/** A template literal whose substitutions stay parts. */
const js = (strings, ...values) => strings.flatMap((text, index) => [text, values[index] ?? '']);

module.exports = { Part, Random, Row, js, print };
