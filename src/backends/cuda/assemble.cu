#include <algorithm>

#include "backends/cuda/assemble.hpp"
#include "backends/cuda/units.cuh"
#include "core/fields.hpp"

namespace stoker {
namespace {

constexpr std::uint32_t kThreads = 256;
// On one multiprocessor. Left to aim for more, ptxas spills registers.
constexpr int kLeastBlocks = 4;

// A block builds a tile: several narrow rows, or a slice of one wide row. The grid's x counts tiles
// within a batch, y steps and z slices.
struct Tile {
  std::uint32_t rows;  // at most kThreads
  Divisor slice_units;
  std::uint32_t row_units;
};

template <class Unit>
__global__ void __launch_bounds__(kThreads, kLeastBlocks)
    assemble_kernel(const AssembleJob job, const Tile tile) {
  __shared__ const std::byte* sources[kThreads];
  __shared__ Window windows[Unit::kNeedsWindow ? kThreads : 1];

  const Run& run = job.run;
  const std::int64_t step = blockIdx.y;
  const std::int64_t first = std::int64_t{blockIdx.x} * tile.rows;
  const std::int64_t left = run.rows_in(step) - first;
  if (left <= 0) return;
  const std::uint32_t rows = left < tile.rows ? static_cast<std::uint32_t>(left) : tile.rows;

  // The order is worked out once for each row, not once for each unit.
  if (threadIdx.x < rows) {
    const std::int64_t position = run.position_of(step, first + threadIdx.x);
    const std::int64_t row = job.resident_rows > 0 ? run.order.row_at(position) : 0;
    sources[threadIdx.x] = job.stored_bytes(run.item_of(step, first + threadIdx.x), row);
    if constexpr (Unit::kNeedsWindow) {
      windows[threadIdx.x] = job.recipe.picture.window_at(run.augmentation_key, position);
    }
  }
  __syncthreads();

  const std::uint32_t slice_units = tile.slice_units.value();
  const std::uint32_t slice_start = blockIdx.z * slice_units;
  const std::uint32_t units = rows * min(slice_units, tile.row_units - slice_start);
  std::byte* const out = job.output_of(step, first);
  for (std::uint32_t i = threadIdx.x; i < units; i += kThreads) {
    const std::uint32_t row = tile.slice_units.divide(i);
    Unit::build(job.recipe, sources[row], Unit::kNeedsWindow ? windows[row] : Window{},
                slice_start + i - row * slice_units, out + row * job.recipe.out_bytes);
  }
}

template <class Unit>
cudaError_t launch(AssembleJob job, std::uint32_t row_units, cudaStream_t stream) {
  // Enough blocks to fill a large GPU, then enough work in each to pay for working out the order.
  constexpr std::int64_t kBlocksWanted = 1024;
  constexpr std::int64_t kMostSlices = 65535;
  const std::int64_t tile_units =
      std::max(std::clamp<std::int64_t>(job.run.item_count() * row_units / kBlocksWanted, kThreads,
                                        16 * kThreads),
               divide_up(row_units, kMostSlices));
  const auto slice_units =
      static_cast<std::uint32_t>(std::min<std::size_t>(row_units, round_up(tile_units, kThreads)));
  const auto rows =
      static_cast<std::uint32_t>(std::clamp<std::int64_t>(tile_units / row_units, 1, kThreads));

  Tile tile{rows, Divisor(slice_units), row_units};
  const dim3 grid(static_cast<unsigned>(divide_up(job.run.rows_in(0), rows)), job.run.step_count,
                  static_cast<unsigned>(divide_up(row_units, slice_units)));
  void* arguments[] = {&job, &tile};
  // Unlike <<<>>>, this reports its own failure without picking up an old one of the caller's.
  return cudaLaunchKernel(assemble_kernel<Unit>, grid, dim3(kThreads), arguments, 0, stream);
}

// Columns start on 256-byte boundaries, so any word that divides a row is aligned in all rows.
template <template <class> class Unit>
cudaError_t launch_words(const AssembleJob& job, std::size_t word_bytes, cudaStream_t stream) {
  const auto units = static_cast<std::uint32_t>(job.recipe.out_bytes / word_bytes);
  if (word_bytes == 8) return launch<Unit<std::uint64_t>>(job, units, stream);
  if (word_bytes == 4) return launch<Unit<std::uint32_t>>(job, units, stream);
  if (word_bytes == 2) return launch<Unit<std::uint16_t>>(job, units, stream);
  return launch<Unit<std::uint8_t>>(job, units, stream);
}

cudaError_t launch_copy(const AssembleJob& job, cudaStream_t stream) {
  const std::uint32_t bytes = job.recipe.out_bytes;
  if (bytes % sizeof(uint4) == 0) return launch<CopyUnit<uint4>>(job, bytes / 16, stream);
  return launch_words<CopyUnit>(job, std::size_t{1} << std::countr_zero(bytes), stream);
}

bool is_bytes_to_floats(const Recipe& recipe) {
  return recipe.in == DType::u8 && recipe.out == DType::f32;
}

template <class Real>
cudaError_t launch_convert(const AssembleJob& job, cudaStream_t stream) {
  const std::uint32_t elements = job.recipe.out_elements;
  if (elements % 4 != 0) return launch<ConvertUnit<Real, 1>>(job, elements, stream);
  if (is_bytes_to_floats(job.recipe)) {
    return launch<ConvertUnit<float, 4, std::uint8_t, float>>(job, elements / 4, stream);
  }
  return launch<ConvertUnit<Real, 4>>(job, elements / 4, stream);
}

cudaError_t launch_picture(const AssembleJob& job, cudaStream_t stream) {
  const Recipe& recipe = job.recipe;
  if (recipe.exact) return launch_words<MovePixelUnit>(job, size_of(recipe.out), stream);
  if (recipe.in_double) return launch<ConvertPixelUnit<double>>(job, recipe.out_elements, stream);
  if (is_bytes_to_floats(recipe)) {
    return launch<ConvertPixelUnit<float, std::uint8_t, float>>(job, recipe.out_elements, stream);
  }
  return launch<ConvertPixelUnit<float>>(job, recipe.out_elements, stream);
}

}  // namespace

cudaError_t launch_assemble(const AssembleJob& job, cudaStream_t stream) {
  switch (job.recipe.kind) {
    case Recipe::Kind::copy:
      return launch_copy(job, stream);
    case Recipe::Kind::convert:
      return job.recipe.in_double ? launch_convert<double>(job, stream)
                                  : launch_convert<float>(job, stream);
    case Recipe::Kind::picture:
      return launch_picture(job, stream);
    default:
      return launch<OneHotUnit>(job, job.recipe.out_elements, stream);
  }
}

}  // namespace stoker
