#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace stoker {

/// One thread's memory for the sequences and pictures that a read makes. They last until that
/// thread begins another read. It keeps what it has grown to.
class Arena {
 public:
  /// Gives back, at its end, what was taken during its life.
  class Mark {
   public:
    explicit Mark(Arena& arena) : arena_(arena), size_(arena.size_), used_(arena.used_) {}
    ~Mark() { arena_.used_ = arena_.size_ == size_ ? used_ : 0; }
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;

   private:
    Arena& arena_;
    std::size_t size_;
    std::size_t used_;
  };

  /// Uninitialised, and aligned for any element.
  [[nodiscard]] std::byte* take(std::size_t bytes);

  [[nodiscard]] bool empty() const { return used_ == 0 && blocks_.size() <= 1; }
  void clear() {
    used_ = 0;
    if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  }

 private:
  std::vector<std::unique_ptr<std::byte[]>> blocks_;  // each at least twice the one before
  std::size_t size_ = 0;                              // of the last
  std::size_t used_ = 0;
};

}  // namespace stoker
