#include "options.hpp"

#include "own_code.hpp"

namespace stoker::python {
namespace {

// What text and tables have in common.
template <class Options>
void read_columns(const Keywords& given, Options& out) {
  given("label", out.label.columns)("data", out.data)("categorical", out.categorical);
  given("skip", out.skip)("dtype", out.dtype)("shape", out.shape)("missing", out.missing);
  given("classes", out.classes)("vocabularies", out.vocabularies);
  given("label_dtype", out.label_dtype)("target_dtype", out.target_dtype);
  given("progress", out.progress);
}

CsvOptions csv_options(const Keywords& given) {
  CsvOptions out;
  read_columns(given, out);
  given("delimiter", out.delimiter)("decimal", out.decimal)("header", out.header);
  given("skip_lines", out.skip_lines)("index_column", out.index_column);
  given("encoding", out.encoding)("comments", out.comments)("quotes", out.quotes);
  return out;
}

LmdbOptions lmdb_options(const Keywords& given) {
  LmdbOptions out;
  given("database", out.database)("shape", out.shape)("dtype", out.dtype)("bgr", out.bgr);
  given("pixels", out.pixels)("fields", out.schema)("progress", out.progress);
  if (const nb::object filter = given.get("key_filter"); !filter.is_none()) {
    out.key_filter = key_filter_calling(filter);
  }
  if (const nb::object decoder = given.get("decoder"); !decoder.is_none()) {
    out.decoder = decoder_calling(decoder);
  }
  return out;
}

}  // namespace

void read(const Given& given, Field& out) {
  const Keywords members(given, "Field");
  members("name", out.name)("shape", out.shape);
  out.dtype = DType::u8;
  if (!members.get("dtype").equal(nb::str("bool"))) members("dtype", out.dtype);
}

void read(const Given& given, Resize& out) {
  const Keywords members(given, "Resize");
  members("height", out.height)("width", out.width)("short_side", out.short_side);
  members("random", out.random)("area", out.area)("ratio", out.ratio)("filter", out.filter);
}

void read(const Given& given, Crop& out) {
  const Keywords members(given, "Crop");
  members("height", out.height)("width", out.width)("pad", out.pad)("random", out.random);
}

void read(const Given& given, Padding& out) {
  const Keywords members(given, "Padding");
  members("length", out.length)("multiple", out.multiple)("value", out.value);
  members("truncate", out.truncate)("none", out.none)("max_length", out.max_length);
}

void read(const Given& given, Transform& out) {
  const Keywords members(given, "Transform");
  members("field", out.field)("dtype", out.dtype)("mean", out.mean)("scale", out.scale);
  members("resize", out.resize)("crop", out.crop)("flip", out.flip)("one_hot", out.one_hot);
  members("layout", out.layout)("stored_layout", out.stored_layout);
  members("output", out.output)("padding", out.padding);
}

void read(const Given& given, Shard& out) {
  const Keywords members(given, "Shard");
  members("rank", out.rank)("world_size", out.world_size)("local_rank", out.local_rank);
}

OpenOptions open_options(const Keywords& given) {
  OpenOptions out{.csv = csv_options(given), .lmdb = lmdb_options(given)};
  PictureOptions& pictures = out.pictures;
  given("pixels", pictures.pixels)("classes", pictures.classes)("root", pictures.root);
  given("exif_orientation", pictures.exif_orientation)("bgr", pictures.bgr);
  given("progress", pictures.progress);

  given("data_name", out.npz.data)("label_name", out.npz.label);
  out.hdf5 = {out.npz.data, out.npz.label};
  out.tar = {out.npz.data, out.npz.label, pictures};

  read_columns(given, out.table);
  out.table.pictures = pictures;
  given("stream", out.table.stream)("stream", out.stream)("class_count", out.cifar.classes);
  return out;
}

LoaderOptions loader_options(const Keywords& given) {
  LoaderOptions out;
  int gpu = -1;
  std::uintptr_t stream = 0;
  given("batch_size", out.batch_size)("order", out.order);
  read({given.get("seed"), "seed"}, out.seed);  // elsewhere None asks for a random one
  given("last_batch", out.last_batch)("transforms", out.transforms)("gpu", gpu)("stream", stream);
  given("placement", out.placement)("depth", out.depth)("threads", out.threads);
  given("memory", out.memory.bytes)("memory_fraction", out.memory.fraction)("shard", out.shard);
  given("shuffle_window", out.shuffle_window)("block_size", out.block_size);
  given("on_bad_row", out.on_bad_row)("max_bad_rows", out.max_bad_rows);
  given("weights", out.weights)("epoch_size", out.epoch_size);
  given("group_by_length", out.group_by_length)("progress", out.progress);
  if (gpu >= 0) out.device = Device::cuda(gpu);
  out.stream = stream_at(stream);
  return out;
}

}  // namespace stoker::python
