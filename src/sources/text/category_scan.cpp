#include "sources/text/category_scan.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "sources/columns/column_doubts.hpp"
#include "sources/text/numbers.hpp"

namespace stoker {
namespace {

// Whether the cell's text is its name as it stands.
bool is_plain_name(const Cell& cell) {
  return std::ranges::none_of(cell.text,
                              [](unsigned char letter) { return letter >= 0x80 || letter == '"'; });
}

bool is_missing_category(std::string_view text) {
  return is_missing(text) || (text.size() == 3 && lower_case(text) == "nan");
}

// As of countries and continents, where NA is Namibia or North America.
bool is_code(const std::string& name) {
  return name.size() == 2 &&
         std::ranges::all_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

}  // namespace

std::int32_t category_of(const Cell& cell, const Vocabulary& vocabulary) {
  return is_plain_name(cell) ? vocabulary.number_of(cell.text)
                             : vocabulary.number_of(name_in(cell));
}

CategoryScan::CategoryScan(const TextLayout& layout, const CsvOptions& options)
    : layout_(layout), open_columns_(layout.category_columns.size()) {
  if (!options.vocabularies.empty()) {
    given_ = given_vocabularies(options.vocabularies, open_columns_, layout.file);
  }
  for (std::size_t i = 0; i < open_columns_; ++i) {
    columns_.push_back({NameCollector(place_of(i), Option("vocabularies"))});
  }
}

std::string CategoryScan::place_of(std::size_t category) const {
  return formatted("{}, {}", layout_.file,
                   column_name(layout_, layout_.category_columns[category]));
}

bool CategoryScan::cut(const Record& record) {
  CellCutter cutter(record.text, layout_.syntax);
  for (const TextLayout::Stretch& stretch : layout_.stretches) {
    for (std::size_t i = 0; i < stretch.count; ++i) {
      if (cutter.done()) return false;
      const Cell cell = cutter.next();
      if (cell.malformed) return false;
      if (stretch.use == ColumnUse::category) columns_[stretch.first_element + i].cell = cell;
    }
  }
  while (!cutter.done()) {
    if (!cutter.next().text.empty()) return false;
  }
  return true;
}

void CategoryScan::count_cells(const Record& record) {
  if (!cut(record)) return;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    Findings& found = columns_[i];
    const Cell& cell = found.cell;
    found.has_na |= cell.text == "NA";
    if (found.knows_one || (is_plain_name(cell) && found.names.has(cell.text)) ||
        is_missing_category(cell.text)) {
      continue;
    }
    if (given_.empty()) {
      found.names.add(name_in(cell));
    } else if (category_of(cell, given_[i]) > 0) {
      found.knows_one = true;
      --open_columns_;
    } else if (found.stranger.empty()) {
      found.stranger = name_in(cell);
    }
  }
}

std::string CategoryScan::doubts() const {
  std::string lines;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (const NameCollector& names = columns_[i].names; names.size() <= kMostSpellings) {
      const std::vector<std::string> sorted = names.sorted(false);
      lines += doubt_spellings(place_of(i), sorted, Option("vocabularies"));
      if (columns_[i].has_na && std::ranges::any_of(sorted, is_code)) {
        lines += doubt_line(
            "{}: \"NA\" was read as missing, but may be a code like the others. Give {}, with it "
            "if it is one.",
            place_of(i), Option("vocabularies"));
      }
    }
    if (columns_[i].knows_one || columns_[i].stranger.empty()) continue;
    lines += doubt_foreign_vocabulary(place_of(i), columns_[i].stranger);
  }
  return lines;
}

std::vector<Vocabulary> CategoryScan::vocabularies() && {
  std::vector<Vocabulary> all = std::move(given_);
  while (all.size() < columns_.size()) {
    all.emplace_back(columns_[all.size()].names.sorted(true), Option("vocabularies"));
  }
  return all;
}

}  // namespace stoker
