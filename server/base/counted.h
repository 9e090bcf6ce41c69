// Counts something for as long as it exists.
#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

namespace mortise::server {

class Counted {
 public:
  Counted() = default;
  explicit Counted(std::atomic<std::size_t>& count) : count_(&count) { ++count; }
  Counted(Counted&& other) noexcept : count_(std::exchange(other.count_, nullptr)) {}
  Counted& operator=(Counted&& other) noexcept {
    std::swap(count_, other.count_);
    return *this;
  }
  ~Counted() {
    if (count_ != nullptr) --*count_;
  }

 private:
  std::atomic<std::size_t>* count_ = nullptr;
};

}  // namespace mortise::server
