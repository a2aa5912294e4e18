// A block makes one square of one picture: resize, crop, flip and conversion, with no picture in
// between. Its first threads work out the weights of the square's columns and rows.
#include <algorithm>

#include "backends/cuda/locate.cuh"
#include "backends/cuda/resize.hpp"
#include "backends/cuda/unit.cuh"
#include "core/fields.hpp"

namespace stoker {
namespace {

constexpr int kSquare = 32;
constexpr int kResizeThreads = 256;

struct ResizeLaunch {
  Run run;
  Residency residency;
  StepCounter* counter;
  bool advances;
  FieldJob job;
  StoredResize resize;
  Divisor squares;         // of a picture
  Divisor squares_across;  // of a line
  std::uint32_t last_batch_rows;
  std::int32_t most_taps;
};

// What the threads of a block share. The weights follow it.
struct alignas(16) Square {
  const std::byte* stored;
  Box part;
  Window window;
  Taps taps[2 * kSquare];  // of the columns, then of the rows
};

__device__ __forceinline__ void locate_picture(const ResizeLaunch& launch, const Run& run,
                                               std::uint32_t index, Square& square) {
  const std::int64_t position = run.position_of(blockIdx.y, index);
  const Picture& picture = launch.job.recipe.picture;
  const Axes& stored = launch.resize.stored;
  square.stored = launch.job.stored_bytes(place_at(run, launch.residency, index, position));
  square.part = launch.resize.resizing.part_of(
      {stored.height, stored.width}, picture.word_for_part(run.augmentation_key, position));
  square.window = picture.window_at(run.augmentation_key, position);
}

// Of the column or row that this thread is named after. One in the padding has no taps.
__device__ __forceinline__ void weigh_line(const ResizeLaunch& launch, std::int32_t top,
                                           std::int32_t left, Square& square,
                                           std::int32_t* weights) {
  const Picture& picture = launch.job.recipe.picture;
  const bool is_row = threadIdx.x >= kSquare;
  const auto offset = static_cast<std::int32_t>(threadIdx.x % kSquare);
  const Window window = square.window;
  const Box part = square.part;
  const std::int32_t x = window.flipped ? picture.out.width - 1 - left - offset : left + offset;
  const std::int32_t index = is_row ? window.top + top + offset : window.left + x;
  const std::int32_t size = is_row ? picture.in.height : picture.in.width;
  Taps taps;
  if (index >= 0 && index < size) {
    const AxisFilter filter(is_row ? part.height : part.width, size, launch.resize.resizing.filter);
    taps = filter.taps(index);
    filter.weigh(index, taps, weights + threadIdx.x * launch.most_taps);
    taps.first += is_row ? part.top : part.left;
  }
  square.taps[threadIdx.x] = taps;
}

// The stored elements of one new one.
struct Footprint {
  const std::byte* picture;
  std::int32_t first;
  Taps across;
  Taps down;
  const std::int32_t* across_weights;
  const std::int32_t* down_weights;

  template <class T>
  [[nodiscard]] __device__ T value(const Axes& stored) const {
    if constexpr (std::is_same_v<T, std::uint8_t> || std::is_same_v<T, std::uint16_t>) {
      return blend<T>(down_weights, down.count, [&](std::int32_t y) {
        return blend<T>(across_weights, across.count, [&](std::int32_t x) {
          return read<T>(picture, first + stored.index(0, y, x));
        });
      });
    } else {
      return read<T>(picture, first);
    }
  }
};

template <class Real>
__device__ __forceinline__ void write_normalized(const Recipe& recipe, Real value,
                                                 std::uint32_t resized_element, std::byte* out) {
  const std::uint32_t entry = recipe.sharing.divide(resized_element);
  const Real result =
      normalize(value, read<Real>(recipe.means, entry), read<Real>(recipe.scales, entry));
  write_reals<AnyType, Real, 1>(recipe.out, out, {{result}});
}

__device__ __forceinline__ void write_element(const ResizeLaunch& launch, const Footprint& from,
                                              Origin origin, std::byte* picture,
                                              std::size_t element) {
  const Recipe& recipe = launch.job.recipe;
  double real = 0;  // which holds any value that is converted by way of a float
  visit_dtype(recipe.in, [&](auto type) {
    using T = decltype(type);
    const T value = origin.inside ? from.value<T>(launch.resize.stored) : T{};
    if (recipe.exact) write(picture + element * sizeof(T), value);
    real = widen<double>(value);
  });
  if (recipe.exact) return;
  std::byte* const out = picture + element * size_of(recipe.out);
  if (recipe.in_double) return write_normalized(recipe, real, origin.index, out);
  write_normalized(recipe, static_cast<float>(real), origin.index, out);
}

__global__ void __launch_bounds__(kResizeThreads, 2) resize_kernel(const ResizeLaunch launch) {
  extern __shared__ Square shared_square[];
  Square& square = shared_square[0];
  auto* const weights = reinterpret_cast<std::int32_t*>(shared_square + 1);

  const std::uint32_t index = launch.squares.divide(blockIdx.x);
  if (blockIdx.y + 1 == gridDim.y && index >= launch.last_batch_rows) return;
  const std::uint32_t number = blockIdx.x - index * launch.squares.value();
  const std::uint32_t band = launch.squares_across.divide(number);
  const auto top = static_cast<std::int32_t>(band * kSquare);
  const auto left =
      static_cast<std::int32_t>((number - band * launch.squares_across.value()) * kSquare);

  if (threadIdx.x == 0) {
    if (launch.counter != nullptr) {
      locate_picture(launch, launch.counter->run, index, square);
      if (launch.advances) finish_reading(*launch.counter);
    } else {
      locate_picture(launch, launch.run, index, square);
    }
  }
  __syncthreads();
  if (threadIdx.x < 2 * kSquare) weigh_line(launch, top, left, square, weights);
  __syncthreads();

  const Picture& picture = launch.job.recipe.picture;
  const auto column = static_cast<std::int32_t>(threadIdx.x % kSquare);
  if (left + column >= picture.out.width) return;
  std::byte* const out = launch.job.output_of(blockIdx.y, index);
  const std::int32_t rows = min(kSquare, picture.out.height - top);
#pragma unroll 1
  for (auto row = static_cast<std::int32_t>(threadIdx.x / kSquare); row < rows;
       row += kResizeThreads / kSquare) {
    Footprint from{square.stored,
                   0,
                   square.taps[column],
                   square.taps[kSquare + row],
                   weights + std::ptrdiff_t{column} * launch.most_taps,
                   weights + std::ptrdiff_t{kSquare + row} * launch.most_taps};
#pragma unroll 1
    for (std::int32_t channel = 0; channel < picture.channels; ++channel) {
      from.first = launch.resize.stored.index(channel, from.down.first, from.across.first);
      write_element(launch, from,
                    picture.origin_of(square.window, channel, top + row, left + column), out,
                    picture.out.index(channel, top + row, left + column));
    }
  }
}

const void* resize_kernel_address() { return reinterpret_cast<const void*>(resize_kernel); }

}  // namespace

cudaError_t load_resize_kernel() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, resize_kernel_address());
}

cudaError_t launch_resize(const AssembleJob& job, const FieldJob& field, bool advances,
                          cudaStream_t stream) {
  const Run& run = job.run;
  const Picture& picture = field.recipe.picture;
  const StoredResize& resize = *field.recipe.resize;
  const Filter filter = resize.resizing.filter;
  const auto across = static_cast<std::uint32_t>(divide_up(picture.out.width, kSquare));
  const auto squares = across * static_cast<std::uint32_t>(divide_up(picture.out.height, kSquare));
  ResizeLaunch launch{
      .run = run,
      .residency = job.residency,
      .counter = job.counter,
      .advances = advances,
      .job = field,
      .resize = resize,
      .squares = Divisor(squares),
      .squares_across = Divisor(across),
      .last_batch_rows = static_cast<std::uint32_t>(run.rows_in(run.step_count - 1)),
      .most_taps = std::max(AxisFilter(resize.stored.height, picture.in.height, filter).most_taps(),
                            AxisFilter(resize.stored.width, picture.in.width, filter).most_taps())};
  void* arguments[] = {&launch};
  return cudaLaunchKernel(
      resize_kernel_address(),
      dim3(squares * static_cast<unsigned>(run.rows_in(0)), run.step_count), dim3(kResizeThreads),
      arguments, sizeof(Square) + sizeof(std::int32_t) * 2 * kSquare * launch.most_taps, stream);
}

}  // namespace stoker
