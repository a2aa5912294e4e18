#include "sources/hdf5/library/calls.hpp"

#include <pthread.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdlib>

#include "core/messages.hpp"

namespace stoker::hdf5 {
namespace {

std::mutex& library_mutex() {
  static std::mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

// libhdf5 tells images apart by their names, and wants one that no file has.
std::string image_name(std::span<const std::byte> contents) {
  return formatted("/dev/null/stoker-{:x}", reinterpret_cast<std::uintptr_t>(contents.data()));
}

// With these, each "copy" that libhdf5 makes of an image is the image.
H5FD_file_image_callbacks_t lending(void* image) {
  using Operation = H5FD_file_image_op_t;
  return {.image_malloc = [](std::size_t, Operation, void* lent) { return lent; },
          .image_memcpy = [](void* to, const void* from, std::size_t, Operation,
                             void*) { return to == from ? to : nullptr; },
          .image_realloc = [](void*, std::size_t, Operation, void*) -> void* { return nullptr; },
          .image_free = [](void*, Operation, void*) { return 0; },
          .udata_copy = [](void* lent) { return lent; },
          .udata_free = [](void*) { return 0; },
          .udata = image};
}

// What libhdf5 1.10 leaks over a damaged file, it reports as an "infinite loop" when the process
// ends. Its handler was registered earlier, and so runs after this one.
void keep_quiet_at_exit() {
  [[maybe_unused]] static const int registered = std::atexit([] {
    const std::scoped_lock lock(library_mutex());
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  });
}

}  // namespace

Turn::Turn() : lock_(library_mutex()) {
  errno = 0;  // for throw_last_error
#ifndef H5_NO_DEPRECATED_SYMBOLS
  // Asking for a printer in the other style than it was set in is an error, which it would print.
  unsigned new_style = 1;
  H5Eauto_is_v2(H5E_DEFAULT, &new_style);
  if (new_style == 0) {
    H5Eget_auto1(&old_style_printer_, &printer_data_);
    if (old_style_printer_ != nullptr) H5Eset_auto1(nullptr, nullptr);
    return;
  }
#endif
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  if (printer_ != nullptr) H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

Turn::~Turn() {
  H5Eclear2(H5E_DEFAULT);
  if (printer_ != nullptr) H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_);
#ifndef H5_NO_DEPRECATED_SYMBOLS
  if (old_style_printer_ != nullptr) H5Eset_auto1(old_style_printer_, printer_data_);
#endif
}

void throw_last_error() {
  const bool lacks_memory = errno == ENOMEM;
  keep_quiet_at_exit();
  H5E_error2_t deepest{};
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* kept) {
    if (depth == 0) *static_cast<H5E_error2_t*>(kept) = *error;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &deepest);
  const std::string cause =
      "libhdf5 says " + in_quotes(deepest.desc != nullptr ? deepest.desc : "failed", 200);
  if (lacks_memory) throw DamageOrNoMemory(cause);
  throw Damage(cause);
}

Id open_image(std::span<const std::byte> contents) {
  void* const image = const_cast<std::byte*>(contents.data());  // opened only to be read
  H5FD_file_image_callbacks_t callbacks = lending(image);
  const Id access(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_core(*access, 1 << 16, false));
  checked(H5Pset_file_image_callbacks(*access, &callbacks));
  checked(H5Pset_file_image(*access, image, contents.size()));
  checked(H5Pset_cache(*access, 0, 1, 0, 1));  // the BlockCache keeps chunks, within one limit
  checked(H5Pset_sieve_buf_size(*access, 0));  // a buffer before memory only costs
  return Id(H5Fopen(image_name(contents).c_str(), H5F_ACC_RDONLY, *access));
}

bool is_open_in(hid_t object, std::span<const std::byte> contents) {
  std::array<char, 64> name{};
  return H5Iis_valid(object) > 0 && H5Fget_name(object, name.data(), name.size()) > 0 &&
         name.data() == image_name(contents);
}

}  // namespace stoker::hdf5
