#include "coverage/v8_json.h"

#include <ctype.h>

enum { MAX_DEPTH = 64 };

// After a fault, every function takes nothing more, so only the end has to check.
typedef struct {
  const char *at, *end;
  bool failed;
  V8Coverage *coverage;
} Reader;

// A string as it stands between its quotes.
typedef struct {
  const char *bytes;
  size_t size;
} Quoted;

static char peek(Reader *reader) {
  while (reader->at < reader->end && isspace((unsigned char)*reader->at)) reader->at++;
  return reader->failed || reader->at == reader->end ? '\0' : *reader->at;
}

static bool take(Reader *reader, char wanted) {
  if (peek(reader) != wanted) return false;
  reader->at++;
  return true;
}

static void expect(Reader *reader, char wanted) { reader->failed = !take(reader, wanted); }

static Quoted read_quoted(Reader *reader) {
  expect(reader, '"');
  const char *start = reader->at;
  for (bool escaped = false; !reader->failed && reader->at < reader->end; reader->at++) {
    if (*reader->at == '"' && !escaped) return (Quoted){start, reader->at++ - start};
    escaped = *reader->at == '\\' && !escaped;
  }
  reader->failed = true;
  return (Quoted){"", 0};
}

// A number, true, false or null.
static Quoted read_bare(Reader *reader) {
  char next = peek(reader);
  const char *start = reader->at;
  while (isalnum((unsigned char)next) || next == '-' || next == '+' || next == '.')
    next = ++reader->at < reader->end ? *reader->at : '\0';
  if (reader->at == start) reader->failed = true;
  return (Quoted){start, reader->at - start};
}

static bool is(Quoted text, const char *word) {
  return text.size == strlen(word) && memcmp(text.bytes, word, text.size) == 0;
}

// Steps to the next element of an array or object, which `*count` of them came before. False at its end.
static bool next_element(Reader *reader, const char brackets[2], size_t *count) {
  if (*count == 0) expect(reader, brackets[0]);
  if (take(reader, brackets[1])) return false;
  if ((*count)++ > 0) expect(reader, ',');
  return !reader->failed;
}

static bool next_item(Reader *reader, size_t *count) { return next_element(reader, "[]", count); }

static bool next_member(Reader *reader, size_t *count, Quoted *key) {
  if (!next_element(reader, "{}", count)) return false;
  *key = read_quoted(reader);
  expect(reader, ':');
  return !reader->failed;
}

static void skip_value(Reader *reader, int depth) {
  size_t count = 0;
  Quoted key;
  if (depth > MAX_DEPTH) reader->failed = true;
  switch (peek(reader)) {
    case '"': read_quoted(reader); break;
    case '[':
      while (next_item(reader, &count)) skip_value(reader, depth + 1);
      break;
    case '{':
      while (next_member(reader, &count, &key)) skip_value(reader, depth + 1);
      break;
    default: read_bare(reader);
  }
}

// V8 writes its unsigned counts as signed numbers, so one past 2^31 is negative.
static uint32_t read_integer(Reader *reader) {
  bool negative = take(reader, '-');
  Quoted digits = read_bare(reader);
  uint64_t value = 0;
  for (size_t index = 0; index < digits.size && !reader->failed; index++) {
    value = value * 10 + (digits.bytes[index] & 15);
    reader->failed = !isdigit((unsigned char)digits.bytes[index]) || value > UINT32_MAX;
  }
  return (uint32_t)(negative ? -value : value);
}

// The UTF-16 unit of the \u escape at `index`, or -1.
static int32_t escaped_unit(Quoted text, size_t index) {
  if (index + 6 > text.size || memcmp(text.bytes + index, "\\u", 2) != 0) return -1;
  char digits[5] = {0};
  memcpy(digits, text.bytes + index + 2, 4);
  return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

static void append_utf8(Buffer *bytes, uint32_t code) {
  static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
  int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  ARRAY_PUSH(bytes, (char)(leads[more] | code >> 6 * more));
  while (more--) ARRAY_PUSH(bytes, (char)(0x80 | (code >> 6 * more & 0x3F)));
}

// Appends what the escape at `index` stands for, and returns its size.
static size_t unescape(Reader *reader, Quoted text, size_t index) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  Buffer *bytes = &reader->coverage->bytes;
  int32_t high = escaped_unit(text, index), low = escaped_unit(text, index + 6);
  if (high >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10) {
    append_utf8(bytes, 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF)));
    return 12;
  }
  if (high >= 0) {
    append_utf8(bytes, high);
    return 6;
  }
  const char *letter = memchr(letters, text.bytes[index + 1], sizeof letters - 1);
  if (letter)
    ARRAY_PUSH(bytes, meanings[letter - letters]);
  else
    reader->failed = true;
  return 2;
}

static Slice read_string(Reader *reader) {
  Buffer *bytes = &reader->coverage->bytes;
  size_t first = bytes->count;
  Quoted text = read_quoted(reader);
  for (size_t index = 0; index < text.size;) {
    if (text.bytes[index] == '\\')
      index += unescape(reader, text, index);
    else
      ARRAY_PUSH(bytes, text.bytes[index++]);
  }
  return (Slice){first, bytes->count - first};
}

static void read_range(Reader *reader) {
  static const char *const names[] = {"startOffset", "endOffset", "count"};
  uint32_t values[3] = {0}, seen = 0;
  Quoted key;
  for (size_t count = 0; next_member(reader, &count, &key);) {
    size_t field = 0;
    while (field < 3 && !is(key, names[field])) field++;
    if (field == 3) {
      skip_value(reader, 0);
    } else {
      values[field] = read_integer(reader);
      seen |= 1U << field;
    }
  }
  if (seen != 7) reader->failed = true;
  ARRAY_PUSH(&reader->coverage->ranges, (CountedRange){values[0], values[1], values[2], 0});
}

static void read_function(Reader *reader) {
  size_t first = reader->coverage->ranges.count;
  bool has_blocks = false;
  Quoted key;
  for (size_t count = 0; next_member(reader, &count, &key);) {
    if (is(key, "ranges"))
      for (size_t ranges = 0; next_item(reader, &ranges);) read_range(reader);
    else if (is(key, "isBlockCoverage"))
      has_blocks = is(read_bare(reader), "true");
    else
      skip_value(reader, 0);
  }
  if (reader->coverage->ranges.count > first)
    reader->coverage->ranges.items[first].flags = RANGE_STARTS_FUNCTION | (has_blocks ? 0 : RANGE_LACKS_BLOCKS);
}

static void read_script(Reader *reader) {
  CountedScript script = {.ranges.first = reader->coverage->ranges.count};
  Quoted key;
  for (size_t count = 0; next_member(reader, &count, &key);) {
    if (is(key, "scriptId"))
      script.id = read_string(reader);
    else if (is(key, "url"))
      script.url = read_string(reader);
    else if (is(key, "functions"))
      for (size_t functions = 0; next_item(reader, &functions);) read_function(reader);
    else
      skip_value(reader, 0);
  }
  script.ranges.count = reader->coverage->ranges.count - script.ranges.first;
  ARRAY_PUSH(&reader->coverage->scripts, script);
}

// The inspector's whole message has the list one `result` further in.
static bool read_result(Reader *reader, int depth) {
  bool found = false;
  Quoted key;
  for (size_t count = 0; next_member(reader, &count, &key);) {
    if (!is(key, "result")) {
      skip_value(reader, 0);
    } else if (depth == 0 && peek(reader) == '{') {
      found = read_result(reader, depth + 1);
    } else {
      found = true;
      for (size_t scripts = 0; next_item(reader, &scripts);) read_script(reader);
    }
  }
  return found;
}

bool v8_coverage_parse(V8Coverage *coverage, const char *json, size_t size, size_t *fault) {
  Reader reader = {json, json + size, false, coverage};
  ARRAY_RESERVE(&coverage->bytes, 1); // so that even an empty slice has an address
  ARRAY_RESERVE(&coverage->ranges, 1);
  bool found = read_result(&reader, 0);
  peek(&reader);
  *fault = reader.at - json;
  return found && !reader.failed && reader.at == reader.end;
}

void v8_coverage_free(V8Coverage *coverage) {
  free(coverage->scripts.items);
  free(coverage->ranges.items);
  free(coverage->bytes.items);
}
