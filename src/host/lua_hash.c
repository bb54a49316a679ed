#include "host/binding.h"

#include <sodium.h>

static int of(lua_State *L) {
  Hash hash = {0};
  for (int index = 1; index <= lua_gettop(L); index++) {
    size_t size;
    const char *field = luaL_checklstring(L, index, &size);
    hash = hash_append(hash, field, size);
  }
  push_hash(L, hash);
  return 1;
}

static int secret(lua_State *L) {
  size_t count = lua_gettop(L);
  unsigned char digest[sizeof(Hash)];
  crypto_generichash_state state;
  crypto_generichash_init(&state, NULL, 0, sizeof digest);
  for (size_t index = 1; index <= count; index++) {
    size_t size;
    const char *field = luaL_checklstring(L, (int)index, &size);
    uint64_t delimiter = size;
    crypto_generichash_update(&state, (const unsigned char *)&delimiter, sizeof delimiter);
    crypto_generichash_update(&state, (const unsigned char *)field, size);
  }
  crypto_generichash_final(&state, digest, sizeof digest);
  lua_pushlstring(L, (const char *)digest, sizeof digest);
  return 1;
}

static int sha256(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  unsigned char digest[crypto_hash_sha256_BYTES];
  crypto_hash_sha256(digest, (const unsigned char *)bytes, size);
  lua_pushlstring(L, (const char *)digest, sizeof digest);
  return 1;
}

enum { SEAL_BYTES = crypto_secretbox_NONCEBYTES + crypto_secretbox_MACBYTES };

static void derive_key(lua_State *L, unsigned char key[crypto_secretbox_KEYBYTES]) {
  size_t size;
  const char *phrase = luaL_checklstring(L, 1, &size);
  crypto_generichash(key, crypto_secretbox_KEYBYTES, (const unsigned char *)phrase, size, NULL, 0);
}

// The nonce goes first.
static int seal(lua_State *L) {
  unsigned char key[crypto_secretbox_KEYBYTES];
  size_t size;
  derive_key(L, key);
  const char *text = luaL_checklstring(L, 2, &size);
  luaL_Buffer buffer;
  unsigned char *sealed = (unsigned char *)luaL_buffinitsize(L, &buffer, size + SEAL_BYTES);
  randombytes_buf(sealed, crypto_secretbox_NONCEBYTES);
  crypto_secretbox_easy(sealed + crypto_secretbox_NONCEBYTES, (const unsigned char *)text, size, sealed, key);
  luaL_pushresultsize(&buffer, size + SEAL_BYTES);
  return 1;
}

static int unseal(lua_State *L) {
  unsigned char key[crypto_secretbox_KEYBYTES];
  size_t size;
  derive_key(L, key);
  const unsigned char *sealed = (const unsigned char *)luaL_checklstring(L, 2, &size);
  if (size < SEAL_BYTES) return 0;
  luaL_Buffer buffer;
  unsigned char *text = (unsigned char *)luaL_buffinitsize(L, &buffer, size - SEAL_BYTES);
  size_t nonce = crypto_secretbox_NONCEBYTES;
  if (crypto_secretbox_open_easy(text, sealed + nonce, size - nonce, sealed, key) != 0) return 0;
  luaL_pushresultsize(&buffer, size - SEAL_BYTES);
  return 1;
}

static int hex(lua_State *L) {
  size_t size;
  const char *bytes = luaL_checklstring(L, 1, &size);
  luaL_Buffer text;
  sodium_bin2hex(luaL_buffinitsize(L, &text, size * 2 + 1), size * 2 + 1, (const unsigned char *)bytes, size);
  luaL_pushresultsize(&text, size * 2);
  return 1;
}

int luaopen_tcm_host_hash(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"of", of}, {"secret", secret}, {"sha256", sha256}, {"seal", seal}, {"unseal", unseal}, {"hex", hex}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
