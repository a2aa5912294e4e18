#include "sources/formats.hpp"

#include <algorithm>
#include <array>

#include "core/messages.hpp"
#include "image/decode.hpp"
#include "sources/sequences/tokens.hpp"

namespace stoker {
namespace {

using namespace std::string_view_literals;

struct Magic {
  std::size_t offset;
  std::string_view bytes;
  Signature signature;
};

constexpr std::string_view kUnpack = "Unpack it first.";
constexpr std::string_view kExport = "Save its data as npy, npz or CSV.";
constexpr Signature kTar{Format::tar, "a tar archive", "Use open_tar, or unpack it."};
constexpr Signature kLmdb{Format::lmdb, "an LMDB database", "Use open_lmdb."};
constexpr Signature kLlmc{Format::tokens, "a token file of llm.c", "Use open_tokens."};
constexpr Signature kParquet{Format::parquet, "a Parquet file", "Use open_parquet."};
constexpr Signature kZip{Format::zip, "a zip archive", "If it is an npz file, use open_npz."};

constexpr auto kMagics = std::to_array<Magic>({
    {0, "\x93NUMPY", {Format::npy, "an npy file", "Use open_npy."}},
    {0, "PK\3\4", kZip},
    {0, "PK\5\6", kZip},
    {16, "\xde\xc0\xef\xbe", kLmdb},
    {12, "\xde\xc0\xef\xbe", kLmdb},  // from a 32-bit machine
    {24, "\xde\xc0\xef\xbe", kLmdb},  // from LMDB 1.0
    {16, "\xbe\xef\xc0\xde", kLmdb},  // from a big-endian machine
    {0, "\x88\xd8\x34\x01", kLlmc},   // 20240520
    {0, "\xa1\xd9\x34\x01", kLlmc},   // 20240801
    {0, kMegatronMagic, {Format::tokens, "Megatron's index", "Use open_tokens."}},
    {0,
     "TNTIDX\0\0"sv,
     {Format::foreign, "an index of Megatron's old kind",
      "Run its preprocessing again, with mmap."}},
    {0, "GIF89a", {Format::foreign, "a GIF file", "Convert it to PNG."}},
    {0, "\x89HDF\r\n", {Format::foreign, "an HDF5 file", "Use open_hdf5."}},
    {0, "PAR1\x15", kParquet},
    {0, "ARROW1\0"sv, {Format::arrow, "an Arrow file", "Use open_arrow."}},
    {0, "SQLite format 3\0"sv, {Format::foreign, "an SQLite database", kExport}},
    {0, "MATLAB 5.0 MAT-file", {Format::foreign, "a MATLAB file", kExport}},
    {0, "\xd0\xcf\x11\xe0", {Format::foreign, "an Excel workbook", kExport}},
    {0, "%PDF-", {Format::foreign, "a PDF document", kExport}},
    {0, "\177ELF", {Format::foreign, "a program", "Check the path."}},
    {0, "\x1f\x8b\x08", {Format::foreign, "gzipped data", kUnpack}},
    {4, "1AY&SY", {Format::foreign, "a bzip2 archive", kUnpack}},
    {0, "\3757zXZ", {Format::foreign, "an xz archive", kUnpack}},
    {0, "\x28\xb5\x2f\xfd", {Format::foreign, "a Zstandard archive", kUnpack}},
    {0, "7z\xbc\xaf", {Format::foreign, "a 7-Zip archive", kUnpack}},
    {257, "ustar\0"sv, kTar},
    {257, "ustar  \0"sv, kTar},
    {0,
     "version https://git-lfs",
     {Format::foreign, "a Git LFS pointer", "Fetch the data with `git lfs pull`."}},
});

bool is_idx(std::string_view head) {
  return head.size() >= 4 && head.starts_with("\0\0"sv) &&
         std::ranges::count(kIdxTypes, head[2], &IdxType::code) > 0 && head[3] >= 0 &&
         head[3] <= 33;
}

bool is_pickle(std::string_view head) {
  return head.size() >= 3 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

bool is_text(std::string_view head) {
  const auto is_stray = [](unsigned char byte) {
    return byte < ' ' &&
           "\t\n\r\f\v\x1a\x1b\x1e\x1f"sv.find(static_cast<char>(byte)) == std::string_view::npos;
  };
  return encoding_of(head) != "utf-8" || std::ranges::none_of(head, is_stray);
}

// A marker, the size of the first message in whole words, and a small offset within that.
bool is_arrow_stream(std::string_view head) {
  return head.size() >= 12 && head.starts_with("\xff\xff\xff\xff") && head[4] % 8 == 0 &&
         head[7] >= 0 && head[8] != 0 && head.substr(9, 3) == "\0\0\0"sv;
}

Signature signature_of_text(std::string_view head) {
  head.remove_prefix(std::min(head.size(), head.find_first_not_of(" \t\r\n\xef\xbb\xbf")));
  for (const std::string_view start : {"<!DOCTYPE", "<!doctype", "<html", "<HTML", "<?xml"}) {
    if (head.starts_with(start)) {
      return {Format::foreign, "a web page or XML", "If it was downloaded, the download failed."};
    }
  }
  for (const std::string_view start : {"{\"", "{\n", "{\r", "[{", "[[", "[\n", "[\r"}) {
    if (head.starts_with(start)) return {Format::foreign, "JSON", kExport};
  }
  return {Format::text, "text", "Use open_csv."};
}

}  // namespace

std::string encoding_of(std::string_view head) {
  if (head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv)) return "utf-32";
  if (head.starts_with("\xff\xfe")) return "utf-16le";
  if (head.starts_with("\xfe\xff")) return "utf-16be";
  const auto is_mostly_ascii = [&](std::size_t low) {
    std::size_t ascii = 0;
    for (std::size_t at = 0; at + 1 < head.size(); at += 2) {
      const char byte = head[at + low];
      if (head[at + 1 - low] == 0 &&
          (byte >= ' ' || byte == '\t' || byte == '\n' || byte == '\r')) {
        ++ascii;
      }
    }
    return ascii >= 2 && ascii * 20 >= head.size() * 9;
  };
  if (is_mostly_ascii(0)) return "utf-16le";
  return is_mostly_ascii(1) ? "utf-16be" : "utf-8";
}

Signature signature_of(std::string_view head) {
  for (const Magic& magic : kMagics) {
    if (head.size() > magic.offset && head.substr(magic.offset).starts_with(magic.bytes)) {
      return magic.signature;
    }
  }
  if (is_idx(head)) return {Format::idx, "an IDX file", "Use open_idx."};
  if (is_pickle(head)) return {Format::pickle, "a Python pickle", kExport};
  // A table may well start as a PNM file does.
  if (const std::string_view kind = picture_kind(head);
      !kind.empty() && (head[0] != 'P' || !is_text(head))) {
    return {Format::picture, kind, "Use open_pictures."};
  }
  if (is_text(head)) return signature_of_text(head);
  // A header may start with any of these words.
  if (head.starts_with("PAR1")) return kParquet;
  if (head.starts_with("PARE")) {
    return {Format::foreign, "an encrypted Parquet file", "Write it again without encryption."};
  }
  if (head.starts_with("FEA1")) {
    return {Format::foreign, "a file of Feather 1", "Write it again as Feather 2 or Parquet."};
  }
  if (is_arrow_stream(head)) return {Format::arrow, "an Arrow stream", "Use open_arrow."};
  return {Format::unknown, "binary data of no known kind", kExport};
}

void refuse_format(InputFile& file, std::string_view expected) {
  const Signature found = signature_of(file.head());
  // Bare tokens may start with anything, and so pass for what has a short signature.
  const bool may_be_bare = found.format == Format::unknown || found.format == Format::pickle;
  throw data_error("{} is not {}: it starts with {} and seems to be {}. {}{}", file.name(),
                   expected, in_quotes(file.head(), 16), found.what, found.remedy,
                   may_be_bare
                       ? formatted(" If it is a bare array, as nanoGPT's tokens are, open it "
                                   "with {} and its dtype.",
                                   Option("open_raw"))
                       : "");
}

}  // namespace stoker
