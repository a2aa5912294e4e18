#pragma once

#include "support/files.hpp"
#include "support/samples.hpp"

// Sequences to test with.
namespace stoker::test {

template <class T>
using Ragged = std::vector<std::vector<T>>;

template <class T>
Dataset ragged(const Ragged<T>& rows, const Shape& item = {}) {
  const std::int64_t elements = elements_of({"", DType::u8, item});
  std::vector<T> values;
  Rows offsets{0};
  for (const std::vector<T>& row : rows) {
    values.insert(values.end(), row.begin(), row.end());
    offsets.push_back(std::ssize(values) / elements);
  }
  return from_ragged(Array::own("data", values, item), Array::own("offsets", offsets));
}

/// Sequence r counts up from 100r + 1.
Ragged<std::uint16_t> counting(const Rows& lengths);

/// The .idx of Megatron for sequences of those lengths, with elements of `width` bytes.
std::string megatron_index(const Rows& lengths, char type_code, std::int64_t width);

/// Writes NAME.idx and NAME.bin, and returns what their paths share.
template <class T>
std::filesystem::path write_megatron(const Folder& folder, const std::string& name,
                                     const Ragged<T>& rows, char type_code) {
  std::string values;
  Rows lengths;
  for (const std::vector<T>& row : rows) {
    values.append(reinterpret_cast<const char*>(row.data()), row.size() * sizeof(T));
    lengths.push_back(std::ssize(row));
  }
  folder.write(name + ".bin", values);
  folder.write(name + ".idx", megatron_index(lengths, type_code, sizeof(T)));
  return folder / name;
}

/// A SampleSource that calls `read`.
Dataset samples_by(Schema schema, std::int64_t size,
                   std::function<void(std::int64_t row, Sample& out)> read);

/// 30 sequences of bytes that end in 7. Sequence r has 5000r + 1.
Dataset ever_longer();

/// Paddings with other options, each with the stored field that it suits, and a name.
struct PaddingCase {
  std::string name;
  Dataset data;
  Transform transform;
};
std::vector<PaddingCase> padding_cases();

}  // namespace stoker::test
