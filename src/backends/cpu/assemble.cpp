#include "backends/cpu/assemble.hpp"

#include <array>
#include <cstring>

#include "backends/cpu/widen.hpp"
#include "core/gather.hpp"
#include "image/resample.hpp"

namespace stoker {
namespace {

void assemble_one_hot(const Recipe& recipe, const HostRows& rows) {
  std::memset(rows.out, 0, rows.stored.size() * recipe.out_bytes);
  visit_dtype(recipe.out, [&]<class T>(T) {
    for (std::size_t i = 0; i < rows.stored.size(); ++i) {
      // A run is assembled whole, also the rows of a batch that will be refused.
      const double label = load_as_double(rows.stored[i], recipe.in);
      if (label < 0 || label >= recipe.out_elements) continue;
      store(rows.out + i * recipe.out_bytes + static_cast<std::size_t>(label) * sizeof(T),
            narrow<T>(1.0F));
    }
  });
}

void assemble_widened(const Recipe& recipe, const HostRows& rows) {
  const Widener widener = find_widener(recipe.in, recipe.out);
  const RowPrefetcher prefetcher(rows.stored, recipe.in_bytes, rows.next_field);
  for (std::size_t i = 0; i < rows.stored.size(); ++i) {
    widener(rows.stored[i], prefetcher.coming(i), rows.out + i * recipe.out_bytes,
            recipe.in_elements);
  }
}

void assemble_resized(const Recipe& recipe, const HostRows& rows) {
  const auto& [resizing, axes] = *recipe.resize;
  const Picture& picture = recipe.picture;
  const Sides stored{axes.height, axes.width};
  const Sides sides{picture.in.height, picture.in.width};
  const auto size = static_cast<std::ptrdiff_t>(size_of(recipe.in));
  Recipe rest = recipe;
  rest.resize = nullptr;
  rest.in_bytes = static_cast<std::uint32_t>(recipe.in_elements * size);
  Scratch::Frame memory(*rows.scratch);
  auto* const planes = memory.take<std::byte>(rest.in_bytes);
  for (std::size_t i = 0; i < rows.stored.size(); ++i) {
    const std::int64_t position = rows.first_position + static_cast<std::int64_t>(i);
    const Box part =
        resizing.part_of(stored, picture.word_for_part(rows.augmentation_key, position));
    resample({const_cast<std::byte*>(rows.stored[i]), Box::all_of(stored), picture.channels,
              size_of(recipe.in), size * axes.channel_stride, size * axes.row_stride,
              size * axes.column_stride},
             {part, sides, Box::all_of(sides), resizing.filter}, planes, *rows.scratch);
    const std::byte* const resized = planes;
    assemble_on_host(
        rest, {{&resized, 1}, rows.augmentation_key, position, rows.out + i * recipe.out_bytes});
  }
}

void assemble_rows(const AssembleJob& job, const Run& run, std::int32_t step, std::int64_t first) {
  const auto count = std::min<std::int64_t>(kMaxRowsPerRead, run.rows_in(step) - first);
  const std::int64_t position = run.position_of(step, first);
  std::array<std::int64_t, kMaxRowsPerRead> rows{};
  if (job.residency.rows > 0) run.sampler.rows_from(position, std::span(rows).first(count));
  std::array<Place, kMaxRowsPerRead> places;
  const Residency residency = job.residency;
  const std::int64_t item = run.item_of(step, first);
  for (std::int64_t i = 0; i < count; ++i) {
    places[i] = residency.place_of(item + i, rows[i], run.sampler, position + i);
  }
  for (const FieldJob& field : job.fields) {
    if (field.recipe.kind == Recipe::Kind::lengths) continue;
    std::array<const std::byte*, kMaxRowsPerRead> stored;
    for (std::int64_t i = 0; i < count; ++i) stored[i] = field.stored_bytes(places[i]);
    if (field.recipe.kind == Recipe::Kind::sequence) {
      pad_on_host(field, *(&field + 1), run, step, first, std::span(stored).first(count));
      continue;
    }
    assemble_on_host(field.recipe, {std::span(stored).first(count), run.augmentation_key, position,
                                    field.output_of(step, first), nullptr, job.scratch});
  }
}

}  // namespace

void assemble_on_host(const Recipe& recipe, const HostRows& rows) {
  if (recipe.resize != nullptr) {
    assemble_resized(recipe, rows);
  } else if (recipe.kind == Recipe::Kind::copy) {
    gather_rows(rows.stored, recipe.in_bytes, rows.out, rows.next_field);
  } else if (recipe.kind == Recipe::Kind::one_hot) {
    assemble_one_hot(recipe, rows);
  } else if (only_widens(recipe)) {
    assemble_widened(recipe, rows);
  } else if (!assemble_with_simd(recipe, rows)) {
    assemble_with_scalars(recipe, rows);
  }
}

void widen_both_on_host(const Recipe& recipe, const HostRows& rows, const Recipe& next,
                        std::byte* next_out) {
  const Widener first = find_widener(recipe.in, recipe.out);
  const Widener second = find_widener(next.in, next.out);
  const RowPrefetcher prefetcher(rows.stored, recipe.in_bytes, nullptr);
  for (std::size_t i = 0; i < rows.stored.size(); ++i) {
    const std::byte* const coming = rows.next_field[std::min(i + 2, rows.stored.size() - 1)];
    first(rows.stored[i], prefetcher.coming(i), rows.out + i * recipe.out_bytes,
          recipe.in_elements);
    second(rows.next_field[i], coming, next_out + i * next.out_bytes, next.in_elements);
  }
}

void assemble_on_host(const AssembleJob& job) {
  const Run& run = job.counter != nullptr ? job.counter->run : job.run;
  for (std::int32_t step = 0; step < run.step_count; ++step) {
    for (std::int64_t first = 0; first < run.rows_in(step); first += kMaxRowsPerRead) {
      assemble_rows(job, run, step, first);
    }
  }
  if (job.counter != nullptr) job.counter->advance();
}

}  // namespace stoker
