#include "probe/calls.h"

void note_hidden(void) { log_fact("doubt", "hidden ", strlen("hidden ")); }

static Place place_of(const Target *target) { return (Place){target->folder, target->path}; }

static const struct sockaddr *address_of(const Call *call) { return (const struct sockaddr *)&call->address; }

static void note_sending(Call *call) {
  unsigned index = 0;
  do note_address("calls", call->socket, address_of(call), call->address_size);
  while (call_take_message(call, index++));
}

bool call_begin(Call *call) {
  Place place = place_of(&call->target), from = place_of(&call->source);
  switch (call->act) {
    case STAT: note_stat(place.folder, place.path, call->flags); break;
    case ACCESS: note_access(place.folder, place.path, call->mode, call->flags); break;
    case LOOK: note_use(TRACE_LOOK, place.folder, place.path, FOLLOW); break;
    case READ_LINK: note_use(TRACE_LOOK, place.folder, place.path, NO_FOLLOW); break;
    case LIST: note_use(TRACE_LIST, place.folder, "", FOLLOW); break;
    case EXECUTE: note_program(place.folder, place.path); break;
    case SEND: note_sending(call); break;
    case BLIND: note_hidden(); break;
    case OPEN: call->opening = open_begin(place.folder, place.path, call->flags); return call->opening.writes;
    case MAKE_FOLDER: call->change = change_begin(TRACE_MAKE_FOLDER, place); break;
    case MAKE_NODE: call->change = change_begin(TRACE_REPLACE, place); break;
    case REMOVE: call->change = change_begin(TRACE_REMOVE, place); break;
    case TRUNCATE: call->change = change_begin(TRACE_EDIT, place); break;
    case CHANGE:
      if (!*place.path) return false; // of a file that is open
      call->change = change_begin(TRACE_CHANGE, place);
      break;
    case SYMLINK: call->change = symlink_begin(place); break;
    case LINK: call->change = link_begin(from, place, call->flags); break;
    case RENAME: call->change = rename_begin(from, place, (unsigned)call->flags); break;
    default: break;
  }
  return call->act > OPEN;
}

void call_end(const Call *call, int error) {
  errno = error;
  switch (call->act) {
    case OPEN: open_end(&call->opening, !error); break;
    case BIND: note_bind(call->socket, address_of(call), call->address_size, !error); break;
    case CONNECT: note_connect(call->socket, address_of(call), call->address_size, !error); break;
    case LISTEN:
      if (!error) note_serving(call->socket);
      break;
    default: change_end(&call->change, !error); break;
  }
}
