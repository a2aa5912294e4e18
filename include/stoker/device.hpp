#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stoker/export.hpp"

struct CUstream_st;  // cudaStream_t points to one; declared here so that no CUDA header is needed

namespace stoker {

/// Where batches are delivered. A plain value: making one creates no CUDA context.
class STOKER_API Device {
 public:
  [[nodiscard]] static constexpr Device cpu() { return Device(-1); }

  /// The GPU that `cudaSetDevice(index)` selects. Throws DeviceError if there is none.
  [[nodiscard]] static Device cuda(int index = 0);

  /// The visible GPU with the most free memory, or the CPU if there is no GPU or no driver.
  /// Errors: DeviceError if the driver is too old or does not work, unless CUDA_VISIBLE_DEVICES is
  ///   empty, which asks for the CPU.
  [[nodiscard]] static Device best();

  /// The GPU for one of a node's ranks: GPU `local_rank` if that many are visible, else they are
  /// shared in turn. The CPU, or an error, as with `best`.
  [[nodiscard]] static Device for_local_rank(int local_rank);

  [[nodiscard]] constexpr bool is_cuda() const { return index_ >= 0; }

  /// The CUDA ordinal, or -1 for the CPU.
  [[nodiscard]] constexpr int index() const { return index_; }

  /// "cpu", or "cuda:0" and so on.
  [[nodiscard]] std::string name() const;

  bool operator==(const Device&) const = default;

 private:
  explicit constexpr Device(int index) : index_(index) {}

  int index_;
};

/// A CUDA stream that someone else owns; the legacy default stream if unset. The CPU ignores it.
class StreamView {
 public:
  constexpr StreamView() = default;

  /// From anything convertible to `cudaStream_t`.
  template <std::convertible_to<CUstream_st*> Stream>
  constexpr StreamView(const Stream& stream)  // NOLINT(google-explicit-constructor)
      : handle_(stream) {}

  [[nodiscard]] constexpr CUstream_st* get() const { return handle_; }

  bool operator==(const StreamView&) const = default;

 private:
  CUstream_st* handle_ = nullptr;
};

/// A snapshot of one visible GPU. What the driver's NVML library does not tell is left unset.
struct GpuStatus {
  /// One that uses the GPU.
  struct Process {
    std::uint32_t pid = 0;               ///< In a container this may be the host's.
    std::optional<std::size_t> bytes{};  ///< Of the GPU's memory.
  };

  int index = 0;                             ///< For Device::cuda.
  std::string name{};                        ///< The model.
  std::size_t total_bytes = 0;               ///< Of its memory.
  std::optional<std::size_t> free_bytes{};   ///< Of the same.
  std::optional<int> utilisation_percent{};  ///< The share of recent time in which a kernel ran.
  std::vector<Process> processes{};          ///< Those that use it.
};

/// Every visible GPU, in CUDA's order. Creates no context.
/// Errors: DeviceError that explains why, if there is no GPU to use.
[[nodiscard]] STOKER_API std::vector<GpuStatus> list_gpus();

}  // namespace stoker
