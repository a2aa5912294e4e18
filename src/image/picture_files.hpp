#pragma once

#include "image/picture_store.hpp"

namespace stoker {

inline constexpr std::size_t kLargestPictureFile = std::size_t{1} << 30;

/// For Storage::scratch_bytes, so that a read of pictures is of few.
inline constexpr std::size_t kUsualPictureBytes = std::size_t{128} << 10;

/// Pictures that are stored encoded.
class PictureFiles final : public PictureStore {
 public:
  using Name = std::function<std::string(std::int64_t index)>;
  using Read = std::function<std::span<const std::byte>(std::int64_t index, Scratch::Frame&)>;

  /// Without `read`, each reference brings its file. Throws OptionError if `options` conflict.
  PictureFiles(const PictureOptions& options, Name name, Read read = {});

  /// The field that they make. Call this before any other thread does: with Pixels::stored it
  /// takes the channels of the first of `count` that can be decoded, and throws if it finds none.
  Field settle(std::string field, std::int64_t count, const RefAt& ref_at);

  Raster pixels(const PictureRef& ref, const ChooseBox& choose,
                Scratch::Frame& memory) const override;
  std::span<const std::byte> rgb_file(const PictureRef& ref, Scratch::Frame& memory) const override;
  std::string origin(const PictureRef& ref) const override { return name_(ref.index); }

 private:
  [[nodiscard]] std::span<const std::byte> file(const PictureRef& ref,
                                                Scratch::Frame& memory) const {
    return read_ ? read_(ref.index, memory) : ref.file;
  }

  PixelStyle style_;
  Name name_;
  Read read_;
  std::int32_t channels_ = 0;  // until it is settled
  std::size_t element_bytes_ = 1;
};

}  // namespace stoker
