#include "syntax/grammar.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

const TSLanguage *tree_sitter_javascript(void);

// Each list has a space around every name.
static const char *const TOKENS[] = {
    [KIND_PUNCTUATION] = " ; ( ) [ ] { } ",
    [KIND_COMMA] = " , ",
    [KIND_SAME_LINE] = " return throw yield break continue async await let using ",
    [KIND_STEP] = " ++ -- ",
    [KIND_LOGICAL] = " && || ?? ",
};

static const char *const NODES[] = {
    [KIND_COMMENT] = " comment ",
    [KIND_FOREIGN] = " html_comment jsx_element jsx_self_closing_element decorator ",
    [KIND_IDENTIFIER] = " identifier undefined shorthand_property_identifier shorthand_property_identifier_pattern ",
    [KIND_PROPERTY] = " property_identifier ",
    [KIND_STRING] = " string ",
    [KIND_REGEX] = " regex ",
    [KIND_TEMPLATE] = " template_string ",
    [KIND_SUBSTITUTION] = " template_substitution ",
    [KIND_FUNCTION_DECLARATION] = " function_declaration generator_function_declaration ",
    [KIND_FUNCTION_EXPRESSION] = " function_expression generator_function ",
    [KIND_ARROW] = " arrow_function ",
    [KIND_METHOD] = " method_definition ",
    [KIND_CLASS_DECLARATION] = " class_declaration ",
    [KIND_CLASS_EXPRESSION] = " class ",
    [KIND_CLASS_FIELD] = " field_definition ",
    [KIND_STATIC_BLOCK] = " class_static_block ",
    [KIND_BLOCK] = " statement_block ",
    [KIND_IF] = " if_statement ",
    [KIND_ELSE] = " else_clause ",
    [KIND_FOR] = " for_statement ",
    [KIND_FOR_IN] = " for_in_statement ",
    [KIND_WHILE] = " while_statement ",
    [KIND_SWITCH_BODY] = " switch_body ",
    [KIND_CASE] = " switch_case switch_default ",
    [KIND_CATCH] = " catch_clause ",
    [KIND_WITH] = " with_statement ",
    [KIND_JUMP] = " return_statement throw_statement break_statement continue_statement ",
    [KIND_TERNARY] = " ternary_expression ",
    [KIND_BINARY] = " binary_expression ",
    [KIND_CALL] = " call_expression ",
    [KIND_PARENTHESES] = " parenthesized_expression ",
    [KIND_ARRAY] = " array array_pattern ",
    [KIND_OBJECT] = " object ",
    [KIND_PAIR] = " pair ",
    [KIND_EXPRESSION_STATEMENT] = " expression_statement ",
    [KIND_VAR] = " variable_declaration ",
    [KIND_LEXICAL] = " lexical_declaration using_declaration ",
    [KIND_DECLARATOR] = " variable_declarator ",
    [KIND_PARAMETERS] = " formal_parameters ",
    [KIND_PATTERN] = " object_pattern pair_pattern ",
    [KIND_DEFAULT] = " assignment_pattern object_assignment_pattern ",
    [KIND_REST] = " rest_pattern ",
    [KIND_IMPORT] = " import_statement ",
    [KIND_EXPORT_LIST] = " export_clause namespace_export ",
};

static const char *const FIELDS[] = {
    [FIELD_ALTERNATIVE] = " alternative ",
    [FIELD_ARGUMENTS] = " arguments ",
    [FIELD_BODY] = " body ",
    [FIELD_CONSEQUENCE] = " consequence ",
    [FIELD_FUNCTION] = " function ",
    [FIELD_KEY] = " key ",
    [FIELD_KIND] = " kind ",
    [FIELD_LEFT] = " left ",
    [FIELD_NAME] = " name ",
    [FIELD_OPERATOR] = " operator ",
    [FIELD_PARAMETER] = " parameter ",
    [FIELD_PARAMETERS] = " parameters ",
    [FIELD_RIGHT] = " right ",
    [FIELD_VALUE] = " value ",
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static uint8_t kinds[512], fields[128]; // with room to spare for the pinned grammar

static uint8_t place_in(const char *const *lists, size_t count, const char *name, uint8_t otherwise) {
  char word[80];
  snprintf(word, sizeof word, " %s ", name);
  for (size_t place = 0; place < count; place++)
    if (lists[place] && strstr(lists[place], word)) return (uint8_t)place;
  return otherwise;
}

static void fill_tables(void) {
  const TSLanguage *language = tree_sitter_javascript();
  for (TSSymbol symbol = 0; symbol < (TSSymbol)ts_language_symbol_count(language); symbol++) {
    const char *name = ts_language_symbol_name(language, symbol);
    kinds[symbol] = ts_language_symbol_type(language, symbol) == TSSymbolTypeRegular
                        ? place_in(NODES, COUNT(NODES), name, KIND_OTHER)
                        : place_in(TOKENS, COUNT(TOKENS), name, KIND_TOKEN);
  }
  for (TSFieldId field = 1; field <= (TSFieldId)ts_language_field_count(language); field++)
    fields[field] =
        place_in(FIELDS, COUNT(FIELDS), ts_language_field_name_for_id(language, field), FIELD_UNNAMED + field);
}

const TSLanguage *grammar(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, fill_tables);
  return tree_sitter_javascript();
}

Kind grammar_kind(TSSymbol symbol) { return kinds[symbol]; }
uint8_t grammar_field(TSFieldId field) { return fields[field]; }
