#include "data_parallel/checkpoint.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <system_error>

// Three lines of text (this title, the iteration, the loader's state), then the floats.
namespace parallel {
namespace {

constexpr const char* kTitle = "lenet-checkpoint 1";

}  // namespace

void save(const Checkpoint& checkpoint, const std::filesystem::path& path) {
  const std::string partial = path.string() + ".partial";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(partial.c_str(), "wb"),
                                                             std::fclose);
  const auto write = [&](const std::vector<float>& values) {
    return std::fwrite(values.data(), sizeof(float), values.size(), file.get()) == values.size();
  };
  const bool written = file &&
                       std::fprintf(file.get(), "%s\n%d\n%s\n", kTitle, checkpoint.iteration,
                                    checkpoint.loader_state.c_str()) > 0 &&
                       write(checkpoint.weights) && write(checkpoint.velocity) &&
                       std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0;
  if (!written) throw std::system_error(errno, std::generic_category(), "cannot write " + partial);
  std::filesystem::rename(partial, path);
}

std::optional<Checkpoint> load(const std::filesystem::path& path, std::size_t parameters) {
  if (!std::filesystem::exists(path)) return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  Checkpoint checkpoint;
  std::string title;
  std::getline(file, title);
  std::getline(file >> checkpoint.iteration >> std::ws, checkpoint.loader_state);
  for (std::vector<float>* values : {&checkpoint.weights, &checkpoint.velocity}) {
    values->resize(parameters);
    file.read(reinterpret_cast<char*>(values->data()),
              static_cast<std::streamsize>(parameters * sizeof(float)));
  }
  if (!file || title != kTitle || file.peek() != std::ifstream::traits_type::eof()) {
    throw std::runtime_error(path.string() +
                             " is not a whole checkpoint. Remove it to start again.");
  }
  return checkpoint;
}

}  // namespace parallel
