#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "backends/backend.hpp"
#include "core/read_ahead.hpp"
#include "dataset/internals.hpp"
#include "loader/sequence_survey.hpp"
#include "stoker/loader_options.hpp"
#include "transform/field_transform.hpp"

namespace stoker {

/// Past any memory. It keeps products of rows and bytes far from overflowing.
inline constexpr std::size_t kMaxBatchBytes = std::size_t{1} << 44;

struct ResidentRows;

/// What a plan is made from: the data, the options, and what was found out about the machine.
struct Requirements {
  Dataset data;  ///< In its stored form.
  const LoaderOptions& options;
  std::vector<FieldTransform> transforms;
  bool on_host = true;
  bool shares_host_memory = true;
  MemoryInfo memory;
  int cores = 1;
  FileSurvey files{};
  SequenceSurvey sequences{};
  bool for_graph = false;  ///< One batch and a StepCounter take the place of the ring.
  std::int64_t most_resident_rows = kUnknownSize;     ///< Lowered after an allocation has failed.
  std::shared_ptr<const ResidentRows> shared_rows{};  ///< That another loader has on the device.

  [[nodiscard]] const RowSource& source() const { return *source_of(data); }
  /// kUnknownSize for a stream.
  [[nodiscard]] std::int64_t rows() const { return source().size().value_or(kUnknownSize); }
  [[nodiscard]] Steps steps() const;
  /// The most in one batch.
  [[nodiscard]] std::int64_t batch_rows() const;

  /// Whether it is left to the loader to keep rows on a GPU, and it could.
  [[nodiscard]] bool may_choose_to_keep_rows() const;
  /// Whether the host has a say in every batch, even of resident rows.
  [[nodiscard]] bool host_lays_out() const;
};

/// Checks the options, and surveys the files and the sequences.
Requirements requirements_of(const Dataset& data, const LoaderOptions& options, Backend& backend);

/// What the options allow a loader of `memory`, or all that is free.
std::size_t hard_limit_of(const LoaderOptions& options, MemoryInfo memory);

}  // namespace stoker
