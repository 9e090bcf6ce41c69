// Makes `delete` wipe what it frees, throughout the daemon and the C++ libraries that it loads.
//
// Imported keys, plaintexts and shared secrets pass through protobuf's std::strings, which take no
// allocator and leave copies behind as they grow. Wiping here catches every one of them, in every
// service, without a list of secret fields that someone must keep right.

#include <malloc.h>

#include <cstdlib>
#include <new>

#include "core/ct/secret.h"

void* operator new(std::size_t size) {
  if (void* block = std::malloc(size == 0 ? 1 : size)) return block;
  throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
  mortise::core::WipeMemory(block, malloc_usable_size(block));
  std::free(block);
}

// A sanitizer brings its own version of each form, so none is left to its default.
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size == 0 ? 1 : size);
}
void* operator new[](std::size_t size, const std::nothrow_t& tag) noexcept {
  return operator new(size, tag);
}
void* operator new[](std::size_t size) { return operator new(size); }
void operator delete(void* block, std::size_t /*size*/) noexcept { operator delete(block); }
void operator delete[](void* block) noexcept { operator delete(block); }
void operator delete[](void* block, std::size_t /*size*/) noexcept { operator delete(block); }
