// libpq, loaded on first use. With the Kerberos, LDAP and GnuTLS that it brings, it would cost a
// gateway that never uses it 3 MiB of memory.
#pragma once

#include <dlfcn.h>
#include <libpq-fe.h>

namespace mortise::keystore::postgres {

// Null if it is not installed.
inline void* Libpq() {
  static void* const library = dlopen("libpq.so.5", RTLD_NOW);
  return library;
}

}  // namespace mortise::keystore::postgres

// PQ(status) is the function PQstatus.
#define PQ(name)                                                                          \
  ([] {                                                                                   \
    static void* const found = dlsym(::mortise::keystore::postgres::Libpq(), "PQ" #name); \
    return reinterpret_cast<decltype(&PQ##name)>(found);                                  \
  }())
