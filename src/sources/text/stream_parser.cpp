#include "sources/text/stream_parser.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "core/messages.hpp"

namespace stoker {
namespace {

// Threads take turns to cut a block of lines, and each parses the one that it has cut.
class StreamParser final : public Reader {
 public:
  StreamParser(LineCutter cutter, const RowParser& parser, const Access& access)
      : cutter_(std::move(cutter)),
        parser_(parser),
        block_rows_(
            std::clamp<std::size_t>(kRowBytesInABlock / sample_bytes(parser.schema()), 1, 4096)),
        threads_(std::clamp<std::size_t>(kMostBytesAhead / sample_bytes(parser.schema()), 1,
                                         access.threads)),
        forward_stop_(access.stop, [this] { stop_.request_stop(); }) {
    if (access.stop.stop_possible() || threads_ > 1) {
      cutter_.file().file().give_up_on(stop_.get_token());
    }
    while (blocks_.size() < (threads_ > 1 ? 2 * threads_ + 1 : 1)) {
      blocks_.emplace_back(parser.schema(), block_rows_);
    }
  }

  ~StreamParser() override {
    Lock lock(mutex_);
    ended_ = true;
    lock.unlock();
    changed_.notify_all();
    stop_.request_stop();
  }
  StreamParser(const StreamParser&) = delete;
  StreamParser& operator=(const StreamParser&) = delete;

  std::size_t read(RowNumbers rows, RowRefs out) override {
    std::size_t first_in_block = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      while (block_ == nullptr || (row_ == block_->lines.size() && !block_->is_last)) {
        out.keep(std::exchange(first_in_block, i), i);
        next_block();
      }
      if (row_ == block_->lines.size()) {
        if (!block_->dead_end) {
          out.keep(first_in_block, i);  // the block may go with the reader
          return i;
        }
        out.fail(i, Fault::failure(block_->dead_end));
        continue;
      }
      for (std::size_t field = 0; field < out.fields(); ++field) {
        out[field].bytes[i] = block_->rows.columns().at(field, row_);
      }
      if (const auto& fault = block_->lines[row_++].fault) out.fail(i, *fault);
    }
    return rows.size();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;
  static constexpr std::size_t kRowBytesInABlock = std::size_t{256} << 10;
  static constexpr std::size_t kMostBytesAhead = std::size_t{16} << 20;

  struct Block : Lines {
    Block(const Schema& schema, std::size_t capacity) : rows(schema, capacity) {}

    RowBuffer rows;
    bool parsed = false;
  };

  void next_block() {
    Lock lock(mutex_);
    if (block_ != nullptr) {
      block_->parsed = false;
      ++blocks_read_;
      changed_.notify_one();
      // Only now, so that a short file costs no threads. Without them the reading is just slower.
      error_of([&] {
        while (blocks_read_ == 1 && helpers_.size() + 1 < threads_) {
          helpers_.emplace_back([this] { help(); });
        }
      });
    }
    block_ = &blocks_[blocks_read_ % blocks_.size()];
    row_ = 0;
    while (!block_->parsed) {
      // Waiting for a pipe here would hold up the rows that another thread is parsing.
      if (can_cut() && (blocks_cut_ == blocks_read_ || cutter_.file().can_reopen())) {
        cut_and_parse(lock);
      } else {
        progress_.wait(lock);
      }
    }
  }

  void help() {
    Lock lock(mutex_);
    while (!ended_) {
      if (can_cut()) {
        cut_and_parse(lock);
      } else {
        changed_.wait(lock);
      }
    }
  }

  [[nodiscard]] bool can_cut() const {
    return !cutting_ && !ended_ && blocks_cut_ - blocks_read_ < blocks_.size();
  }

  void cut_and_parse(Lock& lock) {
    Block& block = blocks_[blocks_cut_++ % blocks_.size()];
    cutting_ = true;
    lock.unlock();
    cutter_.cut(block_rows_, block);
    lock.lock();
    cutting_ = false;
    ended_ = ended_ || block.is_last;
    lock.unlock();
    changed_.notify_one();
    progress_.notify_one();

    if (const std::exception_ptr error = error_of([&] { parse(block); })) {
      block.lines.clear();
      block.dead_end = error;
      block.is_last = true;
    }
    lock.lock();
    block.parsed = true;
    progress_.notify_one();
  }

  void parse(Block& block) const {
    const ColumnSet& columns = block.rows.columns();
    for (std::size_t row = 0; row < block.lines.size(); ++row) {
      Lines::Line& line = block.lines[row];
      if (line.fault) continue;
      const auto record = std::string_view(block.text).substr(line.offset, line.size);
      if (const auto why = parser_.parse(record, columns, row)) {
        line.fault = std::make_unique<Fault>(
            Fault::bad_row(data_error("{}, line {}{}", parser_.layout().file, line.number, *why)));
      }
    }
  }

  LineCutter cutter_;
  const RowParser& parser_;
  std::size_t block_rows_;
  std::size_t threads_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forward_stop_;
  std::deque<Block> blocks_;  // circular
  Block* block_ = nullptr;    // that is being read
  std::size_t row_ = 0;       // in it

  std::mutex mutex_;                  // for what follows, and `parsed`
  std::condition_variable changed_;   // for helpers
  std::condition_variable progress_;  // for the reading thread
  std::size_t blocks_cut_ = 0;
  std::size_t blocks_read_ = 0;
  bool cutting_ = false;
  bool ended_ = false;
  std::vector<std::jthread> helpers_;  // last, so that they end first
};

}  // namespace

std::unique_ptr<Reader> parse_stream(LineCutter cutter, const RowParser& parser,
                                     const Access& access) {
  return std::make_unique<StreamParser>(std::move(cutter), parser, access);
}

}  // namespace stoker
