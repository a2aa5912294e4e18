#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "stoker/dataset.hpp"
#include "stoker/export.hpp"
#include "stoker/progress.hpp"

/// @file
/// JPEG, PNG, WebP, BMP and PNM files, which are read where they lie and decoded when needed. The
/// field `data` is `{channels, kVariable, kVariable}`. A damaged picture is a bad row.

namespace stoker {

/// What a picture is decoded to.
enum class Pixels {
  rgb,     ///< Three channels of u8, as Pillow's convert("RGB"), but 16-bit grey is scaled.
  grey,    ///< One channel of u8, as convert("L").
  stored,  ///< Palette indices, alpha and 16 bits, as the first picture has them.
};

/// How pictures are found and decoded.
struct PictureOptions {
  Pixels pixels = Pixels::rgb;  ///< The channels of `data`.

  /// The names of the classes, in the order of their numbers. If empty: those found, sorted.
  std::vector<std::string> classes{};

  /// What the names in a list are relative to. If empty, the list's own folder.
  std::filesystem::path root{};

  bool exif_orientation = false;  ///< Turns a JPEG upright, as its camera asks.
  bool bgr = false;               ///< With `rgb`: blue, green, red, as Caffe has them.

  Progress progress{};  ///< If set, hears of the files or shards that have been listed.
};

/// Opens a folder of class folders, numbered as by torchvision's ImageFolder; a folder of pictures,
/// which have no label; a text file of "name label" lines; or one picture.
/// Errors: DataError; OptionError for an option that does not suit `path`.
[[nodiscard]] STOKER_API Dataset open_pictures(const std::filesystem::path& path,
                                               const PictureOptions& options = {});

/// Members are chosen by extension, such as "seg.png", or by one of several: "jpg;png".
struct TarOptions {
  /// The member with the picture. If unset, the one picture that each sample has.
  std::optional<std::string> data{};

  /// An integer as text, or a picture, which is read as Pixels::stored. Empty for no label. If
  /// unset, "cls" if the samples have it.
  std::optional<std::string> label{};

  /// RGB if unset. `classes` names the labels, and `root` must be empty.
  PictureOptions pictures{};
};

/// Opens WebDataset shards: a tar file, a folder of them, or a pattern such as "a-{00..63}.tar".
/// It indexes them on all cores. A gzipped shard is first unpacked to TMPDIR.
/// Errors: DataError; OptionError if the members are not found or are ambiguous.
[[nodiscard]] STOKER_API Dataset open_tar(const std::filesystem::path& path,
                                          const TarOptions& options = {});

}  // namespace stoker
