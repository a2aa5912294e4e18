#include "loader/state.hpp"

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "stoker/error.hpp"

namespace stoker {
namespace {

constexpr std::string_view kStateMagic = "stoker-state ";
constexpr std::string_view kVersion = "1";
constexpr std::string_view kCheck = " check=";

// 64-bit FNV-1a, as 16 hexadecimal digits.
std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  std::string digits;
  for (int shift = 60; shift >= 0; shift -= 4) digits += "0123456789abcdef"[hash >> shift & 15];
  return digits;
}

// Spelled out here, because the way that messages show a field may change and this may not.
std::string spell(const Schema& schema) {
  std::string text;
  for (const Field& field : schema) {
    text += str(field.name, ":", name_of(field.dtype));
    for (const std::int64_t extent : field.shape) text += str(",", extent);
    text += ';';
  }
  return text;
}

std::string spell_order(const Dataset& data, const LoaderOptions& options) {
  if (options.order == Order::sequential) return "sequential";
  if (!data.has_size()) return str("window:", options.shuffle_window);
  if (options.order == Order::blocks) return str("blocks:", options.block_size);
  return options.order == Order::shuffle ? "shuffle" : "random";
}

[[noreturn]] void refuse_damaged(std::string_view state) {
  throw DataError(str("load_state: ", in_quotes(state), " is not a whole loader state: it is cut ",
                      "short, altered, or something else. Use an earlier checkpoint."));
}

// The text after " name=", up to the next space.
std::string_view value_of(std::string_view state, std::string_view name) {
  const std::string key = str(" ", name, "=");
  const std::size_t at = state.find(key);
  if (at == std::string_view::npos) refuse_damaged(state);
  const std::string_view rest = state.substr(at + key.size());
  return rest.substr(0, rest.find(' '));
}

std::int64_t count_of(std::string_view state, std::string_view name) {
  const std::string_view text = value_of(state, name);
  std::int64_t count = -1;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, count).ptr != end || count < 0) refuse_damaged(state);
  return count;
}

void require_same(std::string_view state, std::string_view name, std::string_view here,
                  std::string_view remedy) {
  const std::string_view saved = value_of(state, name);
  if (saved == here) return;
  throw DataError(str("load_state: the state has ", name, " ", in_quotes(saved),
                      ", but this loader has ", in_quotes(here), ". ", remedy));
}

}  // namespace

StateFormat::StateFormat(const Dataset& data, const LoaderOptions& options)
    : rows_(data.has_size() ? str(data.size()) : "unknown"),
      schema_(digest(spell(data.schema()))),
      seed_(str(options.seed)),
      order_(spell_order(data, options)) {}

std::string StateFormat::write(Position position) const {
  const std::string body =
      str(kStateMagic, kVersion, " rows=", rows_, " schema=", schema_, " seed=", seed_,
          " order=", order_, " epoch=", position.epoch, " sample=", position.sample);
  return str(body, kCheck, digest(body));
}

Position StateFormat::read(std::string_view state) const {
  state =
      state.substr(0, state.find_last_not_of(" \r\n") + 1);  // it may have been a line of a file
  const std::size_t check = state.rfind(kCheck);
  if (!state.starts_with(kStateMagic) || check == std::string_view::npos ||
      state.substr(check + kCheck.size()) != digest(state.substr(0, check))) {
    refuse_damaged(state);
  }
  const std::string_view rest = state.substr(kStateMagic.size());
  if (const std::string_view version = rest.substr(0, rest.find(' ')); version != kVersion) {
    throw DataError(str("load_state: the state is of format ", in_quotes(version),
                        ", and this release reads format ", kVersion, ". Use a later release."));
  }
  require_same(state, "rows", rows_, "Open the data that it was saved from.");
  require_same(state, "schema", schema_, "Open the data with the same fields, dtypes and shapes.");
  require_same(state, "seed", seed_, "Set `seed` to match.");
  require_same(state, "order", order_, "Set `order`, `block_size` and `shuffle_window` to match.");
  return {count_of(state, "epoch"), count_of(state, "sample")};
}

}  // namespace stoker
