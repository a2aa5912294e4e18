#pragma once

#include <filesystem>
#include <optional>
#include <stoker/stoker.hpp>
#include <string>
#include <vector>

namespace stoker::cli {

inline constexpr const char* kColumnFormats = "text or Parquet or Arrow";

/// What the command line says about the input.
struct SourceFlags {
  std::filesystem::path path;
  std::filesystem::path labels_path;
  std::vector<std::string> label;  ///< Indices, names or members; or just "none".
  std::vector<std::string> skip;
  std::optional<std::string> data;  ///< A member, or columns with commas between.
  std::vector<std::string> categorical;
  std::filesystem::path vocabularies_path;
  std::filesystem::path save_vocabularies_path;
  std::optional<DType> dtype;
  Shape shape;
  std::optional<DType> raw;  ///< Of a file with no header.
  std::optional<Windows> windows;
  Resize resize;
  std::string key_prefix;
  std::vector<std::string> skip_keys;
  bool converts_pictures = false;  ///< A transform does, so those of any sizes are not cast.
  bool resizes_later = false;      ///< In a transform.
  bool skip_bad_rows = false;      ///< For Input.
  bool wide_text = false;          ///< Reads text and tables as f64 where no dtype is given.
  OpenOptions options;             ///< Those that need no translation.

  /// The flags given that only some formats take, each with a word from the names of those
  /// formats, or several with " or " between.
  std::vector<std::pair<std::string, std::string>> format_bound;

  [[nodiscard]] bool will_resize() const {
    return resizes_later || resize.height != 0 || resize.width != 0 || resize.short_side != 0;
  }
};

/// Throws OptionError for a flag that the format would ignore.
Dataset open_source(const SourceFlags& flags);

/// For a command with a transform of its own, which takes over the resize.
SourceFlags move_resize(SourceFlags flags, Transform& transform);

/// Such as "indexed text" or "LMDB".
std::string format_of(const Dataset& data);
bool is_text(const Dataset& data);
bool is_table(const Dataset& data);

/// The words between `separators`, empty ones too.
std::vector<std::string> split(const std::string& text, const char* separators);

/// Unless `given` says otherwise, no picture has many channels and a width of three.
Layout layout_to_show(const Field& field, std::optional<Layout> given);

bool has_field(const Dataset& data, std::string_view name);

}  // namespace stoker::cli
