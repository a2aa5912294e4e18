#pragma once

#include <hdf5.h>

#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

// How libhdf5 is called.
namespace stoker::hdf5 {

/// Held for every call of libhdf5, which may not be thread-safe, and for the life of every Id.
/// Meanwhile the library prints no errors. Turns do not nest, and a fork waits for the current one.
class Turn {
 public:
  Turn();
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::unique_lock<std::mutex> lock_;
  H5E_auto2_t printer_ = nullptr;
  herr_t (*old_style_printer_)(void*) = nullptr;
  void* printer_data_ = nullptr;
};

/// A file is not as it should be. The message is only the cause, for the catcher to give a place.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// libhdf5 got no memory, which may be for a size that a damaged file claims.
class DamageOrNoMemory : public Damage {
 public:
  using Damage::Damage;
};

/// Throws Damage with why the last call failed.
[[noreturn]] void throw_last_error();

template <class Result>
Result checked(Result result) {
  if (result < 0) throw_last_error();
  return result;
}

/// Owns what a call has opened or made. Throws as `checked` does.
class Id {
 public:
  explicit Id(hid_t id) : id_(checked(id)) {}
  Id(Id&& other) noexcept : id_(other.release()) {}
  Id& operator=(Id&&) = delete;
  ~Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  [[nodiscard]] hid_t operator*() const { return id_; }
  [[nodiscard]] hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// Opens a file where it lies in memory, which must outlive all that is opened in it. So libhdf5
/// takes no lock and no descriptor, and shares nothing with a caller who has the same file open.
Id open_image(std::span<const std::byte> contents);

/// Whether `object` is still open in `contents`. It is not once the program has called H5close,
/// and its number may then be another's.
bool is_open_in(hid_t object, std::span<const std::byte> contents);

}  // namespace stoker::hdf5
