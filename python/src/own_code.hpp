#pragma once

#include "values.hpp"

// Python functions in the places where Stoker calls a user's code. Each that makes a sample returns
// a packed array for every field, of its dtype. Making these needs the GIL; using them must not.
namespace stoker::python {

/// `function(row)`.
Dataset samples_calling(nb::handle function, Schema fields, std::int64_t size, std::string title);

/// `start()` returns a function that gives the next sample of a new pass, or None.
Dataset stream_calling(nb::handle start, Schema fields, std::string title);

/// `function(sample)`, which is only lent.
Dataset map_calling(const Dataset& data, nb::handle function, const Schema& fields);
/// `function(sample, seed)`.
Dataset augment_calling(const Dataset& data, nb::handle function, const Schema& fields);

/// `function(key)`, and `function(key, value)`, all bytes.
decltype(LmdbOptions::key_filter) key_filter_calling(nb::handle function);
decltype(LmdbOptions::decoder) decoder_calling(nb::handle function);

/// A Sample for Python to copy fields from.
class SampleView {
 public:
  SampleView(std::shared_ptr<const Sample> sample, std::shared_ptr<const Schema> schema)
      : sample_(std::move(sample)), schema_(std::move(schema)) {}

  /// A field's bytes and shape. A picture is decoded without the GIL.
  [[nodiscard]] nb::tuple get(std::size_t index) const;
  void end_loan() { sample_.reset(); }

 private:
  std::shared_ptr<const Sample> sample_;
  std::shared_ptr<const Schema> schema_;
};

}  // namespace stoker::python
