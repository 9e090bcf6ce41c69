// Buffers for requests and replies. The program's heap is not ours to change, so each wipes itself.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/ct/bytes.h"
#include "core/ct/secret.h"

namespace mortise::frames {

template <class T>
struct WipingAllocator {
  using value_type = T;

  WipingAllocator() = default;
  template <class Other>
  WipingAllocator(const WipingAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t size) { return std::allocator<T>().allocate(size); }
  void deallocate(T* memory, std::size_t size) {
    core::WipeMemory(memory, size * sizeof(T));
    std::allocator<T>().deallocate(memory, size);
  }
  bool operator==(const WipingAllocator& /*other*/) const { return true; }
  bool operator!=(const WipingAllocator& /*other*/) const { return false; }
};

using Bytes = std::vector<core::Byte, WipingAllocator<core::Byte>>;

}  // namespace mortise::frames
