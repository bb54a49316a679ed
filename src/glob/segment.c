// Matching goes from the name's end to its start, and carries the set of positions from which the
// rest of the pattern matches. Nothing backtracks, so `*a*a*a*a*b` costs what its length does.
#include "glob/segment.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 3, NONE = -1 };

typedef enum { CHARACTER, ANY, STAR, CLASS, GROUP, CHOICE } NodeType;

typedef struct {
  NodeType type;
  uint32_t character; // CHARACTER: its code point; GROUP: one of ?*+@!
  int previous;       // the node or the choice before it, or NONE
  int last;           // GROUP: its last choice; CHOICE: its last node
  int from, to;       // CLASS: the text between its brackets
} Node;

struct Segment {
  unsigned flags;
  bool is_literal;
  int last, count;
  size_t suffix_length;
  char *suffix; // the plain text that ends the pattern: it turns most names away
  char *text;
  Node nodes[];
};

typedef struct {
  uint32_t characters[SEGMENT_MAX_NAME];
  int length;
  bool hidden; // no wildcard may start at position 0
} Name;

typedef struct {
  bool at[SEGMENT_MAX_NAME + 1];
} Positions;

// Reads one UTF-8 character. A stray byte is a character of its own.
static uint32_t decode(const char *text, int *at, int end) {
  uint32_t character = (unsigned char)text[(*at)++];
  int more = (character >= 0xC0) + (character >= 0xE0) + (character >= 0xF0);
  if (more > 0) character &= 0x3FU >> more;
  for (; more > 0 && *at < end && ((unsigned char)text[*at] & 0xC0U) == 0x80; more--) {
    character = character << 6U | ((unsigned char)text[(*at)++] & 0x3FU);
  }
  return character;
}

static uint32_t decode_escaped(const char *text, int *at, int end) {
  if (text[*at] == '\\' && *at + 1 < end) ++*at;
  return decode(text, at, end);
}

static uint32_t fold(const Segment *segment, uint32_t character) {
  bool folds = (segment->flags & GLOB_NOCASE) && character >= 'A' && character <= 'Z';
  return folds ? character - 'A' + 'a' : character;
}

// The index after a `[:name:]` at `at`, or NONE.
static int named_class_end(const char *text, int at, int end) {
  if (at + 1 >= end || text[at] != '[' || text[at + 1] != ':') return NONE;
  for (at += 2; at < end && islower((unsigned char)text[at]);) at++;
  return at + 1 < end && text[at] == ':' && text[at + 1] == ']' ? at + 2 : NONE;
}

// The index of the `]` that closes a `[` at `at`, or NONE.
static int class_end(const char *text, int at, int end) {
  if (text[at++] != '[') return NONE;
  if (at < end && (text[at] == '!' || text[at] == '^')) at++;
  for (int first = at; at < end;) {
    if (text[at] == ']' && at > first) return at;
    int named = named_class_end(text, at, end);
    at = named != NONE ? named : at + 1 + (text[at] == '\\');
  }
  return NONE;
}

// The index of the next `)` or `also` outside parentheses and brackets, or NONE.
static int delimiter(const char *text, int at, int end, char also) {
  for (int depth = 0; at < end; at++) {
    int bracket = class_end(text, at, end);
    if (bracket != NONE)
      at = bracket;
    else if (text[at] == '\\')
      at++;
    else if (depth == 0 && (text[at] == ')' || text[at] == also))
      return at;
    else
      depth += (text[at] == '(') - (text[at] == ')');
  }
  return NONE;
}

static int add(Segment *segment, Node node) {
  segment->nodes[segment->count] = node;
  return segment->count++;
}

static int parse(Segment *segment, int at, int end, int nesting);

static int parse_choices(Segment *segment, int at, int closing, int nesting) {
  int last = NONE;
  while (at <= closing) {
    int end = delimiter(segment->text, at, closing, '|');
    if (end == NONE) end = closing;
    int nodes = parse(segment, at, end, nesting);
    last = add(segment, (Node){.type = CHOICE, .previous = last, .last = nodes});
    at = end + 1;
  }
  return last;
}

// Returns the last node of the text from `at` to `end`.
static int parse(Segment *segment, int at, int end, int nesting) {
  const char *text = segment->text;
  int last = NONE;
  while (at < end) {
    Node node = {.previous = last, .character = (unsigned char)text[at]};
    bool opens = nesting < MAX_NESTING && text[at] && strchr("?*+@!", text[at]) && text[at + 1] == '(';
    int parenthesis = opens ? delimiter(text, at + 2, end, ')') : NONE;
    int bracket = class_end(text, at, end);
    int start = at;
    if (parenthesis != NONE) {
      node.type = GROUP;
      node.last = parse_choices(segment, at + 2, parenthesis, nesting + 1);
      at = parenthesis + 1;
    } else if (bracket != NONE) {
      node.type = CLASS;
      node.from = at + 1;
      node.to = bracket;
      at = bracket + 1;
    } else if (text[at] == '*' || text[at] == '?') {
      node.type = text[at++] == '*' ? STAR : ANY;
    } else {
      node.type = CHARACTER;
      start += text[at] == '\\' && at + 1 < end;
      node.character = fold(segment, decode_escaped(text, &at, end));
    }
    if (node.type == CHARACTER && !(segment->flags & GLOB_NOCASE)) {
      memcpy(segment->suffix + segment->suffix_length, text + start, (size_t)(at - start));
      segment->suffix_length += (size_t)(at - start);
    } else {
      segment->suffix_length = 0;
      segment->is_literal = false;
    }
    last = add(segment, node);
  }
  return last;
}

Segment *segment_compile(const char *text, size_t length, unsigned flags) {
  if (length > SEGMENT_MAX_PATTERN) return NULL;
  // Each node takes a byte of the text at least.
  Segment *segment = allocate(1, sizeof(Segment) + length * sizeof(Node) + 2 * (length + 1));
  segment->text = (char *)(segment->nodes + length);
  segment->suffix = segment->text + length + 1;
  memcpy(segment->text, text, length);
  segment->flags = flags;
  segment->is_literal = true;
  segment->last = parse(segment, 0, (int)length, 0);
  segment->suffix[segment->suffix_length] = '\0';
  return segment;
}

void segment_free(Segment *segment) { free(segment); }

const char *segment_literal(const Segment *segment) { return segment->is_literal ? segment->suffix : NULL; }

static bool in_named_class(const char *text, uint32_t character) {
  static const struct {
    const char *name;
    int (*holds)(int);
  } CLASSES[] = {{"[:alnum:]", isalnum}, {"[:alpha:]", isalpha}, {"[:digit:]", isdigit}, {"[:lower:]", islower},
                 {"[:punct:]", ispunct}, {"[:space:]", isspace}, {"[:upper:]", isupper}, {"[:xdigit:]", isxdigit}};
  for (size_t i = 0; character < 0x80 && i < sizeof CLASSES / sizeof *CLASSES; i++) {
    if (strncmp(text, CLASSES[i].name, strlen(CLASSES[i].name)) == 0) {
      return CLASSES[i].holds((int)character) != 0;
    }
  }
  return false;
}

static bool in_class(const Segment *segment, const Node *node, uint32_t character) {
  const char *text = segment->text;
  bool negated = text[node->from] == '!' || text[node->from] == '^';
  bool found = false;
  for (int at = node->from + negated; at < node->to && !found;) {
    int named = named_class_end(text, at, node->to);
    if (named != NONE) {
      found = in_named_class(text + at, character);
      at = named;
      continue;
    }
    uint32_t low = decode_escaped(text, &at, node->to);
    uint32_t high = low;
    if (at + 1 < node->to && text[at] == '-') {
      at++;
      high = decode_escaped(text, &at, node->to);
    }
    found = fold(segment, low) <= character && character <= fold(segment, high);
  }
  return found != negated;
}

static bool accepts(const Segment *segment, const Node *node, uint32_t character) {
  if (node->type == CHARACTER) return node->character == character;
  return node->type == ANY || in_class(segment, node, character);
}

static void match(const Segment *segment, int last, const Name *name, Positions *positions);

// Adds to `starts` each position from which one of the group's choices reaches one of `ends`.
static bool add_starts(const Segment *segment, const Node *group, const Name *name, Positions ends, Positions *starts) {
  bool grew = false;
  for (int choice = group->last; choice != NONE; choice = segment->nodes[choice].previous) {
    Positions found = ends;
    match(segment, segment->nodes[choice].last, name, &found);
    for (int i = 0; i <= name->length; i++) {
      grew |= found.at[i] && !starts->at[i];
      starts->at[i] |= found.at[i];
    }
  }
  return grew;
}

static void match_star(const Name *name, Positions *positions) {
  for (int i = name->length; i > 0; i--) positions->at[i - 1] |= positions->at[i];
  if (name->hidden) positions->at[0] = false;
}

static void match_group(const Segment *segment, const Node *group, const Name *name, Positions *positions) {
  bool optional = group->character == '?' || group->character == '*';
  bool repeats = group->character == '+' || group->character == '*';
  Positions starts = optional ? *positions : (Positions){0};
  bool grew = add_starts(segment, group, name, *positions, &starts);
  while (repeats && grew) grew = add_starts(segment, group, name, starts, &starts);
  if (group->character != '!') {
    *positions = starts;
    return;
  }
  // As in minimatch: anything, unless a choice and the rest of the pattern match from there.
  match_star(name, positions);
  for (int i = 0; i <= name->length; i++) positions->at[i] &= !starts.at[i];
}

// Turns the positions at which the nodes up to `last` may end into those at which they may start.
static void match(const Segment *segment, int last, const Name *name, Positions *positions) {
  for (int index = last; index != NONE; index = segment->nodes[index].previous) {
    const Node *node = &segment->nodes[index];
    if (!memchr(positions->at, true, (size_t)name->length + 1)) return;
    if (node->type == STAR) {
      match_star(name, positions);
    } else if (node->type == GROUP) {
      match_group(segment, node, name, positions);
    } else {
      for (int i = 0; i < name->length; i++) {
        positions->at[i] = positions->at[i + 1] && accepts(segment, node, name->characters[i]);
      }
      positions->at[name->length] = false;
      if (name->hidden && node->type != CHARACTER) positions->at[0] = false;
    }
  }
}

bool segment_matches(const Segment *segment, const char *name, size_t length) {
  size_t suffix = segment->suffix_length;
  if (length > SEGMENT_MAX_NAME || length < suffix) return false;
  if (memcmp(name + length - suffix, segment->suffix, suffix) != 0) return false;
  if (segment->is_literal) return length == suffix;

  Name decoded;
  decoded.length = 0;
  decoded.hidden = length > 0 && name[0] == '.' && !(segment->flags & GLOB_DOT);
  for (int at = 0; at < (int)length;) {
    decoded.characters[decoded.length++] = fold(segment, decode(name, &at, (int)length));
  }
  Positions positions = {0};
  positions.at[decoded.length] = true;
  match(segment, segment->last, &decoded, &positions);
  return positions.at[0];
}
