#include "sources/hdf5/library/stored_set.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "core/fields.hpp"
#include "core/messages.hpp"
#include "sources/hdf5/library/element_type.hpp"

namespace stoker::hdf5 {
namespace {

using Sizes = std::array<hsize_t, H5S_MAX_RANK>;

Shape shape_of(const Sizes& sizes, int rank) {
  Shape shape(rank);
  std::ranges::transform(std::span(sizes).first(rank), shape.begin(), [](hsize_t size) {
    return static_cast<std::int64_t>(
        std::min<hsize_t>(size, std::numeric_limits<std::int64_t>::max()));
  });
  return shape;
}

Shape extents_in(hid_t space) {
  Sizes sizes{};
  const int rank = checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
  return shape_of(sizes, rank);
}

// Even asking for the shape of a virtual set may open the files that it is made from.
bool is_virtual(hid_t creation) { return checked(H5Pget_layout(creation)) == H5D_VIRTUAL; }

[[noreturn]] void refuse_unwritten(const StoredSet& stored) {
  throw data_error(
      "{} was created, but never written. Check that whatever wrote the file finished and closed "
      "it.",
      stored.place);
}

void examine_contiguous(hid_t set, std::size_t file_bytes, StoredSet& stored) {
  // This comes first, since the offset of an unwritten set after a user block looks valid.
  const hsize_t held = H5Dget_storage_size(set);
  if (held == 0) refuse_unwritten(stored);
  const haddr_t offset = H5Dget_offset(set);
  const std::size_t needed = stored.converted ? held : stored.layout.rows * stored.row_bytes();
  if (held < needed || offset > file_bytes || needed > file_bytes - offset) {
    throw Damage(formatted("{} does not fit in the {} bytes at {} of the file's {}",
                           stored.layout.summary(), held, offset, file_bytes));
  }
  stored.in_place = !stored.converted;
  stored.layout.offset = offset;
}

// Returns their names.
std::vector<std::string> examine_filters(hid_t creation, StoredSet& stored) {
  std::vector<std::string> names;
  bool shuffles_elements = true;
  for (int i = 0, count = checked(H5Pget_nfilters(creation)); i < count; ++i) {
    std::array<char, 64> name{};
    unsigned parameter = 0;
    std::size_t parameters = 1;
    const H5Z_filter_t filter = checked(H5Pget_filter2(
        creation, i, nullptr, &parameters, &parameter, name.size() - 1, name.data(), nullptr));
    if (H5Zfilter_avail(filter) <= 0) {
      throw data_error(
          "{} needs the filter {} (number {}), which this libhdf5 lacks. Set HDF5_PLUGIN_PATH to a "
          "folder with its plugin, or save the set with gzip or uncompressed.",
          stored.place, in_quotes(name.data()), filter);
    }
    if (filter == H5Z_FILTER_SHUFFLE) shuffles_elements = parameter == size_of(stored.layout.dtype);
    stored.filters.push_back(filter);
    names.emplace_back(name.data());
  }
  unsigned exceptions = 0;  // such as that chunks at the edge are left as they are
  checked(H5Pget_chunk_opts(creation, &exceptions));
  using Filters = std::vector<H5Z_filter_t>;
  const auto usual = std::array{Filters{}, Filters{H5Z_FILTER_DEFLATE}, Filters{H5Z_FILTER_SHUFFLE},
                                Filters{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE}};
  stored.needs_no_library = !stored.converted && exceptions == 0 && shuffles_elements &&
                            std::ranges::count(usual, stored.filters) > 0;
  return names;
}

void examine_chunks(hid_t set, hid_t creation, hid_t space, StoredSet& stored) {
  const Shape extents = extents_in(space);
  Sizes sizes{};
  const int rank = checked(H5Pget_chunk(creation, H5S_MAX_RANK, sizes.data()));
  if (rank != std::ssize(extents)) throw Damage("its chunks have other axes than it has");
  stored.chunk = shape_of(sizes, rank);
  const std::vector<std::string> filters = examine_filters(creation, stored);

  std::size_t room = kLargestChunk / size_of(stored.layout.dtype);
  hsize_t chunks = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (stored.chunk[axis] < 1) throw Damage("its chunks are empty");
    room /= stored.chunk[axis];
    chunks *= divide_up(extents[axis], stored.chunk[axis]);
  }
  if (room == 0) stored.needs_no_library = false;
  if (room == 0 && !filters.empty()) {
    throw data_error(
        "{} has compressed chunks of {} {}, which is over the limit of {}. Give it smaller ones, "
        "as with h5repack.",
        stored.place, stored.chunk, stored.layout.dtype, readable_bytes(kLargestChunk));
  }
  stored.storage = formatted("is in chunks of {}", stored.chunk);
  if (!filters.empty()) stored.storage += formatted(", with {}", quoted_list(filters));

  // Where the index of chunks is damaged, only the rows that it loses are bad.
  hsize_t written = 0;
  if (H5Dget_num_chunks(set, space, &written) < 0) return;
  if (written == 0) refuse_unwritten(stored);
  if (written < chunks) {
    stored.doubt = doubt_line(
        "{} has only {} of its {} chunks written, and the rest read as its fill value. Check that "
        "whatever wrote it finished.",
        stored.place, written, chunks);
  }
}

}  // namespace

StoredSet examine_set(hid_t set, std::string name, std::string place, std::size_t file_bytes) {
  StoredSet stored{std::move(name), std::move(place)};
  const Id creation(H5Dget_create_plist(set));
  if (is_virtual(*creation)) {
    throw data_error(
        "{} is virtual: its values are those of other sets. Open their files through a list, or "
        "copy the values into a set of its own.",
        stored.place);
  }
  if (checked(H5Pget_external_count(*creation)) > 0) {
    throw data_error(
        "{} has external storage: its values are in other files. Open those with open_raw, or copy "
        "the values into a set of its own.",
        stored.place);
  }
  const ElementType element = element_type_of(*Id(H5Dget_type(set)));
  if (!element.instead.empty()) {
    throw data_error("{} holds {}. {}", stored.place, element.instead, element.remedy);
  }
  const Id space(H5Dget_space(set));
  const Shape extents = extents_in(*space);
  if (extents.empty()) {
    throw data_error("{} has no axes. Choose a set with samples along its first.", stored.place);
  }
  stored.layout = {
      element.dtype, extents[0], {extents.begin() + 1, extents.end()}, element.swapped};
  stored.converted = element.converted;
  static_cast<void>(stored.layout.checked_bytes(stored.place));

  const H5D_layout_t layout = H5Pget_layout(*creation);
  if (layout == H5D_CHUNKED) {
    examine_chunks(set, *creation, *space, stored);
  } else {
    if (layout == H5D_CONTIGUOUS) examine_contiguous(set, file_bytes, stored);
    stored.storage = stored.in_place ? "is read in place" : "is read through libhdf5";
  }
  stored.storage = formatted("\n  {} {}", in_quotes(stored.name), stored.storage);
  return stored;
}

std::string summary_of(hid_t set) {
  if (is_virtual(*Id(H5Dget_create_plist(set)))) return "virtual";
  const ElementType element = element_type_of(*Id(H5Dget_type(set)));
  if (!element.instead.empty()) return std::string(element.instead);
  return formatted("{} {}", extents_in(*Id(H5Dget_space(set))), element.dtype);
}

}  // namespace stoker::hdf5
