#include "support/random_stack.hpp"

#include <algorithm>
#include <numeric>

#include "support/sequences.hpp"

namespace stoker::test {
namespace {

using MaybeRow = std::optional<ModelRow>;

constexpr std::int64_t kValueLimit = 33'000;  // a few are too large for i16

Schema stirred_fields(bool varies) { return {{"data", DType::f32, {varies ? kVariable : 3}}}; }

// Row r of any source. As a sequence it has from 0 to 12 values.
std::vector<float> source_values(std::int64_t row, bool varies) {
  std::vector<float> values(varies ? row * 7 % 13 : 3);
  std::iota(values.begin(), values.end(), static_cast<float>(10 * row));
  return values;
}

void set_data(Sample& out, const std::vector<float>& values) {
  std::ranges::copy(values, out.set<float>("data", {std::ssize(values)}).begin());
}

// As docs/reference/order.md gives it.
std::uint64_t word_of(std::uint64_t key, std::uint64_t counter) {
  std::uint64_t x = key + (counter + 1) * 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

Random random_at(const Place& place, int augment) {
  const std::uint64_t of_seed = word_of(place.seed, UINT64_MAX);
  const std::uint64_t of_epoch = word_of(word_of(of_seed, 4), place.epoch);
  const std::uint64_t of_augment = word_of(of_epoch, place.augments_before + augment);
  return Random(word_of(word_of(of_augment, place.position), place.row));
}

// What both `map` and `augment` do. It finds about one row in `bad_one_in` bad, or none if 0.
MaybeRow stirred(ModelRow row, std::int64_t salt, int bad_one_in, bool varies) {
  if (varies && (salt + row.label) % 3 == 0) row.data.resize((salt + row.label) % 11, 1);
  for (float& value : row.data) {
    salt = (7 * static_cast<std::int64_t>(value) + row.label + salt) % kValueLimit;
    value = static_cast<float>(salt);
  }
  return bad_one_in > 0 && salt % bad_one_in == 0 ? MaybeRow() : row;
}

void stir(const Sample& in, Sample& out, std::int64_t salt, int bad_one_in, bool varies) {
  const std::span values = in.get<float>("data");
  const ModelRow row{{values.begin(), values.end()}, in.get<std::int64_t>("label")[0]};
  const MaybeRow result = stirred(row, salt, bad_one_in, varies);
  if (!result) throw DataError("stirred badly");
  set_data(out, result->data);
}

// Its row r is `rows[r]` of `base`.
Stack with_rows(Stack base, Dataset data, const std::string& step, const Rows& rows) {
  const bool renumbers_positions = !data.has_size();
  base.read = [read = base.read, rows, renumbers_positions](std::int64_t row, Place place) {
    if (renumbers_positions) place.position = rows[row];
    return read(rows[row], place);
  };
  Rows sizes(base.sizes.size());
  for (const std::int64_t row : rows) ++sizes[base.part_with(row)];
  base.sizes = sizes;
  base.data = std::move(data);
  base.recipe += step;
  return base;
}

// `change` sees each good row.
Stack with_values(Stack base, Dataset data, const std::string& step,
                  const std::function<MaybeRow(ModelRow, Place)>& change = {}) {
  if (change) {
    base.read = [read = base.read, change](std::int64_t row, Place place) {
      const MaybeRow given = read(row, place);
      place.row = row;
      return given ? change(*given, place) : given;
    };
  }
  base.data = std::move(data);
  base.recipe += step;
  return base;
}

Dataset plain_parts(const Stack& stack, std::span<const std::int64_t> sizes) {
  return stack.mixed ? stack.mixed(sizes) : numbered(sizes[0]);
}

class StackBuilder {
 public:
  StackBuilder(Dice& dice, const Folder& folder)
      : dice_(dice), folder_(folder), varies_(dice.one_in(2)) {}

  Stack build(int depth) {
    if (depth == 0) return source(dice_.between(8, dice_.one_of({20, 200, 1500})));
    Stack base = build(depth - 1);
    while (true) {
      if (std::optional<Stack> view = try_view(base, depth)) return *std::move(view);
    }
  }

 private:
  // Nothing if the one that it picks does not go with `base`.
  std::optional<Stack> try_view(const Stack& base, int depth) {
    switch (dice_.between(0, 9)) {
      case 0:
        return some_rows(base);
      case 1:
        return there_and_back(base);
      case 2:
      case 3:
        return own_code(base);
      case 4:
        return cached(base);
      case 5:
        return good_rows(base);
      case 6:
        return zipped(base);
      default:
        return joined(base, depth);
    }
  }

  Stack source(std::int64_t size) {
    const auto kind = dice_.between(0, 6);
    const int bad_one_in = kind < 2 ? 0 : dice_.one_of({0, 10, 100});
    const auto is_bad = [bad_one_in, key = dice_.between(0, 1000)](std::int64_t row) {
      return bad_one_in > 0 && word_of(key, row) % bad_one_in == 0;
    };
    const auto read = [is_bad, varies = varies_](std::int64_t row, Place /*place*/) {
      return is_bad(row) ? MaybeRow() : ModelRow{source_values(row, varies), row};
    };
    const auto [name, data] =
        varies_ ? open_sequences(kind, size, is_bad) : open_source(kind, size, is_bad);
    return {data, name + "(" + std::to_string(size) + ")", read, {size}};
  }

  std::pair<std::string, Dataset> open_source(std::int64_t kind, std::int64_t size,
                                              const std::function<bool(std::int64_t)>& is_bad) {
    const OnRead check = [is_bad](std::int64_t row) {
      if (is_bad(row)) throw DataError("torn");
    };
    const std::string name = std::to_string(files_++);
    if (kind == 0) return {"arrays", numbered(size)};
    if (kind == 1) {
      write_lmdb(numbered(size), folder_ / name);
      return {"lmdb", open_lmdb(folder_ / name).reshape({3})};
    }
    if (kind == 2) return {"Source", numbered_source(size, check)};
    if (kind == 3) return {"SampleSource", numbered_samples(size, check)};
    if (kind == 4) return {"SequentialSource", numbered_stream(size, check)};
    const auto path = folder_.write(name, numbered_csv(size, is_bad));
    if (kind == 5) return {"open_csv", open_csv(path)};
    return {"stream_csv", stream_csv(path)};
  }

  std::pair<std::string, Dataset> open_sequences(std::int64_t kind, std::int64_t size,
                                                 const std::function<bool(std::int64_t)>& is_bad) {
    Ragged<float> rows;
    for (std::int64_t row = 0; row < size; ++row) rows.push_back(source_values(row, true));
    const Dataset labels = numbered(size).select({"label"});
    if (kind == 0) return {"from_ragged", zip(ragged(rows), labels)};
    if (kind == 1) {
      const auto path = write_megatron(folder_, std::to_string(files_++), rows, 7);
      return {"open_tokens", zip(open_tokens(path), labels)};
    }
    if (kind == 3) {
      const auto read = [=](std::int64_t row, Sample& out) {
        if (is_bad(row)) throw DataError("torn");
        set_data(out, rows[row]);
      };
      return {"own sequences", zip(samples_by(stirred_fields(true), size, read), labels)};
    }
    const auto [name, data] = open_source(kind, size, is_bad);
    return {name, data.map(stirred_fields(true), [](const Sample& in, Sample& out) {
              set_data(out, source_values(in.get<std::int64_t>("label")[0], true));
            })};
  }

  std::optional<Stack> some_rows(const Stack& base) {
    if (!base.data.has_size() || base.mixed || base.size() < 8) return std::nullopt;
    if (dice_.one_in(3)) {
      const std::int64_t begin = dice_.between(0, base.size() / 2);
      Rows rows(dice_.between(1, base.size() - begin));
      std::iota(rows.begin(), rows.end(), begin);
      return with_rows(base, base.data.slice(begin, rows.back() + 1), ".slice", rows);
    }
    if (dice_.one_in(2)) {
      Rows rows(dice_.between(1, base.size() + 10));
      for (std::int64_t& row : rows) row = dice_.between(0, base.size() - 1);
      return with_rows(base, base.data.subset(rows), ".subset", rows);
    }
    const auto seed = dice_.between(0, 9);
    const Values rows = values_of(numbered(base.size()).split(0.75, seed).first, "label");
    return with_rows(base, base.data.split(0.75, seed).first, ".split", {rows.begin(), rows.end()});
  }

  Stack there_and_back(const Stack& base) {
    if (!varies_ && dice_.one_in(2)) {
      const Dataset other = base.data.reshape({3, 1}).rename("data", "x").select({"label", "x"});
      return with_values(base, other.rename("x", "data").reshape({3}).select({"data", "label"}),
                         ".select");
    }
    return with_values(base, base.data.cast(DType::i16).cast(DType::f32), ".cast",
                       [](ModelRow row, Place /*place*/) {
                         const auto fits = [](float value) { return value <= INT16_MAX; };
                         return std::ranges::all_of(row.data, fits) ? row : MaybeRow();
                       });
  }

  Stack own_code(Stack base) {
    const int bad_one_in = dice_.one_of({0, 30});
    const bool varies = varies_;
    if (dice_.one_in(2)) {
      const auto map = [=](const Sample& in, Sample& out) { stir(in, out, 1, bad_one_in, varies); };
      return with_values(base, base.data.map(stirred_fields(varies), map), ".map",
                         [=](ModelRow row, Place /*place*/) {
                           return stirred(std::move(row), 1, bad_one_in, varies);
                         });
    }
    const auto augment = [=](const Sample& in, Sample& out, Random& random) {
      stir(in, out, random.below(kValueLimit), bad_one_in, varies);
    };
    const int number = ++base.augments;
    return with_values(base, base.data.augment(stirred_fields(varies), augment), ".augment",
                       [=](ModelRow row, Place place) {
                         return stirred(std::move(row), random_at(place, number).below(kValueLimit),
                                        bad_one_in, varies);
                       });
  }

  static std::optional<Stack> cached(const Stack& base) {
    if (base.augments > 0) return std::nullopt;
    return with_values(base, base.data.cache(), ".cache");
  }

  static std::optional<Stack> good_rows(const Stack& base) {
    if (base.augments > 0) return std::nullopt;
    Rows rows;
    for (std::int64_t row = 0; row < base.size(); ++row) {
      if (base.read(row, {.position = row})) rows.push_back(row);
    }
    const Rows sizes = with_rows(base, base.data, "", rows).sizes;
    if (std::ranges::min(sizes) == 0) return std::nullopt;
    return with_rows(base, base.data.without_bad_rows(), ".without_bad_rows", rows);
  }

  // The labels are those of `base`, and the data of another stack.
  std::optional<Stack> zipped(const Stack& base) {
    const Stack left = own_code(source(base.size()));
    if (base.mixed && !left.data.has_size()) return std::nullopt;
    if (!base.data.has_size() && base.recipe.find(".without_bad_rows") != std::string::npos) {
      return std::nullopt;
    }
    Stack both = base;
    both.data = zip(left.data.select({"data"}), base.data.select({"label"}));
    both.recipe = "zip(" + left.recipe + ", " + base.recipe + ")";
    both.augments += left.augments;
    both.read = [left, right = base.read](std::int64_t row, Place place) {
      const MaybeRow data = left.read(row, place);
      place.augments_before += left.augments;
      const MaybeRow label = right(row, place);
      return data && label ? ModelRow{data->data, label->label} : MaybeRow();
    };
    return both;
  }

  std::optional<Stack> joined(const Stack& base, int depth) {
    const bool mixes = !dice_.one_in(3);
    const auto fits = [&](const Stack& part) { return mixes ? part.data.has_size() : !part.mixed; };
    if (!fits(base)) return std::nullopt;
    std::vector<Stack> parts{base};
    for (const auto count = dice_.between(2, 3); std::ssize(parts) < count;) {
      const Stack part = build(static_cast<int>(dice_.between(0, depth / 2)));
      if (fits(part)) parts.push_back(part);
    }
    std::vector<Dataset> datasets;
    Values shares;
    for (const Stack& part : parts) {
      datasets.push_back(part.data);
      shares.push_back(static_cast<double>(dice_.between(shares.empty() ? 1 : 0, 9)));
    }
    Stack all = end_to_end(parts, mixes ? mix(datasets, shares) : concat(datasets));
    all.recipe = (mixes ? "mix" : "concat") + all.recipe;
    if (!mixes) {
      all.sizes = {all.size()};
      return all;
    }
    all.mixed = [parts, shares](std::span<const std::int64_t> sizes) {
      std::vector<Dataset> plain;
      for (const Stack& part : parts) {
        plain.push_back(plain_parts(part, sizes));
        sizes = sizes.subspan(part.sizes.size());
      }
      return mix(plain, shares);
    };
    return all;
  }

  static Stack end_to_end(const std::vector<Stack>& parts, Dataset data) {
    const auto read = [parts](std::int64_t row, Place place) {
      auto part = parts.begin();
      for (; row >= part->size(); ++part) row -= part->size();
      return part->read(row, place);
    };
    Stack all{std::move(data), "", read, {}};
    for (const Stack& part : parts) {
      all.recipe += (all.recipe.empty() ? "(" : ", ") + part.recipe;
      all.sizes.insert(all.sizes.end(), part.sizes.begin(), part.sizes.end());
      all.augments = std::max(all.augments, part.augments);
    }
    all.recipe += ")";
    return all;
  }

  Dice& dice_;
  const Folder& folder_;
  bool varies_;  // `data` is a sequence
  int files_ = 0;
};

}  // namespace

std::int64_t Stack::size() const { return std::reduce(sizes.begin(), sizes.end()); }

std::size_t Stack::part_with(std::int64_t row) const {
  std::size_t part = 0;
  for (; row >= sizes.at(part); ++part) row -= sizes[part];
  return part;
}

Dataset Stack::plain() const {
  return data.has_size() ? plain_parts(*this, sizes) : numbered_stream(size());
}

Stack random_stack(Dice& dice, const Folder& folder) {
  const Stack stack = StackBuilder(dice, folder).build(static_cast<int>(dice.between(0, 5)));
  return dice.one_in(2) ? regrouped(stack, dice).value_or(stack) : stack;
}

}  // namespace stoker::test
