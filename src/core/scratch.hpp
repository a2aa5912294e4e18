#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "core/arena.hpp"

namespace stoker {

/// One thread's memory for what views need only during a read. It keeps what it has grown to, so
/// reads of the same kind allocate nothing after the first.
class Scratch {
 public:
  /// Gives back, at its end, all that was taken through it. Frames nest.
  class Frame {
   public:
    explicit Frame(Scratch& scratch) : scratch_(scratch), start_(scratch.used_) {}
    ~Frame() { scratch_.used_ = start_; }
    Frame(const Frame&) = delete;
    Frame& operator=(const Frame&) = delete;

    [[nodiscard]] Scratch& scratch() const { return scratch_; }

    /// Uninitialised.
    template <class T>
    [[nodiscard]] T* take(std::size_t count) {
      return reinterpret_cast<T*>(scratch_.grown(scratch_.used_++, count * sizeof(T)));
    }

   private:
    Scratch& scratch_;
    std::size_t start_;
  };

  [[nodiscard]] Arena& arena() { return arena_; }

  void grow_like(const Scratch& other);

 private:
  struct Buffer {
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size = 0;
  };

  std::byte* grown(std::size_t buffer, std::size_t size);

  std::vector<Buffer> buffers_;
  std::size_t used_ = 0;
  Arena arena_;
};

/// A Scratch for each of up to `threads` threads at once. Threading: any thread.
class ScratchPool {
 public:
  explicit ScratchPool(int threads);

  /// Calls `work` with one that no other thread has.
  template <class Work>
  void with_one(const Work& work) {
    const Loan loan(*this);
    work(*loan.scratch);
  }

 private:
  struct Loan {
    explicit Loan(ScratchPool& from);
    ~Loan();
    Loan(const Loan&) = delete;
    Loan& operator=(const Loan&) = delete;

    ScratchPool& pool;
    Scratch* scratch;
  };

  std::vector<Scratch> all_;
  std::mutex mutex_;
  std::vector<Scratch*> idle_;  // the last one in is reused first, while it is in the cache
};

}  // namespace stoker
