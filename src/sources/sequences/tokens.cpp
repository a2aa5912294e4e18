// Token files with a header: llm.c's, and the way to Megatron's.
#include "stoker/tokens.hpp"

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "sources/formats.hpp"
#include "sources/sequences/tokens.hpp"
#include "sources/strided_array.hpp"

namespace stoker {
namespace {

Dataset read_llmc(InputFile file) {
  constexpr std::size_t kHeaderBytes = 1024;
  constexpr std::int32_t kGpt2Magic = 20240520;
  const std::string_view head = file.head();
  if (head.size() < kHeaderBytes) {
    throw data_error("{} ends within its header. The file looks truncated; copy it again.",
                     file.name());
  }
  const bool is_narrow = load<std::int32_t>(head.data()) == kGpt2Magic;
  const auto version = load<std::int32_t>(&head[4]);
  if (const int expected = is_narrow ? 1 : 7; version != expected) {
    throw data_error(
        "{} has version {}, but llm.c writes version {}. If tokens follow its {} bytes of header, "
        "give open_raw their dtype and that offset.",
        file.name(), version, expected, kHeaderBytes);
  }
  const ArrayLayout layout{.dtype = is_narrow ? DType::u16 : DType::u32,
                           .rows = load<std::uint32_t>(&head[8]),
                           .offset = kHeaderBytes};
  return array_dataset(file.exactly(layout.checked_bytes(file.name()), layout.summary()), layout,
                       formatted("llm.c tokens {}", file.name()));
}

}  // namespace

Dataset read_tokens(InputFile file) {
  if (signature_of(file.head()).format != Format::tokens) {
    refuse_format(file, "a token file of llm.c or Megatron");
  }
  if (file.head().starts_with(kMegatronMagic)) return read_megatron(std::move(file));
  return read_llmc(std::move(file));
}

Dataset open_tokens(const std::filesystem::path& path) {
  return read_tokens(InputFile(megatron_index_or(path)));
}

}  // namespace stoker
