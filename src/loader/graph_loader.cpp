#include "stoker/graph_loader.hpp"

#include <algorithm>
#include <memory>

#include "core/messages.hpp"
#include "loader/loader_context.hpp"
#include "loader/memory_plan.hpp"
#include "loader/position.hpp"
#include "loader/replaced_rows.hpp"
#include "loader/row_sharing.hpp"
#include "loader/saved_state.hpp"
#include "loader/tensor_owner.hpp"

namespace stoker {
namespace {

void require_full_batches(const Steps& steps, std::int64_t start) {
  const std::int64_t left = (steps.epoch_size - start) % steps.stride;
  if (steps.last_batch != LastBatch::keep || left == 0) return;
  throw option_error(
      "GraphLoader: steps of {} from sample {} of {} leave a last one of {}, but a graph's batches "
      "have one size. Set {} to drop or pad.",
      steps.stride, start, steps.epoch_size, left, Option("last_batch"));
}

// No replay could report that it had found no stand-in, so that must be all but impossible.
void require_mostly_good(const RowSource& source, const Faults& faults,
                         const std::vector<double>& weights) {
  const double largest = weights.empty() ? 1 : std::ranges::max(weights);
  auto next = faults.begin();
  for (std::int64_t row = 0; const auto& [size, share] : parts_to_draw_from(source)) {
    const auto first = next;
    double lead = 0;  // of the good rows
    for (const std::int64_t end = row + size; row < end; ++row) {
      const bool bad = next != faults.end() && next->first == row;
      lead += (weights.empty() ? 1 : weights[row] / largest) * (bad ? -1 : 1);
      if (bad) ++next;
    }
    if (lead < 0 && share > 0) throw no_stand_in(RowError(*first->second.cause, first->first));
  }
}

std::vector<RowError> replaceable_rows(const RowSource& source, const Faults& faults,
                                       const LoaderOptions& options) {
  if (faults.empty()) return {};
  if (options.on_bad_row == OnBadRow::fail) faults.begin()->second.raise(faults.begin()->first);
  raise_failures(faults);
  std::vector<RowError> errors;
  for (const auto& [row, fault] : faults) errors.emplace_back(*fault.cause, row);
  if (std::ssize(errors) > options.max_bad_rows) {
    throw too_many_bad_rows(errors[0], options.max_bad_rows);
  }
  require_mostly_good(source, faults, options.weights);
  return errors;
}

LoaderOptions as_resident(const Dataset& data, LoaderOptions options) {
  if (!options.device.is_cuda()) {
    throw option_error(
        "GraphLoader: {} is the CPU, which has no graphs. Set it to a GPU, or use a Loader.",
        Option("device"));
  }
  if (options.placement == Placement::streamed) {
    throw option_error(
        "GraphLoader: every row must be resident, but {} is streamed. Leave it unset, or use a "
        "Loader.",
        Option("placement"));
  }
  if (source_of(data)->augments() > 0) {
    throw option_error(
        "GraphLoader: {} has an augment, which runs on the CPU at every position. Use {} instead, "
        "or a Loader.",
        title_of(data), Option("transforms"));
  }
  for (const Output& output : outputs_of(data.schema(), options.transforms)) {
    const Padding& padding = output.transform.padding;
    if (!is_sequence(data.schema()[output.field]) || padding.length > 0) continue;
    throw option_error(
        "GraphLoader: a graph's batches have one shape, but {} varies in length. Give it a {} with "
        "a {}, pack it, or use a Loader.",
        in_quotes(output.name), Option("padding"), Option("length"));
  }
  if (options.group_by_length != 0) {
    throw option_error(
        "GraphLoader: a graph's batches have one shape, so {} would save nothing. Leave it unset.",
        Option("group_by_length"));
  }
  options.placement = Placement::resident;
  return options;
}

std::unique_ptr<LoaderContext> make_context(const std::shared_ptr<Backend>& backend,
                                            Requirements& needs, const RowSharing& sharing) {
  needs.for_graph = true;
  needs.shared_rows = sharing.on_offer();
  MemoryPlan memory_plan = plan_memory(needs);
  require_full_batches(memory_plan.steps, 0);
  return std::make_unique<LoaderContext>(backend, needs, std::move(memory_plan));
}

}  // namespace

class [[gnu::visibility("hidden")]] GraphLoader::Impl final : public TensorOwner {
 public:
  Impl(std::unique_ptr<LoaderContext> made, const Dataset& data, const Requirements& needs,
       const RowSharing& sharing)
      : TensorOwner(*made),
        state_format(data, needs.options),
        context_(std::move(made)),
        backend_(*context_->backend),
        layout_(context_->memory_plan.slot),
        memory_(backend_.allocate(MemoryKind::device, layout_.device_bytes())),
        pinned_(backend_.allocate(MemoryKind::pinned, sizeof(StepCounter))),
        stream_(backend_.make_stream()),
        queued_elsewhere_(backend_.make_event()),
        spare_(backend_.make_event()),
        fields_(context_->assembler.jobs(layout_, memory_.get(), context_->resident.rows().columns,
                                         {})),
        job_{.run = first_run(steps(), needs.options, context_->draws_on_device()),
             .residency = {},
             .fields = fields_,
             .counter = reinterpret_cast<StepCounter*>(memory_.get() + layout_.output_bytes)} {
    ResidentStore& resident = context_->resident;
    resident.fill(needs);
    bad_rows = replaceable_rows(needs.source(), resident.faults(), needs.options);
    offer_ = sharing.offer(resident);
    job_.residency = resident.residency(nullptr);
    job_.run.step_count = 1;
    point_at(fields_, 0, steps().batch_size);
    write_counter({});
  }

  ~Impl() {
    error_of([&] { wait_for_batches("~GraphLoader"); });  // nobody is left to tell
    drain(backend_, stream_.get(), spare_.get());
  }

  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;

  [[nodiscard]] const Steps& steps() const { return context_->memory_plan.steps; }

  void enqueue(StreamView given) {
    context_->process.require_parent("enqueue");
    const bool elsewhere = backend_.accept(given) != context_->stream;
    // As given, since the per-thread stream can be captured and the legacy stream cannot.
    const StreamView stream = given.get() != nullptr ? given : backend_.accept(given);
    backend_.assemble(job_, stream);
    if (elsewhere) backend_.record_on_replay(queued_elsewhere_.get(), stream);
  }

  void prepare_copy() const override {
    if (backend_.is_capturing(context_->copy_stream)) return;
    backend_.wait(context_->copy_stream, queued_elsewhere_.get());
  }

  [[nodiscard]] Position position(const char* operation) const {
    wait_for_batches(operation);
    copy_counter(pinned_.get(), job_.counter);
    const Run run = load<StepCounter>(pinned_.get()).run;
    return {run.epoch, run.start};
  }

  void seek(Position target, const char* operation) {
    target = checked_position(steps(), target);
    require_full_batches(steps(), target.sample);
    wait_for_batches(operation);
    write_counter(target);
  }

  const StateFormat state_format;
  std::vector<RowError> bad_rows;

 private:
  // Makes `stream_` wait.
  void wait_for_batches(const char* operation) const {
    context_->process.require_parent(operation);
    if (backend_.is_capturing(context_->stream)) {
      throw option_error(
          "{}: the loader's stream is capturing a graph. Call it before the capture begins, or "
          "after it ends.",
          operation);
    }
    backend_.record(spare_.get(), context_->stream);
    backend_.wait(stream_.get(), spare_.get());
    backend_.wait(stream_.get(), queued_elsewhere_.get());
  }

  void write_counter(Position target) {
    StepCounter counter{job_.run};
    counter.run.start = target.sample;
    counter.run.set_epoch(target.epoch);
    store(pinned_.get(), counter);
    copy_counter(job_.counter, pinned_.get());
  }

  void copy_counter(void* to, const void* from) const {
    backend_.copy(to, from, sizeof(StepCounter), stream_.get());
    try {
      backend_.finish(stream_.get(), spare_.get());
    } catch (const DeviceError&) {
      drain(backend_, stream_.get(), spare_.get());  // the pinned memory is reused or freed next
      throw;
    }
  }

  std::unique_ptr<LoaderContext> context_;
  Backend& backend_;
  const SlotLayout& layout_;
  Memory memory_;  // the batch, then the counter
  Memory pinned_;
  Stream stream_;
  Owned<Event> queued_elsewhere_;  // the latest batch on any stream but the caller's
  Owned<Event> spare_;
  std::vector<FieldJob> fields_;
  AssembleJob job_;
  Offer offer_;
};

GraphLoader::GraphLoader(const Dataset& data, const LoaderOptions& options) {
  const RowSharing sharing(data, options);
  const LoaderOptions resident = as_resident(data, options);
  const std::shared_ptr<Backend> backend = make_cuda_backend(options.device);
  Requirements needs = requirements_of(data, resident, *backend);
  impl_ = std::make_unique<Impl>(make_context(backend, needs, sharing), data, needs, sharing);
}

GraphLoader::~GraphLoader() {
  if (impl_ && impl_->context().process.in_child()) abandon(std::move(impl_));
}

GraphLoader::GraphLoader(GraphLoader&&) noexcept = default;

GraphLoader& GraphLoader::operator=(GraphLoader&& other) noexcept {
  GraphLoader taken(std::move(other));
  impl_.swap(taken.impl_);
  return *this;
}

void GraphLoader::enqueue(StreamView stream) { impl_->enqueue(stream); }

const Tensor& GraphLoader::operator[](std::string_view field) const& {
  return impl_->tensor(field, "GraphLoader");
}

std::int64_t GraphLoader::steps_per_epoch() const { return impl_->steps().count_from(0); }

std::vector<RowError> GraphLoader::bad_rows() const { return impl_->bad_rows; }

Plan GraphLoader::plan() const {
  const LoaderContext& context = impl_->context();
  return context.plan(context.memory_plan.slot.device_bytes(), sizeof(StepCounter));
}

Position GraphLoader::position() const { return impl_->position("position"); }
void GraphLoader::seek(Position position) { impl_->seek(position, "seek"); }

std::string GraphLoader::save_state() const {
  return impl_->state_format.write(impl_->position("save_state"));
}

void GraphLoader::load_state(std::string_view state) {
  impl_->seek(impl_->state_format.read(state), "load_state");
}

}  // namespace stoker
