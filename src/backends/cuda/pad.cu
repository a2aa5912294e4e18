// Sequences start anywhere, so a warp goes along a slice of one row, an element to each thread.
#include <algorithm>

#include "backends/cuda/locate.cuh"
#include "backends/cuda/pad.hpp"
#include "backends/cuda/unit.cuh"

namespace stoker {
namespace {

constexpr std::uint32_t kPadThreads = 256;
constexpr std::uint32_t kLanes = 32;
constexpr std::uint32_t kPadWarps = kPadThreads / kLanes;
constexpr int kLoadsInFlight = 4;

// The warps of the grid's x count the slices of each row of a batch, and its y steps.
struct PadLaunch {
  Run run;
  Residency residency;
  StepCounter* counter;
  bool advances;  // the counter, if there is one
  FieldJob job;
  Padder padder;
  RunShapes shapes;
  std::byte* lengths;
  std::size_t lengths_stride;
  Divisor slices;
  std::uint32_t batch_rows;
  std::uint32_t last_batch_rows;
};

// One thread's part in a row, in elements. It takes `first`, and every `step` after that.
struct Lane {
  const std::byte* in;
  std::byte* out;
  std::int64_t first;
  std::int64_t step;
  std::int64_t stored;  // where the padding starts
  std::int64_t end;
};

template <class In, class Out>
__device__ __forceinline__ void move_elements(const Lane& lane) {
#pragma unroll 1
  for (std::int64_t at = lane.first; at < lane.stored; at += kLoadsInFlight * lane.step) {
    In values[kLoadsInFlight] = {};
#pragma unroll
    for (int i = 0; i < kLoadsInFlight; ++i) {
      const std::int64_t element = at + i * lane.step;
      if (element < lane.stored) values[i] = read<In>(lane.in + element * sizeof(In), 0);
    }
#pragma unroll
    for (int i = 0; i < kLoadsInFlight; ++i) {
      const std::int64_t element = at + i * lane.step;
      if (element < lane.stored) write(lane.out + element * sizeof(Out), Out{values[i]});
    }
  }
}

template <class Real>
__device__ __forceinline__ void normalize_elements(const Recipe& recipe, const Lane& lane) {
  const auto stride = static_cast<std::uint32_t>(lane.step) % recipe.in_elements;
  auto in_item = static_cast<std::uint32_t>(lane.first) % recipe.in_elements;
#pragma unroll 1
  for (std::int64_t at = lane.first; at < lane.stored; at += lane.step) {
    const std::uint32_t entry = recipe.sharing.divide(in_item);
    auto real = read_reals<AnyType, Real, 1>(recipe.in, lane.in + at * size_of(recipe.in), 0);
    real.values[0] = normalize(real.values[0], read<Real>(recipe.means, entry),
                               read<Real>(recipe.scales, entry));
    write_reals<AnyType>(recipe.out, lane.out + at * size_of(recipe.out), real);
    in_item += stride;
    if (in_item >= recipe.in_elements) in_item -= recipe.in_elements;
  }
}

template <class Visitor>
__device__ __forceinline__ void with_bits(std::size_t size, const Visitor& visitor) {
  if (size == 1) return visitor(std::uint8_t{});
  if (size == 2) return visitor(std::uint16_t{});
  if (size == 4) return visitor(std::uint32_t{});
  visitor(std::uint64_t{});
}

__device__ __forceinline__ void write_row(const Recipe& recipe, std::uint64_t padding,
                                          const Lane& lane) {
  const bool to_64 = recipe.widens && size_of(recipe.out) == 8;
  if (recipe.exact) {
    with_bits(size_of(recipe.in),
              [&](auto bits) { move_elements<decltype(bits), decltype(bits)>(lane); });
  } else if (recipe.widens && recipe.in == DType::u16) {
    to_64 ? move_elements<std::uint16_t, std::uint64_t>(lane)
          : move_elements<std::uint16_t, std::uint32_t>(lane);
  } else if (to_64 && recipe.in == DType::i32) {
    move_elements<std::int32_t, std::int64_t>(lane);
  } else if (recipe.in_double) {
    normalize_elements<double>(recipe, lane);
  } else {
    normalize_elements<float>(recipe, lane);
  }
  with_bits(size_of(recipe.out), [&](auto bits) {
#pragma unroll 1
    for (std::int64_t at = lane.stored + lane.first; at < lane.end; at += lane.step) {
      write(lane.out + at * sizeof bits, static_cast<decltype(bits)>(padding));
    }
  });
}

__device__ __forceinline__ SequenceRef locate_sequence(const PadLaunch& launch, const Run& run,
                                                       std::uint32_t index) {
  const Place place = place_at(run, launch.residency, index, run.position_of(blockIdx.y, index));
  return read<SequenceRef>(launch.job.stored_bytes(place), 0);
}

__global__ void __launch_bounds__(kPadThreads, 2) pad_kernel(const PadLaunch launch) {
  const std::uint32_t warp = blockIdx.x * kPadWarps + threadIdx.x / kLanes;
  const std::uint32_t index = launch.slices.divide(warp);
  const std::uint32_t slice = warp - index * launch.slices.value();
  const BatchShape shape =
      launch.shapes.batches != nullptr
          ? read<BatchShape>(launch.shapes.batches, blockIdx.y)
          : BatchShape{launch.job.output_of(blockIdx.y, 0), launch.padder.width};
  const bool has_row =
      shape.out != nullptr &&
      index < (blockIdx.y + 1 == gridDim.y ? launch.last_batch_rows : launch.batch_rows);

  SequenceRef ref;
  if (launch.counter != nullptr) {
    if (has_row) ref = locate_sequence(launch, launch.counter->run, index);
    __syncthreads();
    if (launch.advances && threadIdx.x == 0) finish_reading(*launch.counter);
  } else if (has_row) {
    ref = locate_sequence(launch, launch.run, index);
  }
  if (!has_row) return;

  const Recipe& recipe = launch.job.recipe;
  const bool end_to_end = launch.padder.end_to_end;
  const std::int32_t length = launch.padder.kept_of(ref.length);
  const std::int64_t start = end_to_end
                                 ? launch.shapes.starts[launch.run.item_of(blockIdx.y, index)]
                                 : index * shape.width;
  const std::int64_t elements = recipe.in_elements;
  const Lane lane{ref.values,
                  shape.out + start * elements * size_of(recipe.out),
                  slice * kLanes + threadIdx.x % kLanes,
                  std::int64_t{launch.slices.value()} * kLanes,
                  length * elements,
                  (end_to_end ? length : shape.width) * elements};
  if (lane.first == 0) {
    std::byte* const own =
        launch.lengths + blockIdx.y * launch.lengths_stride + index * sizeof(std::int32_t);
    if (end_to_end) write(own + sizeof(std::int32_t), static_cast<std::int32_t>(start + length));
    if (!end_to_end || index == 0) write(own, end_to_end ? 0 : length);
  }
  write_row(recipe, launch.padder.bits, lane);
}

const void* pad_kernel_address() { return reinterpret_cast<const void*>(pad_kernel); }

}  // namespace

cudaError_t load_pad_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, pad_kernel_address());
}

cudaError_t launch_pad(const AssembleJob& job, const FieldJob& sequences, const FieldJob& lengths,
                       bool advances, cudaStream_t stream) {
  constexpr std::int64_t kElementsInASlice = 512;
  constexpr std::int64_t kMostWarps = 1 << 16;  // in a batch, unless it has more rows
  const Run& run = job.run;
  const Padder& padder = *sequences.recipe.padder;
  const RunShapes shapes =
      sequences.shapes != nullptr ? *sequences.shapes : RunShapes{.widest = padder.width};
  const std::int64_t rows = run.rows_in(0);
  const std::int64_t slices = std::max<std::int64_t>(
      1, std::min(divide_up(shapes.widest * sequences.recipe.in_elements, kElementsInASlice),
                  kMostWarps / std::max<std::int64_t>(rows, 1)));
  PadLaunch launch{.run = run,
                   .residency = job.residency,
                   .counter = job.counter,
                   .advances = advances,
                   .job = sequences,
                   .padder = padder,
                   .shapes = shapes,
                   .lengths = lengths.out,
                   .lengths_stride = lengths.batch_stride,
                   .slices = Divisor(static_cast<std::uint32_t>(slices)),
                   .batch_rows = static_cast<std::uint32_t>(rows),
                   .last_batch_rows = static_cast<std::uint32_t>(run.rows_in(run.step_count - 1))};
  void* arguments[] = {&launch};
  return cudaLaunchKernel(
      pad_kernel_address(),
      dim3(static_cast<unsigned>(divide_up(rows * slices, kPadWarps)), run.step_count),
      dim3(kPadThreads), arguments, 0, stream);
}

}  // namespace stoker
