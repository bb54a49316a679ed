// GET and PUT side by side through libcurl, behind one descriptor that an event loop can watch.
#pragma once

#include "base/array.h"

#include <stdbool.h>

typedef struct HttpClient HttpClient;

typedef struct {
  const char *authorization; // a whole header line, or NULL
  const char *ca_file;       // or NULL for the system's
  bool direct;               // through no proxy
  size_t most_bytes;         // of one reply
  long timeout_ms;           // of one request
} HttpSettings;

typedef struct {
  long id;
  long status;
  const char *failure; // NULL if a whole reply came. It never quotes the request.
  Buffer body;         // the receiver frees it
} HttpReply;

// Loads libcurl. Returns NULL, or what went wrong.
const char *http_open(const HttpSettings *settings, HttpClient **opened);

// Drops the requests under way.
void http_close(HttpClient *client);

// A PUT if there is a body, else a GET. Returns false if it could not start.
bool http_start(HttpClient *client, long id, const char *url, const char *body, size_t size);

// Gets readable when `http_advance` has work.
int http_descriptor(const HttpClient *client);

// Does what can be done without waiting. Returns the milliseconds until it is due again, or -1.
long http_advance(HttpClient *client);

// Takes the reply of a request that has ended, if there is one.
bool http_next_reply(HttpClient *client, HttpReply *reply);
