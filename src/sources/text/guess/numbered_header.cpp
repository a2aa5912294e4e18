#include "sources/text/guess/guesses.hpp"

#include <algorithm>
#include <functional>
#include <span>

namespace stoker {
namespace {

using Numbers = std::vector<double>;
using Rows = std::span<const Row>;

constexpr std::size_t kRowsConsulted = 8;
constexpr std::size_t kTooLongForChance = 16;

double number_at(const Row& row, std::size_t column, char decimal) {
  return parse_double(row.cells[column].text, decimal).value_or(0);
}

Numbers numbers_in(const Row& row, char decimal) {
  Numbers numbers;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    if (is_number(row.kinds[i])) numbers.push_back(number_at(row, i, decimal));
  }
  return numbers;
}

std::size_t equal_steps(std::span<const double> numbers, double step) {
  std::size_t count = 0;
  for (std::size_t i = 1; i < numbers.size(); ++i) {
    if (numbers[i] - numbers[i - 1] == step) ++count;
  }
  return count;
}

bool counts_up(std::span<const double> numbers) {
  return equal_steps(numbers, 1) + 1 == numbers.size();
}

// As pandas heads a frame that was joined with a column of labels, on either side.
bool counts_from_zero_beside_a_label(std::span<const double> numbers) {
  return numbers.size() >= 4 &&
         ((numbers[0] == 0 && counts_up(numbers.first(numbers.size() - 1))) ||
          (numbers[1] == 0 && counts_up(numbers.subspan(1))));
}

bool has_only_words_and_digits(const Row& row) {
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const bool digits = row.cells[i].text.find_first_not_of("0123456789") == std::string_view::npos;
    if (!digits && row.kinds[i] != CellKind::text) return false;
  }
  return true;
}

bool all_step_evenly(Rows rows, char decimal) {
  return std::ranges::all_of(rows, [&](const Row& row) {
    const Numbers values = numbers_in(row, decimal);
    return values.size() >= 2 && 2 * equal_steps(values, values[1] - values[0]) >= values.size();
  });
}

// The numbers of `row` in those columns in which nearly all rows below have fractions.
Numbers numbers_over_fractions(const Row& row, Rows below, char decimal) {
  Numbers numbers;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const std::size_t fractions = std::ranges::count_if(below, [&](const Row& other) {
      return i < other.kinds.size() && other.kinds[i] == CellKind::real;
    });
    if (is_number(row.kinds[i]) && 4 * fractions >= 3 * below.size()) {
      numbers.push_back(number_at(row, i, decimal));
    }
  }
  return numbers;
}

Likeness judge_counting_row(const Row& row, std::size_t count, Rows below, char decimal) {
  if (count < 2 || (count > 2 && all_step_evenly(below, decimal))) return Likeness::sample;
  const bool reals_below =
      std::ranges::all_of(below, [](const Row& other) { return other.count(CellKind::real) > 0; });
  if (count >= (reals_below ? 3 : kTooLongForChance)) return Likeness::header;
  const bool too_short = reals_below ? row.cells.size() > 2 : count < 4;
  return too_short ? Likeness::sample : Likeness::either;
}

}  // namespace

Likeness judge_numbered_row(const Table& table, std::size_t index, bool has_known_name,
                            bool has_word_over_numbers) {
  const Row& row = table.rows[index];
  const char decimal = table.syntax.decimal;
  const Rows rest = Rows(table.rows).subspan(index + 1);
  const Rows below = rest.first(std::min(kRowsConsulted, rest.size()));
  const Numbers numbers = numbers_in(row, decimal);
  if (!has_only_words_and_digits(row)) return Likeness::sample;
  if (has_known_name && counts_up(numbers)) return Likeness::header;
  if (below.empty()) return Likeness::sample;

  const bool years = numbers.size() >= 2 && numbers[0] >= 1800 && numbers[0] <= 2200;
  const bool counting = (years || numbers[0] == 0) && counts_up(numbers);
  const bool from_zero = below.size() >= 2 && below[0].cells[0].text == "0";
  if (row.cells[0].text.empty() && (counting || from_zero) && has_row_names(table, index + 1)) {
    return Likeness::header;
  }
  if (counting && has_word_over_numbers && numbers.size() >= 2) return Likeness::header;
  if (counting && !years) return judge_counting_row(row, numbers.size(), below, decimal);
  if (counting && row.count(CellKind::text) > 0 &&
      (numbers.size() == 2 || !all_step_evenly(below, decimal))) {
    return Likeness::header;
  }
  const Numbers whole = numbers_over_fractions(row, below, decimal);
  const bool telling = whole.size() >= 3 || numbers.size() > kTooLongForChance;
  if (telling && counts_from_zero_beside_a_label(numbers) && !all_step_evenly(below, decimal)) {
    return Likeness::header;
  }
  const bool rising = std::ranges::adjacent_find(whole, std::greater_equal()) == whole.end();
  return below.size() == kRowsConsulted && whole.size() >= 3 && rising ? Likeness::either
                                                                       : Likeness::sample;
}

}  // namespace stoker
