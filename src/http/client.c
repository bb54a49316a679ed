#include "http/client.h"

#include "host/library.h"

#define CURL_DISABLE_TYPECHECK // Its checks are macros, which a call through a pointer can't use.
#include <curl/curl.h>
#include <errno.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <unistd.h>

// clang-format off
#define FUNCTIONS(X) \
  X(curl_global_init) X(curl_slist_append) X(curl_slist_free_all) \
  X(curl_easy_init) X(curl_easy_duphandle) X(curl_easy_setopt) X(curl_easy_getinfo) X(curl_easy_strerror) \
  X(curl_easy_cleanup) X(curl_multi_init) X(curl_multi_setopt) X(curl_multi_add_handle) X(curl_multi_remove_handle) \
  X(curl_multi_socket_action) X(curl_multi_timeout) X(curl_multi_info_read) X(curl_multi_cleanup)
// clang-format on

static struct { FUNCTIONS(LIBRARY_POINTER) } curl;

// The parentheses keep curl.h's macros of the same names out.
#define SET(easy, option, value) (curl.curl_easy_setopt)(easy, option, value)

enum { EVENTS_AT_ONCE = 64 };

typedef struct Request {
  LIST_ENTRY(Request) siblings;
  CURL *easy;
  size_t most_bytes;
  HttpReply reply;
} Request;

struct HttpClient {
  CURLM *multi;
  CURL *model; // which every request copies
  struct curl_slist *headers;
  LIST_HEAD(, Request) requests;
  size_t most_bytes;
  int epoll;
};

static size_t receive(char *bytes, size_t one, size_t size, void *data) {
  (void)one;
  Request *request = data;
  if (size > request->most_bytes - request->reply.body.count) return 0;
  buffer_append(&request->reply.body, bytes, size);
  return size;
}

static int watch_socket(CURL *easy, curl_socket_t socket, int wanted, void *data, void *unused) {
  (void)easy, (void)unused;
  const HttpClient *client = data;
  struct epoll_event event = {.data.fd = socket};
  event.events = (wanted & CURL_POLL_IN ? EPOLLIN : 0) | (wanted & CURL_POLL_OUT ? EPOLLOUT : 0);
  epoll_ctl(client->epoll, EPOLL_CTL_DEL, socket, NULL);
  if (wanted != CURL_POLL_REMOVE) epoll_ctl(client->epoll, EPOLL_CTL_ADD, socket, &event);
  return 0;
}

// libcurl's defaults verify TLS and follow no redirect, so credentials reach only the host that was named.
static void set_up_model(HttpClient *client, const HttpSettings *settings) {
  const char *headers[] = {"Content-Type: application/octet-stream", "Expect:", settings->authorization, NULL};
  for (const char **header = headers; *header; header++) {
    client->headers = curl.curl_slist_append(client->headers, *header);
  }
  CURL *model = client->model;
  SET(model, CURLOPT_HTTPHEADER, client->headers);
  SET(model, CURLOPT_USERAGENT, "tcm/" TCM_VERSION);
  SET(model, CURLOPT_WRITEFUNCTION, receive);
  SET(model, CURLOPT_TIMEOUT_MS, settings->timeout_ms);
  SET(model, CURLOPT_NOSIGNAL, 1L);
  // Without a folder of certificates, libcurl reads their file once, not for each connection.
  SET(model, CURLOPT_CAPATH, NULL);
  if (settings->ca_file) SET(model, CURLOPT_CAINFO, settings->ca_file);
  if (settings->direct) SET(model, CURLOPT_PROXY, "");
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  SET(model, CURLOPT_QUICK_EXIT, 1L); // Dropping a request doesn't wait for a name server.
#endif
}

const char *http_open(const HttpSettings *settings, HttpClient **opened) {
  const char *failure = library_load("libcurl.so.4", (const char *[]){FUNCTIONS(LIBRARY_NAME) NULL}, &curl);
  if (failure) return failure;
  CURLcode code = curl.curl_global_init(CURL_GLOBAL_DEFAULT);
  if (code != CURLE_OK) return curl.curl_easy_strerror(code);

  HttpClient *client = allocate(1, sizeof *client);
  client->most_bytes = settings->most_bytes;
  client->epoll = epoll_create1(EPOLL_CLOEXEC);
  client->multi = curl.curl_multi_init();
  client->model = curl.curl_easy_init();
  if (client->epoll < 0 || !client->multi || !client->model) {
    failure = strerror(errno);
    http_close(client);
    return failure;
  }
  (curl.curl_multi_setopt)(client->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
  (curl.curl_multi_setopt)(client->multi, CURLMOPT_SOCKETDATA, client);
  set_up_model(client, settings);
  *opened = client;
  return NULL;
}

static HttpReply finish(HttpClient *client, Request *request) {
  HttpReply reply = request->reply;
  curl.curl_multi_remove_handle(client->multi, request->easy);
  curl.curl_easy_cleanup(request->easy);
  LIST_REMOVE(request, siblings);
  free(request);
  return reply;
}

void http_close(HttpClient *client) {
  for (Request *request = LIST_FIRST(&client->requests), *next; request; request = next) {
    next = LIST_NEXT(request, siblings);
    free(finish(client, request).body.items);
  }
  curl.curl_multi_cleanup(client->multi);
  curl.curl_easy_cleanup(client->model);
  curl.curl_slist_free_all(client->headers);
  if (client->epoll >= 0) close(client->epoll);
  free(client);
}

bool http_start(HttpClient *client, long id, const char *url, const char *body, size_t size) {
  CURL *easy = curl.curl_easy_duphandle(client->model);
  if (!easy) return false;
  Request *request = allocate(1, sizeof *request);
  *request = (Request){.easy = easy, .most_bytes = client->most_bytes, .reply.id = id};
  LIST_INSERT_HEAD(&client->requests, request, siblings);
  SET(easy, CURLOPT_URL, url);
  SET(easy, CURLOPT_PRIVATE, request);
  SET(easy, CURLOPT_WRITEDATA, request);
  if (body) {
    SET(easy, CURLOPT_CUSTOMREQUEST, "PUT");
    SET(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
    SET(easy, CURLOPT_COPYPOSTFIELDS, body);
  }
  if (curl.curl_multi_add_handle(client->multi, easy) == CURLM_OK) return true;
  finish(client, request);
  return false;
}

int http_descriptor(const HttpClient *client) { return client->epoll; }

long http_advance(HttpClient *client) {
  struct epoll_event events[EVENTS_AT_ONCE];
  int count = epoll_wait(client->epoll, events, EVENTS_AT_ONCE, 0);
  int running;
  for (int index = 0; index < count; index++) {
    curl.curl_multi_socket_action(client->multi, events[index].data.fd, 0, &running);
  }
  curl.curl_multi_socket_action(client->multi, CURL_SOCKET_TIMEOUT, 0, &running);
  long due_ms = -1;
  curl.curl_multi_timeout(client->multi, &due_ms);
  return due_ms;
}

bool http_next_reply(HttpClient *client, HttpReply *reply) {
  int left;
  const CURLMsg *message = curl.curl_multi_info_read(client->multi, &left);
  if (!message) return false;
  Request *request;
  (curl.curl_easy_getinfo)(message->easy_handle, CURLINFO_PRIVATE, &request);
  (curl.curl_easy_getinfo)(message->easy_handle, CURLINFO_RESPONSE_CODE, &request->reply.status);
  CURLcode code = message->data.result;
  if (code != CURLE_OK) {
    request->reply.failure = code == CURLE_WRITE_ERROR ? "a reply is too large" : curl.curl_easy_strerror(code);
  }
  *reply = finish(client, request);
  return true;
}
