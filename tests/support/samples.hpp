#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <string>
#include <vector>

#include "stoker/stoker.hpp"

// Data sets to test with, and ways to look at what a loader makes of them.
namespace stoker::test {

using Rows = std::vector<std::int64_t>;
using Values = std::vector<double>;

/// Row r has the f32 `data` {10r, 10r + 1, 10r + 2} and the `label` r.
Dataset numbered(std::int64_t size);
/// The same from a user's sources, which call `on_read` before each row.
using OnRead = std::function<void(std::int64_t row)>;
Dataset numbered_source(std::int64_t size, OnRead on_read = {});
Dataset numbered_samples(std::int64_t size, OnRead on_read = {});
Dataset numbered_stream(std::int64_t size, OnRead on_read = {});
/// The same as text with a header. A bad row has a word for a number, or if it is odd lacks a cell.
std::string numbered_csv(std::int64_t size, const std::function<bool(std::int64_t row)>& is_bad);

/// `size` samples of random bits as `field`, and their row numbers as `label`.
Dataset random_bits(const Field& field, std::int64_t size);

/// Fields of random bytes, each a few wider than the one before.
Dataset many_fields(int fields, std::int64_t size);

/// 0, 1, ... up to `end`.
Rows rows_below(std::int64_t end);

/// Of a batch on the host, or on a GPU and the default stream.
template <class T>
std::vector<T> elements(const Tensor& tensor) {
  std::vector<T> host(tensor.bytes().size() / sizeof(T));
  tensor.copy_to(host.data());
  return host;
}

/// The labels of a batch of `numbered` data. Fails the test unless its data and rows agree.
Rows checked_rows(const Batch& batch);
/// Those of the rest of the epoch.
Rows epoch_rows(Loader& loader);

/// The bytes of every field of every batch of two epochs.
std::string delivered_bytes(const Dataset& data, const LoaderOptions& options);

/// All values of one field, in stored order.
Values values_of(const Dataset& data, const std::string& field = "data");

/// Matches a function that throws `Thrown`, with all of `parts` in its message.
template <class Thrown, class... Parts>
auto fails_with(const Parts&... parts) {
  return testing::ThrowsMessage<Thrown>(testing::AllOf(testing::HasSubstr(parts)...));
}

}  // namespace stoker::test
