#include "sources/hdf5/library/set_reader.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <deque>

#include "core/messages.hpp"
#include "sources/hdf5/library/chunks.hpp"
#include "sources/hdf5/library/element_type.hpp"

namespace stoker::hdf5 {
namespace {

// An open file takes libhdf5 over half a megabyte, and a list may name thousands.
constexpr std::size_t kMostOpenSets = 128;

// The oldest first. Needs the Turn. Never destroyed, since a static Dataset may go later.
std::deque<const SetReader*>& open_readers() {
  static auto* const readers = new std::deque<const SetReader*>;
  return *readers;
}

using Coordinates = std::array<hsize_t, H5S_MAX_RANK>;

Coordinates coordinates(const Shape& shape) {
  Coordinates result{};
  std::ranges::copy(shape, result.begin());
  return result;
}

Shape with_rows(std::int64_t rows, Shape shape) {
  shape.insert(shape.begin(), rows);
  return shape;
}

}  // namespace

SetReader::~SetReader() {
  const Turn turn;
  close();
}

void SetReader::close() const {
  if (id_ < 0) return;
  if (is_open_in(id_, contents_.bytes)) H5Dclose(id_);
  id_ = H5I_INVALID_HID;
  std::erase(open_readers(), this);
}

hid_t SetReader::opened() const {
  if (id_ >= 0 && is_open_in(id_, contents_.bytes)) return id_;
  close();
  if (file() != nullptr) file()->require_unchanged();
  if (open_readers().size() == kMostOpenSets) open_readers().front()->close();
  // The set keeps its file open.
  Id set(H5Dopen2(*open_image(contents_.bytes), set_.name.c_str(), H5P_DEFAULT));
  open_readers().push_back(this);
  return id_ = set.release();
}

void SetReader::read(std::int64_t first, std::int64_t count, std::byte* out) const {
  try {
    if (!takes_whole_chunks(count) || !unpack_chunks(first, count, out)) {
      read_through_library(first, count, out);
    }
  } catch (const DamageOrNoMemory&) {
    throw_system_error("read", formatted("{} row {}", set_.place, first), ENOMEM);
  } catch (const Damage&) {
    if (file() != nullptr) file()->require_unchanged();  // then no row is to blame
    throw;
  }
  if (set_.layout.swapped) swap_bytes({out, count * set_.row_bytes()}, set_.layout.dtype);
}

// libhdf5 can pick a few rows out of an uncompressed chunk, but is slow where the chunk holds only
// short pieces of each.
bool SetReader::takes_whole_chunks(std::int64_t rows) const {
  constexpr std::size_t kLargeChunk = std::size_t{16} << 20;
  if (!set_.needs_no_library) return false;
  return !set_.filters.empty() || (rows >= set_.chunk[0] / 32 && set_.chunk_bytes() <= kLargeChunk);
}

void SetReader::read_through_library(std::int64_t first, std::int64_t count, std::byte* out) const {
  // libhdf5 leaves alone what an unwritten chunk with no fill value would cover.
  std::memset(out, 0, count * set_.row_bytes());
  const Shape extents = with_rows(count, set_.layout.shape);
  const Coordinates start = coordinates({first});
  const Coordinates sizes = coordinates(extents);

  const Turn turn;
  const hid_t set = opened();
  const Id type(set_.converted ? H5Tcopy(integer_type(set_.layout.dtype)) : H5Dget_type(set));
  if (H5Tget_size(*type) != size_of(set_.layout.dtype)) throw Damage("its type has changed");
  const Id from(H5Dget_space(set));
  const Id to(H5Screate_simple(static_cast<int>(extents.size()), sizes.data(), nullptr));
  checked(H5Sselect_hyperslab(*from, H5S_SELECT_SET, start.data(), nullptr, sizes.data(), nullptr));
  checked(H5Dread(set, *type, *to, *from, H5P_DEFAULT, out));
}

bool SetReader::unpack_chunks(std::int64_t first, std::int64_t count, std::byte* out) const {
  const Shape extents = with_rows(count, set_.layout.shape);
  Shape corner(extents.size());
  corner[0] = first - first % set_.chunk[0];
  std::vector<std::byte> chunk;
  std::vector<std::byte> spare;
  while (true) {
    const std::optional<std::uint32_t> skipped = fetch_chunk(corner, chunk);
    if (!skipped) return false;
    undo_filters(set_, *skipped, chunk, spare);
    place_chunk(set_, chunk.data(), corner, first, extents, out);

    std::size_t axis = extents.size() - 1;
    while (axis > 0 && corner[axis] + set_.chunk[axis] >= extents[axis]) corner[axis--] = 0;
    if (axis == 0) return true;
    corner[axis] += set_.chunk[axis];
  }
}

std::optional<std::uint32_t> SetReader::fetch_chunk(const Shape& corner,
                                                    std::vector<std::byte>& out) const {
  const Coordinates at = coordinates(corner);
  const Turn turn;
  const hid_t set = opened();
  hsize_t size = 0;
  if (H5Dget_chunk_storage_size(set, at.data(), &size) < 0 || size == 0) return std::nullopt;
  if (size > contents_.bytes.size()) throw Damage(formatted("it claims {} bytes", size));
  out.resize(size);
  std::uint32_t skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t room = out.size();
  checked(H5Dread_chunk2(set, H5P_DEFAULT, at.data(), &skipped, out.data(), &room));
#else
  checked(H5Dread_chunk(set, H5P_DEFAULT, at.data(), &skipped, out.data()));
#endif
  return skipped;
}

}  // namespace stoker::hdf5
