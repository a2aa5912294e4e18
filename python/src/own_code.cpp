#include "own_code.hpp"

#include <algorithm>
#include <tuple>

namespace stoker::python {
namespace {

using Elements =
    std::tuple<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t, std::int32_t,
               std::uint64_t, std::int64_t, Float16, BFloat16, float, double>;

// Calls `use` with an element of `dtype`.
template <class Use>
void with_element(DType dtype, const Use& use) {
  std::apply(
      [&](auto... each) { ((dtype_of<decltype(each)>() == dtype ? use(each) : void()), ...); },
      Elements());
}

void copy_all(const Buffer& from, std::span<std::byte> to) {
  if (from.bytes().size() != to.size()) throw Error("an array does not fit its field.");
  std::ranges::copy(from.bytes(), to.begin());
}

void set_fields(nb::handle arrays, const Schema& fields, Sample& out) {
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Buffer array(arrays[i]);
    with_element(fields[i].dtype, [&]<class T>(T) {
      copy_all(array, std::as_writable_bytes(out.set<T>(fields[i].name, array.shape())));
    });
  }
}

void set_columns(nb::handle arrays, Columns out) {
  for (std::size_t i = 0; i < out.size(); ++i) copy_all(Buffer(arrays[i]), out[i]);
}

nb::bytes to_bytes(const auto& text) { return nb::bytes(text.data(), text.size()); }

template <class Kind>
class Calling : public Kind {
 public:
  Calling(nb::handle function, Schema fields, std::string title)
      : function_(refer_to(function)), fields_(std::move(fields)), title_(std::move(title)) {}

  const Schema& schema() const override { return fields_; }
  std::string describe() const override { return title_; }

 protected:
  Reference function_;
  Schema fields_;
  std::string title_;
};

class Samples final : public Calling<SampleSource> {
 public:
  Samples(nb::handle function, Schema fields, std::int64_t size, std::string title)
      : Calling(function, std::move(fields), std::move(title)), size_(size) {}

  std::int64_t size() const override { return size_; }
  void read(std::int64_t row, Sample& out) const override {
    with_gil([&] { set_fields(call(function_, nb::make_tuple(row)), fields_, out); });
  }

 private:
  std::int64_t size_;
};

class Stream final : public Calling<SequentialSource> {
 public:
  using Calling::Calling;

  std::unique_ptr<Reader> open() const override {
    auto pass = std::make_unique<Pass>();
    with_gil([&] { pass->next = refer_to(call(function_)); });
    return pass;
  }

 private:
  struct Pass final : Reader {
    bool read(Columns out) override {
      bool found = false;
      with_gil([&] {
        const nb::object arrays = call(next);
        found = !arrays.is_none();
        if (found) set_columns(arrays, out);
      });
      return found;
    }

    Reference next;
  };
};

// A sample that Python may keep, though not use, after the call.
class Loan {
 public:
  Loan(const Sample& sample, const std::shared_ptr<const Schema>& schema)
      : view_(nb::cast(SampleView({std::shared_ptr<void>(), &sample}, schema))) {}
  ~Loan() { nb::inst_ptr<SampleView>(view_)->end_loan(); }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  [[nodiscard]] nb::handle view() const { return view_; }

 private:
  nb::object view_;
};

auto mapping_with(const Dataset& data, nb::handle function, const Schema& fields) {
  return [function = refer_to(function), fields,
          given = std::make_shared<const Schema>(data.schema())](const Sample& in, Sample& out,
                                                                 auto&... random) {
    with_gil([&] {
      const Loan loan(in, given);
      set_fields(call(function, nb::make_tuple(loan.view(), random()...)), fields, out);
    });
  };
}

}  // namespace

Dataset samples_calling(nb::handle function, Schema fields, std::int64_t size, std::string title) {
  return std::make_shared<Samples>(function, std::move(fields), size, std::move(title));
}

Dataset stream_calling(nb::handle start, Schema fields, std::string title) {
  return std::make_shared<Stream>(start, std::move(fields), std::move(title));
}

Dataset map_calling(const Dataset& data, nb::handle function, const Schema& fields) {
  return data.map(fields, mapping_with(data, function, fields));
}

Dataset augment_calling(const Dataset& data, nb::handle function, const Schema& fields) {
  return data.augment(fields, mapping_with(data, function, fields));
}

decltype(LmdbOptions::key_filter) key_filter_calling(nb::handle function) {
  return [function = refer_to(function)](std::string_view key) {
    bool accepted = false;
    with_gil([&] {
      accepted = static_cast<bool>(nb::bool_(call(function, nb::make_tuple(to_bytes(key)))));
    });
    return accepted;
  };
}

decltype(LmdbOptions::decoder) decoder_calling(nb::handle function) {
  return [function = refer_to(function)](std::string_view key, std::span<const std::byte> value,
                                         Columns out) {
    with_gil(
        [&] { set_columns(call(function, nb::make_tuple(to_bytes(key), to_bytes(value))), out); });
  };
}

nb::tuple SampleView::get(std::size_t index) const {
  if (!sample_) {
    throw OptionError("a sample is lent only for the call. To keep it, make a dict() of it there.");
  }
  const Sample& sample = *sample_;
  const Field& field = schema_->at(index);
  const std::string& name = field.name;
  if (field.shape.size() == 3 && field.shape[2] == kVariable) {
    without_gil([&] { static_cast<void>(sample.shape(name)); });
  }
  nb::list shape;
  for (const std::int64_t extent : sample.shape(name)) shape.append(extent);
  nb::object bytes;
  with_element(field.dtype, [&]<class T>(T) { bytes = to_bytearray(sample.get<T>(name)); });
  return nb::make_tuple(bytes, shape);
}

}  // namespace stoker::python
