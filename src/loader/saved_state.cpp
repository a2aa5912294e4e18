#include "loader/saved_state.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/messages.hpp"
#include "dataset/internals.hpp"
#include "loader/option_checks.hpp"
#include "order/random.hpp"

namespace stoker {
namespace {

constexpr std::string_view kStateMagic = "stoker-state ";
constexpr std::string_view kVersion = "2";
constexpr std::string_view kCheck = " check=";
constexpr std::string_view kUnset = "unset";  // of a key that is then left out

// 64-bit FNV-1a, as 16 hexadecimal digits.
std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return formatted("{:016x}", hash);
}

// Spelled out here, because the way that messages show a field may change and this may not.
std::string spell(const Schema& schema) {
  std::string text;
  for (const Field& field : schema) {
    text += formatted("{}:{}", field.name, name_of(field.dtype));
    for (const std::int64_t extent : field.shape) text += formatted(",{}", extent);
    text += ';';
  }
  return text;
}

std::string spell_order(const Dataset& data, const LoaderOptions& options) {
  if (options.order == Order::sequential) return "sequential";
  if (!data.has_size()) return formatted("window:{}", options.shuffle_window);
  if (options.order == Order::blocks) return formatted("blocks:{}", options.block_size);
  return options.order == Order::shuffle || !options.weights.empty() ? "shuffle" : "random";
}

// The sum turns -0 into 0.
std::uint64_t bits_of(double number) { return std::bit_cast<std::uint64_t>(number + 0.0); }

std::string spell(const Mixture& mixture) {
  std::string text;
  for (const auto& [size, share] : mixture) text += formatted("{}:{:016x};", size, bits_of(share));
  return mixture.empty() ? std::string(kUnset) : digest(text);
}

// A word at a time, since there may be a billion.
std::string spell(const std::vector<double>& weights) {
  std::uint64_t hash = 0;
  for (const double weight : weights) hash = draw(hash ^ bits_of(weight), 0);
  return weights.empty() ? std::string(kUnset) : formatted("{:016x}", hash);
}

std::string spell(const Vocabularies& vocabularies) {
  std::string text;
  for (const std::vector<std::string>& names : vocabularies) {
    for (const std::string& name : names) text += formatted("{}:{}", name.size(), name);
    text += ';';
  }
  return vocabularies.empty() ? std::string(kUnset) : digest(text);
}

std::string spell_epoch_size(const Dataset& data, const LoaderOptions& options) {
  const bool usual = !data.has_size() || epoch_size_of(data, options) == data.size();
  return usual ? std::string(kUnset) : std::to_string(options.epoch_size);
}

std::string key_if_set(std::string_view name, std::string_view value) {
  return value == kUnset ? "" : formatted(" {}={}", name, value);
}

[[noreturn]] void refuse_damaged(std::string_view state) {
  throw data_error(
      "load_state: {} is not a whole loader state: it is cut short, altered, or something else. "
      "Use an earlier checkpoint.",
      in_quotes(state));
}

// The text after " name=", up to the next space.
std::string_view value_of(std::string_view state, std::string_view name) {
  const std::string key = formatted(" {}=", name);
  const std::size_t at = state.find(key);
  if (at == std::string_view::npos) return kUnset;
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
  throw data_error("load_state: the state has {} {}, but this loader has {}. {}", name,
                   in_quotes(saved), in_quotes(here), remedy);
}

}  // namespace

StateFormat::StateFormat(const Dataset& data, const LoaderOptions& options)
    : source_(source_of(data)),
      rows_(data.has_size() ? std::to_string(data.size()) : "unknown"),
      schema_(digest(spell(data.schema()))),
      seed_(std::to_string(options.seed)),
      order_(spell_order(data, options)),
      mixture_(spell(source_->mixture())),
      weights_(spell(options.weights)),
      epoch_size_(spell_epoch_size(data, options)),
      grouping_(options.group_by_length > 0 ? std::to_string(options.group_by_length)
                                            : std::string(kUnset)) {}

// Of which rows the views have chosen, and not of how, so that any way to the same rows is one.
const std::string& StateFormat::selection() const {
  constexpr std::int64_t kMostRows = 1 << 16;
  if (!selection_.empty()) return selection_;
  if (!source_->size() && source_->gaps() != 0) return selection_ = "good";
  const std::int64_t size = source_->size().value_or(0);
  const std::int64_t step = std::max<std::int64_t>(divide_up(size, kMostRows), 1);
  std::string moved;
  for (std::int64_t row = 0; row < size; row += step) {
    const std::int64_t stored = source_->stored_row(row);
    if (stored != row) moved += formatted("{}:{};", row, stored);
  }
  return selection_ = moved.empty() ? "all" : digest(moved);
}

const std::string& StateFormat::vocabularies() const {
  if (vocabularies_.empty()) vocabularies_ = spell(source_->vocabularies());
  return vocabularies_;
}

std::string StateFormat::write(Position position) const {
  const std::string body =
      formatted("{}{} rows={} schema={} selection={} seed={} order={}{}{}{}{}{} epoch={} sample={}",
                kStateMagic, kVersion, rows_, schema_, selection(), seed_, order_,
                key_if_set("mixture", mixture_), key_if_set("weights", weights_),
                key_if_set("epoch_size", epoch_size_), key_if_set("group_by_length", grouping_),
                key_if_set("vocabularies", vocabularies()), position.epoch, position.sample);
  return formatted("{}{}{}", body, kCheck, digest(body));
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
  const std::string_view version = rest.substr(0, rest.find(' '));
  if (version != kVersion && version != "1") {
    throw data_error(
        "load_state: the state is of format {}, and this release reads up to format {}. Use a "
        "later release.",
        in_quotes(version), kVersion);
  }
  require_same(state, "rows", rows_,
               "Open the data that it was saved from, with the same views, such as windows.");
  require_same(state, "schema", schema_, "Open the data with the same fields, dtypes and shapes.");
  if (version != "1") {
    require_same(state, "selection", selection(),
                 "Make the same split, slice, subset or without_bad_rows, with the same seed, of "
                 "data that has not changed.");
  }
  require_same(state, "seed", seed_, formatted("Set {} to match.", Option("seed")));
  require_same(state, "order", order_,
               formatted("Set {}, {} and {} to match.", Option("order"), Option("block_size"),
                         Option("shuffle_window")));
  require_same(state, "mixture", mixture_, "Mix the same parts with the same shares.");
  require_same(state, "weights", weights_, formatted("Set {} to match.", Option("weights")));
  require_same(state, "epoch_size", epoch_size_,
               formatted("Set {} to match.", Option("epoch_size")));
  require_same(state, "group_by_length", grouping_,
               formatted("Set {} to match.", Option("group_by_length")));
  require_same(state, "vocabularies", vocabularies(),
               formatted("Give {} and {} as they were, or the model would get other numbers.",
                         Option("categorical"), Option("vocabularies")));
  return {count_of(state, "epoch"), count_of(state, "sample")};
}

}  // namespace stoker
