#include "sources/hdf5/library/chunks.hpp"

#define ZLIB_CONST  // as wherever else it is included, for a unity build
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "io/input.hpp"

namespace stoker::hdf5 {
namespace {

void inflate_chunk(std::span<const std::byte> packed, std::size_t bytes,
                   std::vector<std::byte>& out) {
  if (bytes / kMaxDeflateRatio > packed.size()) {
    throw Damage(formatted("its {} bytes cannot unpack to {}", packed.size(), bytes));
  }
  out.resize(bytes);
  uLongf found = bytes;
  const int status = uncompress(reinterpret_cast<Bytef*>(out.data()), &found,
                                reinterpret_cast<const Bytef*>(packed.data()), packed.size());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status != Z_OK) throw Damage(formatted("zlib says \"{}\"", zError(status)));
  out.resize(found);
}

// The shuffle filter stores the first bytes of all elements, then the second, and so on.
template <std::size_t kSize>
void unshuffle(const std::byte* __restrict in, std::size_t count, std::byte* __restrict out) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < kSize; ++byte) out[i * kSize + byte] = in[byte * count + i];
  }
}

struct Axis {
  std::size_t count;
  std::size_t from_stride;
  std::size_t to_stride;
};

void copy_box(std::span<const Axis> axes, std::size_t run, const std::byte* from, std::byte* to) {
  const Axis axis = axes[0];
  for (std::size_t i = 0; i < axis.count; ++i, from += axis.from_stride, to += axis.to_stride) {
    if (axes.size() == 1) {
      std::memcpy(to, from, run);
    } else {
      copy_box(axes.subspan(1), run, from, to);
    }
  }
}

}  // namespace

void undo_filters(const StoredSet& set, std::uint32_t skipped, std::vector<std::byte>& chunk,
                  std::vector<std::byte>& spare) {
  const auto applied = [&](H5Z_filter_t filter) {
    const auto found = std::ranges::find(set.filters, filter);
    return found != set.filters.end() && (skipped >> (found - set.filters.begin()) & 1U) == 0;
  };
  const std::size_t bytes = set.chunk_bytes();
  if (applied(H5Z_FILTER_DEFLATE)) {
    inflate_chunk(chunk, bytes, spare);
    chunk.swap(spare);
  }
  if (chunk.size() != bytes) throw Damage(formatted("it has {} bytes of {}", chunk.size(), bytes));
  if (applied(H5Z_FILTER_SHUFFLE)) {
    spare.resize(bytes);
    visit_dtype(set.layout.dtype, [&]<class T>(T) {
      unshuffle<sizeof(T)>(chunk.data(), bytes / sizeof(T), spare.data());
    });
    chunk.swap(spare);
  }
}

void place_chunk(const StoredSet& set, const std::byte* chunk, const Shape& corner,
                 std::int64_t first_row, const Shape& extents, std::byte* out) {
  std::array<Axis, H5S_MAX_RANK> axes{};
  std::size_t run = size_of(set.layout.dtype);
  std::size_t from_stride = run;
  std::size_t to_stride = run;
  for (std::size_t axis = extents.size() - 1; axis > 0; --axis) {
    const std::size_t count = std::min(set.chunk[axis], extents[axis] - corner[axis]);
    axes[axis] = {count, from_stride, to_stride};
    out += corner[axis] * to_stride;
    from_stride *= set.chunk[axis];
    to_stride *= extents[axis];
  }
  axes[0] = {static_cast<std::size_t>(extents[0]), from_stride, to_stride};
  chunk += (first_row - corner[0]) * from_stride;

  // The last axes are one run of bytes as far as both sides are packed.
  std::size_t rank = extents.size();
  for (; rank > 0 && axes[rank - 1].from_stride == run && axes[rank - 1].to_stride == run; --rank) {
    run *= axes[rank - 1].count;
  }
  if (rank == 0) {
    std::memcpy(out, chunk, run);
  } else {
    copy_box(std::span(axes).first(rank), run, chunk, out);
  }
}

}  // namespace stoker::hdf5
