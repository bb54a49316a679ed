// The kinds of node and the fields of tree-sitter's JavaScript grammar that the passes tell apart.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <tree_sitter/api.h>

typedef enum {
  KIND_OTHER,
  KIND_TOKEN,       // a keyword or an operator
  KIND_PUNCTUATION, // says nothing that the tree's shape does not
  KIND_COMMA,
  KIND_COMMENT,
  KIND_FOREIGN,    // not JavaScript, or not in every kind of module
  KIND_SAME_LINE,  // a token that a line break may not follow
  KIND_STEP,       // ++ and --, which a line break may not precede
  KIND_LOGICAL,    // &&, || and ??
  KIND_IDENTIFIER, // one that names a binding
  KIND_PROPERTY,
  KIND_STRING,
  KIND_REGEX,
  KIND_TEMPLATE,
  KIND_SUBSTITUTION,
  KIND_FUNCTION_DECLARATION,
  KIND_FUNCTION_EXPRESSION,
  KIND_ARROW,
  KIND_METHOD,
  KIND_CLASS_DECLARATION,
  KIND_CLASS_EXPRESSION,
  KIND_CLASS_FIELD,
  KIND_STATIC_BLOCK,
  KIND_BLOCK,
  KIND_IF,
  KIND_ELSE,
  KIND_FOR,
  KIND_FOR_IN,
  KIND_WHILE,
  KIND_SWITCH_BODY,
  KIND_CASE,
  KIND_CATCH,
  KIND_WITH,
  KIND_JUMP, // a statement that never goes on to the next
  KIND_TERNARY,
  KIND_BINARY,
  KIND_CALL,
  KIND_PARENTHESES,
  KIND_ARRAY, // or its pattern
  KIND_OBJECT,
  KIND_PAIR,
  KIND_EXPRESSION_STATEMENT,
  KIND_VAR,
  KIND_LEXICAL,
  KIND_DECLARATOR,
  KIND_PARAMETERS,
  KIND_PATTERN, // of an object, or one of its pairs
  KIND_DEFAULT, // a pattern with a default value
  KIND_REST,
  KIND_IMPORT,
  KIND_EXPORT_LIST,
} Kind;

typedef enum {
  FIELD_OTHER,
  FIELD_ALTERNATIVE,
  FIELD_ARGUMENTS,
  FIELD_BODY,
  FIELD_CONSEQUENCE,
  FIELD_FUNCTION,
  FIELD_KEY,
  FIELD_KIND,
  FIELD_LEFT,
  FIELD_NAME,
  FIELD_OPERATOR,
  FIELD_PARAMETER,
  FIELD_PARAMETERS,
  FIELD_RIGHT,
  FIELD_VALUE,
  FIELD_UNNAMED, // and above: the grammar's other fields, each with a number of its own
} Field;

// Call it before the others.
const TSLanguage *grammar(void);
Kind grammar_kind(TSSymbol symbol);
uint8_t grammar_field(TSFieldId field);

static inline bool is_function(Kind kind) { return kind >= KIND_FUNCTION_DECLARATION && kind <= KIND_METHOD; }
static inline bool is_class(Kind kind) { return kind == KIND_CLASS_DECLARATION || kind == KIND_CLASS_EXPRESSION; }
static inline bool is_token(Kind kind) { return kind >= KIND_TOKEN && kind <= KIND_LOGICAL; }
