#include <algorithm>
#include <array>
#include <tuple>

#include "backends/cuda/assemble.hpp"
#include "backends/cuda/flat_units.cuh"
#include "backends/cuda/locate.cuh"
#include "backends/cuda/pad.hpp"
#include "backends/cuda/picture_units.cuh"
#include "backends/cuda/resize.hpp"
#include "backends/cuda/tiling.hpp"

namespace stoker {
namespace {

// On one multiprocessor. Left to aim for more, ptxas spills registers.
constexpr int kLeastBlocks = 2;
// A kernel's arguments have room for about twice as many, but every launch pays for their size.
constexpr std::size_t kLaunchFields = 8;

// One field, and how its rows are cut into units.
struct FieldPlan {
  FieldJob job;
  std::uint32_t kind;  // the place of its unit in `Units`
  std::uint32_t unit_bytes;
  Divisor row_units;
  std::uint32_t stripe_rows = 0;

  [[nodiscard]] RowSize row_size() const { return {row_units.value(), job.recipe.out_bytes}; }
};

// The grid's x counts the slices of each tile of a batch, and its y steps.
struct Launch {
  Run run;
  Residency residency;
  StepCounter* counter;
  bool advances;  // the counter, if there is one
  Divisor slices;
  std::uint32_t tile_rows;
  std::uint32_t batch_rows;
  std::uint32_t last_batch_rows;
  std::uint32_t field_count;
  FieldPlan fields[kLaunchFields];
};

// One field of the rows of a block.
struct Tile {
  const StoredRow* stored;
  std::uint32_t rows;
  std::byte* out;
};

template <class Unit>
__device__ __forceinline__ void build_units(const FieldPlan& field, const Tile& tile,
                                            std::uint32_t in_stripe) {
  const std::uint32_t first_row = field.row_units.divide(in_stripe);
  Unit unit(field.job.recipe, in_stripe - first_row * field.row_units.value());
  const std::uint32_t step = field.stripe_rows;
  const std::size_t stripe_bytes = std::size_t{step} * field.job.recipe.out_bytes;
  std::byte* out = tile.out + std::size_t{in_stripe} * field.unit_bytes;
#pragma unroll 1
  for (std::uint32_t row = first_row; row < tile.rows; row += Unit::kInFlight * step) {
    // The last rows of a tile are predicated, rather than left to a loop with one load in flight.
    decltype(unit.load(*tile.stored)) raw[Unit::kInFlight] = {};
#pragma unroll
    for (int i = 0; i < Unit::kInFlight; ++i) {
      if (i == 0 || row + i * step < tile.rows) raw[i] = unit.load(tile.stored[row + i * step]);
    }
#pragma unroll
    for (int i = 0; i < Unit::kInFlight; ++i, out += stripe_bytes) {
      if (i == 0 || row + i * step < tile.rows) unit.store(raw[i], out);
    }
  }
}

template <class... Kinds>
struct UnitList {
  static FieldPlan plan(const FieldJob& job) {
    const Recipe& recipe = job.recipe;
    const std::array suited = {Kinds::suits(recipe)...};
    const auto kind = static_cast<std::uint32_t>(std::ranges::find(suited, true) - suited.begin());
    const auto bytes = static_cast<std::uint32_t>(std::array{Kinds::bytes(recipe)...}.at(kind));
    return {job, kind, bytes, Divisor(recipe.out_bytes / bytes)};
  }

  // By halving, since every thread pays for each comparison.
  template <std::size_t kFirst = 0, std::size_t kEnd = sizeof...(Kinds)>
  __device__ __forceinline__ static void build(const FieldPlan& field, const Tile& tile,
                                               std::uint32_t in_stripe) {
    constexpr std::size_t kMiddle = (kFirst + kEnd) / 2;
    if constexpr (kMiddle == kFirst) {
      build_units<std::tuple_element_t<kFirst, std::tuple<Kinds...>>>(field, tile, in_stripe);
    } else if (field.kind < kMiddle) {
      build<kFirst, kMiddle>(field, tile, in_stripe);
    } else {
      build<kMiddle, kEnd>(field, tile, in_stripe);
    }
  }
};

// A field gets the first that suits it. The last of each group suits all that are left.
// clang-format off
using Units = UnitList<
    CopyUnit<uint4>, CopyUnit<std::uint64_t>, CopyUnit<std::uint32_t>, CopyUnit<std::uint16_t>,
    CopyUnit<std::uint8_t>,

    WidenUnit<std::uint16_t, std::uint64_t>, WidenUnit<std::uint16_t, std::uint32_t>,
    WidenUnit<std::uint32_t, std::uint64_t>, WidenUnit<std::int32_t, std::int64_t>,
    ConvertBytesUnit<float>, ConvertBytesUnit<Float16>, ConvertBytesUnit<BFloat16>,
    ConvertUnit<float, 4, float, float>, ConvertUnit<float, 1, float, float>,
    ConvertUnit<float, 4>, ConvertUnit<float, 1>, ConvertUnit<double, 4>, ConvertUnit<double, 1>,

    LineUnit<float>, LineUnit<Float16>, LineUnit<BFloat16>, LineUnit<std::uint8_t>,
    MovePixelUnit<std::uint64_t>, MovePixelUnit<std::uint32_t>, MovePixelUnit<std::uint16_t>,
    MovePixelUnit<std::uint8_t>,
    ConvertPixelsUnit<float, 4, std::uint8_t, float>, ConvertPixelsUnit<float, 1>,
    ConvertPixelsUnit<double, 1>,

    OneHotUnit<4, float>, OneHotUnit<1>>;
// clang-format on

// The order and the windows are worked out once for each row, by one thread.
__device__ __forceinline__ void locate_row(const Launch& launch, const Run& run,
                                           std::uint32_t index, StoredRow* stored) {
  const std::int64_t position = run.position_of(blockIdx.y, index);
  const Place place = place_at(run, launch.residency, index, position);
#pragma unroll 1
  for (std::uint32_t i = 0; i < launch.field_count; ++i, stored += launch.tile_rows) {
    const FieldJob& job = launch.fields[i].job;
    stored->bytes = job.stored_bytes(place);
    if (job.recipe.kind == Recipe::Kind::picture) {
      stored->set_window(job.recipe.picture.window_at(run.augmentation_key, position));
    }
  }
}

__global__ void __launch_bounds__(kMostBlockThreads, kLeastBlocks)
    assemble_kernel(const Launch launch) {
  extern __shared__ StoredRow stored[];  // a tile's rows of each field in turn

  const std::uint32_t tile = launch.slices.divide(blockIdx.x);
  const std::uint32_t first = tile * launch.tile_rows;
  const std::uint32_t end =
      blockIdx.y + 1 == gridDim.y ? launch.last_batch_rows : launch.batch_rows;
  if (first >= end) return;
  const std::uint32_t rows = min(end - first, launch.tile_rows);

  if (threadIdx.x < rows) {
    if (launch.counter != nullptr) {
      locate_row(launch, launch.counter->run, first + threadIdx.x, stored + threadIdx.x);
    } else {
      locate_row(launch, launch.run, first + threadIdx.x, stored + threadIdx.x);
    }
  }
  __syncthreads();
  if (launch.counter != nullptr && launch.advances && threadIdx.x == blockDim.x - 1) {
    finish_reading(*launch.counter);
  }

  const std::uint32_t in_stripe =
      (blockIdx.x - tile * launch.slices.value()) * blockDim.x + threadIdx.x;
#pragma unroll 1
  for (std::uint32_t i = 0; i < launch.field_count; ++i) {
    const FieldPlan& field = launch.fields[i];
    if (in_stripe >= min(field.stripe_rows, rows) * field.row_units.value()) continue;
    Units::build(field,
                 {stored + i * launch.tile_rows, rows, field.job.output_of(blockIdx.y, first)},
                 in_stripe);
  }
}

const void* kernel_address() { return reinterpret_cast<const void*>(assemble_kernel); }

cudaError_t launch_fields(const AssembleJob& job, std::span<const FieldJob> fields, bool advances,
                          int multiprocessors, cudaStream_t stream) {
  const Run& run = job.run;
  Launch launch{.run = run,
                .residency = job.residency,
                .counter = job.counter,
                .advances = advances,
                .slices = {},
                .tile_rows = 0,
                .batch_rows = static_cast<std::uint32_t>(run.rows_in(0)),
                .last_batch_rows = static_cast<std::uint32_t>(run.rows_in(run.step_count - 1)),
                .field_count = static_cast<std::uint32_t>(fields.size()),
                .fields = {}};
  const std::span plans(launch.fields, fields.size());
  std::ranges::transform(fields, plans.begin(), Units::plan);
  RowSize widest{};
  for (const FieldPlan& plan : plans) {
    if (plan.row_size().units > widest.units) widest = plan.row_size();
  }
  const Tiling tiling(widest, launch.batch_rows, run.item_count(), multiprocessors);
  launch.slices = Divisor(tiling.slices());
  launch.tile_rows = tiling.rows();
  for (FieldPlan& plan : plans) plan.stripe_rows = tiling.stripe_rows(plan.row_size());

  const auto tiles = static_cast<unsigned>(divide_up(launch.batch_rows, tiling.rows()));
  void* arguments[] = {&launch};
  // Unlike <<<>>>, this reports its own failure without picking up an old one of the caller's.
  return cudaLaunchKernel(kernel_address(), dim3(tiles * tiling.slices(), run.step_count),
                          dim3(tiling.threads()), arguments,
                          fields.size() * tiling.rows() * sizeof(StoredRow), stream);
}

}  // namespace

cudaError_t load_kernels() {
  cudaFuncAttributes attributes{};
  cudaError_t status = cudaFuncGetAttributes(&attributes, kernel_address());
  if (status == cudaSuccess) status = load_resize_kernel();
  return status == cudaSuccess ? load_pad_kernel() : status;
}

cudaError_t launch_assemble(const AssembleJob& job, int multiprocessors, cudaStream_t stream) {
  const auto has_own_kernel = [](const FieldJob& field) {
    return field.recipe.resize != nullptr || field.recipe.padder != nullptr;
  };
  cudaError_t status = cudaSuccess;
  for (std::span left = job.fields; !left.empty() && status == cudaSuccess;) {
    const bool pads = left[0].recipe.padder != nullptr;
    const std::size_t plain = std::ranges::find_if(left, has_own_kernel) - left.begin();
    const std::span fields =
        left.first(pads ? 2 : std::clamp<std::size_t>(plain, 1, kLaunchFields));
    left = left.subspan(fields.size());
    status = plain > 0 ? launch_fields(job, fields, left.empty(), multiprocessors, stream)
             : pads    ? launch_pad(job, fields[0], fields[1], left.empty(), stream)
                       : launch_resize(job, fields[0], left.empty(), stream);
  }
  return status;
}

}  // namespace stoker
