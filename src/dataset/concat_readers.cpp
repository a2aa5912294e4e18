#include "dataset/concat_readers.hpp"

#include <array>
#include <numeric>

#include "dataset/view.hpp"

namespace stoker {
namespace {

// With a size, nothing here changes. Without, it learns where each stream ends by reaching there.
class ConcatReader final : public Reader {
 public:
  ConcatReader(const std::vector<SourcePtr>& parts, Starts starts, const Access& access)
      : parts_(parts), starts_(std::move(starts)), access_(access) {
    for (const SourcePtr& part : parts) {
      readers_.push_back(part->size() ? part->open(access) : nullptr);
    }
  }

  std::size_t read(RowNumbers rows, RowRefs out) override {
    std::size_t done = 0;
    while (done < rows.size()) {
      const std::size_t part = part_with(starts_, rows[done]);
      if (part == parts_.size()) break;
      std::array<std::int64_t, kMaxRowsPerRead> local;
      std::size_t count = 0;
      for (const std::int64_t row : rows.subspan(done)) {
        if (row < starts_[part] || (part + 1 < starts_.size() && row >= starts_[part + 1])) break;
        local[count++] = row - starts_[part];
      }
      if (!readers_[part] && !unopened_) {
        unopened_ = error_of([&] { readers_[part] = parts_[part]->open(access_); });
      }
      if (!readers_[part]) {
        out.fail(done++, Fault::failure(unopened_));
        continue;
      }
      const std::size_t found = readers_[part]->read({local.data(), count}, out.from_row(done));
      done += found;
      if (found == count) continue;
      add_starts(starts_, rows[done], parts_);
      readers_[part].reset();
    }
    return done;
  }

 private:
  const std::vector<SourcePtr>& parts_;
  Starts starts_;
  Access access_;
  std::exception_ptr unopened_;  // spoils the rest of the pass, whose rows would be out of step
  std::vector<std::unique_ptr<Reader>> readers_;  // a stream's only while it is being read
};

// For a few parts of small, cheap rows. In a shuffle or a mixture the part changes at nearly every
// row, and a call would cost more than the row. So this asks each part once.
class GroupingReader final : public Reader {
 public:
  static constexpr std::size_t kMostParts = 32;
  static constexpr std::size_t kMostRowBytes = 8192;
  static constexpr int kMostDepth = 32;  // it takes more stack than a view is allowed

  GroupingReader(const Schema& schema, const std::vector<SourcePtr>& parts, const Starts& starts,
                 const Access& access)
      : schema_(schema), starts_(starts) {
    for (const SourcePtr& part : parts) readers_.push_back(part->open(access));
  }

  std::size_t read(RowNumbers rows, RowRefs out) override {
    std::array<std::uint8_t, kMaxRowsPerRead> part_of;
    std::array<std::size_t, kMostParts + 1> firsts{};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto starts_before = [row = rows[i]](std::int64_t start) { return start <= row; };
      part_of[i] = static_cast<std::uint8_t>(std::ranges::count_if(starts_, starts_before) - 1);
      ++firsts[part_of[i] + 1];
    }
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    std::array<std::int64_t, kMaxRowsPerRead> local;
    std::array<std::uint8_t, kMaxRowsPerRead> places;
    auto next = firsts;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t at = next[part_of[i]]++;
      local[at] = rows[i] - starts_[part_of[i]];
      places[at] = static_cast<std::uint8_t>(i);
    }

    Scratch::Frame scratch(out.context().scratch);
    std::array<FieldRefs, kMaxFields> fields;
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      fields[field] = refs_in(scratch, schema_[field], rows.size());
    }
    Faults faults;
    const RowRefs grouped({fields.data(), schema_.size()}, faults, out.context());
    for (std::size_t part = 0; part < readers_.size(); ++part) {
      const auto own = std::span(local).subspan(firsts[part], next[part] - firsts[part]);
      if (!own.empty()) readers_[part]->read(own, grouped.from_row(firsts[part]));
    }
    for (std::size_t field = 0; field < schema_.size(); ++field) {
      scatter(fields[field], std::span(places).first(rows.size()), out[field]);
    }
    for (const auto& [at, fault] : faults) out.fail(places[at], fault);
    return rows.size();
  }

 private:
  static void scatter(const FieldRefs& from, std::span<const std::uint8_t> places,
                      const FieldRefs& to) {
    for (std::size_t at = 0; at < places.size(); ++at) {
      const std::byte* const row = to.bytes[places[at]] = from.bytes[at];
      if (row == from.scratch + at * from.row_bytes) {
        std::memcpy(to.claim(places[at]), row, from.row_bytes);
      }
    }
  }

  const Schema& schema_;
  const Starts& starts_;
  std::vector<std::unique_ptr<Reader>> readers_;
};

}  // namespace

void add_starts(Starts& starts, std::int64_t next, const std::vector<SourcePtr>& parts) {
  for (starts.push_back(next); starts.size() <= parts.size() && parts[starts.size() - 1]->size();) {
    if (__builtin_add_overflow(starts.back(), *parts[starts.size() - 1]->size(), &next)) {
      throw OptionError("concat: the parts have 2^63 rows or more in all. Join fewer.");
    }
    starts.push_back(next);
  }
}

std::unique_ptr<Reader> open_end_to_end(const RowSource& whole, const std::vector<SourcePtr>& parts,
                                        const Starts& starts, const Access& access) {
  if (whole.size() && whole.storage().cheap && parts.size() <= GroupingReader::kMostParts &&
      whole.depth() <= GroupingReader::kMostDepth &&
      sample_bytes(whole.schema()) <= GroupingReader::kMostRowBytes) {
    return std::make_unique<GroupingReader>(whole.schema(), parts, starts, access);
  }
  return std::make_unique<ConcatReader>(parts, starts, access);
}

}  // namespace stoker
