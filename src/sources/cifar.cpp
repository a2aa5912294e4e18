#include "stoker/cifar.hpp"

#include "core/messages.hpp"
#include "core/text.hpp"
#include "sources/formats.hpp"
#include "sources/strided_array.hpp"

namespace stoker {
namespace {

constexpr std::size_t kPixels = std::size_t{3} * 32 * 32;

// CIFAR-10 has one label before each picture; CIFAR-100 a coarse one and a fine one.
struct Edition {
  std::size_t labels;

  [[nodiscard]] std::size_t record() const { return labels + kPixels; }
  [[nodiscard]] const char* name() const { return labels == 1 ? "CIFAR-10" : "CIFAR-100"; }

  /// The offset of the first label in `bytes` that is out of range.
  [[nodiscard]] std::optional<std::size_t> bad_label(std::span<const std::byte> bytes) const {
    for (std::size_t at = 0; at + labels <= bytes.size(); at += record()) {
      if (bytes[at] >= std::byte(labels == 1 ? 10 : 20)) return at;
      if (labels == 2 && bytes[at + 1] >= std::byte{100}) return at + 1;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool fits(std::span<const std::byte> head, std::size_t size) const {
    return size % record() == 0 && !bad_label(head);
  }
};

constexpr Edition kTen{1};
constexpr Edition kHundred{2};

Edition choose_edition(std::span<const std::byte> bytes, const CifarOptions& options) {
  if (!options.classes) {
    if (kTen.fits(bytes, bytes.size())) return kTen;
    // If neither fits, the labels say which of the two the error should speak of.
    const bool hundred = bytes.size() % kHundred.record() == 0 ||
                         (kTen.bad_label(bytes) && !kHundred.bad_label(bytes));
    return hundred ? kHundred : kTen;
  }
  if (*options.classes == 10) return kTen;
  if (*options.classes == 20 || *options.classes == 100) return kHundred;
  throw option_error("open_cifar: {} is {}. Give 10, 20 or 100.", Option("classes"),
                     *options.classes);
}

}  // namespace

bool looks_like_cifar(InputFile& file) {
  const std::span<const std::byte> head = as_bytes(file.head());
  // A stream too long for its size to be seen has three labels to go by.
  const bool three_labels = head.size() > 2 * kHundred.record() + 2;
  const std::size_t size = file.is_plain() ? file.size_on_disk() : three_labels ? 0 : head.size();
  return kTen.fits(head, size) || kHundred.fits(head, size);
}

Dataset read_cifar(InputFile file, const CifarOptions& options) {
  const Format format = signature_of(file.head()).format;
  if (format != Format::unknown && !options.classes && !looks_like_cifar(file)) {
    refuse_format(file, "a CIFAR binary file");
  }
  const SharedBytes contents = file.whole();
  const std::size_t size = contents.bytes.size();
  const Edition edition = choose_edition(contents.bytes, options);
  if (size % edition.record() != 0) {
    throw data_error(
        "{} has {} bytes, which is no whole number of {}'s records of {}. The file looks "
        "truncated; copy it again.",
        file.name(), size, edition.name(), edition.record());
  }
  if (const auto at = edition.bad_label(contents.bytes)) {
    throw data_error(
        "{}, record {}: {} is not a label of {}. Check {}, and that this is the binary version.",
        file.name(), *at / edition.record(), static_cast<int>(contents.bytes[*at]), edition.name(),
        Option("classes"));
  }

  const auto column = [&](std::size_t offset, Shape shape, std::string description) {
    return array_dataset(contents,
                         {.dtype = DType::u8,
                          .rows = static_cast<std::int64_t>(size / edition.record()),
                          .shape = std::move(shape),
                          .stride = edition.record(),
                          .offset = offset},
                         std::move(description));
  };
  std::string description = formatted("{} {}", edition.name(), file.name());
  if (!options.classes) {
    description += guess_line(Option("classes"), "{} classes", edition.labels == 1 ? 10 : 100);
  }
  return zip(column(edition.labels, {3, 32, 32}, description),
             column(options.classes == 20 ? 0 : edition.labels - 1, {}, ""));
}

Dataset open_cifar(const std::filesystem::path& path, const CifarOptions& options) {
  return read_cifar(InputFile(path), options);
}

}  // namespace stoker
