#include <lmdb.h>
#include <protozero/pbf_writer.hpp>

#include "core/elements.hpp"
#include "core/messages.hpp"
#include "core/text.hpp"
#include "dataset/pictures.hpp"
#include "io/file.hpp"
#include "io/pending_output.hpp"
#include "sources/lmdb/protobuf.hpp"
#include "sources/writing.hpp"
#include "stoker/lmdb.hpp"

namespace stoker {
namespace {

// Turns chunks of samples into Datums.
class DatumEncoder {
 public:
  DatumEncoder(const Schema& schema, std::string output)
      : schema_(schema), label_(find_field(schema, "label")), output_(std::move(output)) {
    require_data_and_label(schema, "write_lmdb");
    data_ = require_field(schema, "data", "write_lmdb");
    if (is_sequence(schema[data_])) static_cast<void>(elements_of(schema[data_]));  // refuses it
    extents_ = schema[data_].shape;
    if (extents_.size() > 3 || (label_ && elements_of(schema[*label_]) != 1)) {
      throw option_error(
          "write_lmdb: a Datum holds up to three dimensions and one label, but the fields are {}. "
          "Write npz.",
          list_of(schema));
    }
    if (extents_.size() == 2) extents_.insert(extents_.begin(), 1);
    extents_.resize(3, 1);  // Caffe keeps flat features in the channels
  }

  [[nodiscard]] std::vector<std::string> encode(const Chunk& chunk) {
    if (label_) convert_exactly(chunk, schema_, *label_, DType::i32, labels_, output_);
    if (is_variable(schema_[data_])) return encode_files(chunk);
    const bool bytes = schema_[data_].dtype == DType::u8;
    convert_exactly(chunk, schema_, data_, bytes ? DType::u8 : DType::f32, values_, output_);
    const std::size_t row_bytes = values_.size() / chunk.rows;

    std::vector<std::string> datums(chunk.rows);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      const std::string_view values =
          as_text(std::span(values_).subspan(row * row_bytes, row_bytes));
      protozero::pbf_writer datum(datums[row]);
      datum.add_int64(DatumField::kChannels, extents_[0]);
      datum.add_int64(DatumField::kHeight, extents_[1]);
      datum.add_int64(DatumField::kWidth, extents_[2]);
      if (bytes) datum.add_bytes(DatumField::kData, values.data(), values.size());
      if (label_) datum.add_int32(DatumField::kLabel, load<std::int32_t>(&labels_[4 * row]));
      // Packed, which every protobuf parser accepts.
      if (!bytes) datum.add_bytes(DatumField::kFloatData, values.data(), values.size());
    }
    return datums;
  }

 private:
  [[nodiscard]] std::vector<std::string> encode_files(const Chunk& chunk) {
    std::vector<std::string> datums(chunk.rows);
    for (std::size_t row = 0; row < chunk.rows; ++row) {
      const auto ref = load<PictureRef>(chunk.columns.at(data_, row));
      Scratch::Frame memory(scratch_);
      const std::string_view file = as_text(ref.store->rgb_file(ref, memory));
      if (file.empty()) {
        throw option_error(
            "write_lmdb: the pixels of {} are not its file's as RGB, so it cannot be stored "
            "encoded. Set {} to a height and a width.",
            ref.store->origin(ref), Option("resize"));
      }
      protozero::pbf_writer datum(datums[row]);
      // Caffe ignores the extents of an encoded Datum. These tell open_lmdb that sizes differ.
      datum.add_int64(DatumField::kHeight, kVariable);
      datum.add_int64(DatumField::kWidth, kVariable);
      datum.add_bytes(DatumField::kData, file.data(), file.size());
      if (label_) datum.add_int32(DatumField::kLabel, load<std::int32_t>(&labels_[4 * row]));
      datum.add_bool(DatumField::kEncoded, true);
    }
    return datums;
  }

  Scratch scratch_;
  const Schema& schema_;
  std::size_t data_ = 0;
  std::optional<std::size_t> label_;
  std::string output_;
  Shape extents_;
  std::vector<std::byte> values_;
  std::vector<std::byte> labels_;
};

// Eight digits, as Caffe's tools write. Longer numbers gain a letter, so that they sort later.
std::string key_of(std::int64_t row) {
  std::string digits = formatted("{:08}", row);
  if (digits.size() <= 8) return digits;
  return static_cast<char>('a' + digits.size() - 9) + digits;
}

using Environment = std::unique_ptr<MDB_env, decltype(&mdb_env_close)>;
using Transaction = std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)>;

void check_lmdb(int status, std::string_view verb, std::string_view name) {
  if (status > 0) throw_system_error(verb, name, status);
  if (status < 0) {
    throw data_error("cannot {} {}: {}. Write elsewhere.", verb, name, mdb_strerror(status));
  }
}

Environment make_environment(std::string_view name) {
  MDB_env* environment = nullptr;
  check_lmdb(mdb_env_create(&environment), "open", name);
  return {environment, mdb_env_close};
}

class Appender {
 public:
  Appender(const std::filesystem::path& file, std::string name)
      : name_(std::move(name)), environment_(make_environment(name_)) {
    check_lmdb(mdb_env_set_mapsize(environment_.get(), map_bytes_), "create", name_);
    check_lmdb(mdb_env_open(environment_.get(), file.c_str(),
                            MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0666),
               "create", name_);
  }

  void append(std::int64_t first, std::vector<std::string>& values) {
    int status = 0;
    while ((status = try_append(first, values)) == MDB_MAP_FULL) {
      map_bytes_ *= 2;
      check_lmdb(mdb_env_set_mapsize(environment_.get(), map_bytes_), "write", name_);
    }
    // LMDB reports a write that a full disk cut short as an I/O error.
    if (status == EIO) {
      throw data_error(
          "cannot write {}: the disk is full or failing. Make room, or write elsewhere.", name_);
    }
    check_lmdb(status, "write", name_);
  }

  void sync() { check_lmdb(mdb_env_sync(environment_.get(), 1), "write", name_); }

 private:
  int try_append(std::int64_t row, std::vector<std::string>& values) {
    MDB_txn* begun = nullptr;
    if (const int status = mdb_txn_begin(environment_.get(), nullptr, 0, &begun)) return status;
    Transaction transaction(begun, mdb_txn_abort);
    MDB_dbi handle = 0;
    if (const int status = mdb_dbi_open(begun, nullptr, 0, &handle)) return status;
    for (std::string& text : values) {
      std::string name = key_of(row++);
      MDB_val key{name.size(), name.data()};
      MDB_val value{text.size(), text.data()};
      if (const int status = mdb_put(begun, handle, &key, &value, MDB_APPEND)) return status;
    }
    return mdb_txn_commit(transaction.release());
  }

  std::string name_;
  Environment environment_;
  std::size_t map_bytes_ = std::size_t{1} << 20;
};

}  // namespace

void write_lmdb(const Dataset& data, const std::filesystem::path& path,
                const WriteOptions& options) {
  DatumEncoder encoder(data.schema(), quoted_path(path));
  PendingOutput output(path, options.overwrite);
  std::error_code error;
  std::filesystem::create_directory(output.path(), error);
  if (error) throw_system_error("create", output.name(), error.value());
  {
    Appender database(output.path() / "data.mdb", output.name());
    // No damaged picture gets in.
    write_chunks(DatasetAccess::wrap(decoding_all(source_of(data))), options,
                 [&](const Chunk& chunk) {
                   std::vector<std::string> datums = encoder.encode(chunk);
                   database.append(chunk.first, datums);
                 });
    database.sync();
  }
  output.publish();
}

}  // namespace stoker
