#include "lenet/sources.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "lenet/training.hpp"

namespace lenet {

Sources::Sources(std::filesystem::path idx_folder) : idx_folder_(std::move(idx_folder)) {
  std::string name = std::filesystem::temp_directory_path() / "lenet-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot create " + name);
  }
  scratch_ = name;
}

Sources::~Sources() {
  std::error_code ignored;
  std::filesystem::remove_all(scratch_, ignored);
}

void Sources::prepare(const std::string& kind) const {
  if (kind == "lmdb") stoker::write_lmdb(open_digits(idx_folder_, "train"), scratch_ / "lmdb");
  if (kind == "csv") stoker::write_csv(open_digits(idx_folder_, "train"), scratch_ / "digits.csv");
}

stoker::Dataset Sources::open(const std::string& kind) const {
  if (kind == "lmdb") return stoker::open_lmdb(scratch_ / "lmdb");
  if (kind == "csv") {
    return stoker::open_csv(scratch_ / "digits.csv",
                            {.dtype = stoker::DType::u8, .shape = {1, 28, 28}});
  }
  // Gzipped IDX is unpacked into memory, and a plain file is mapped into it.
  return open_digits(idx_folder_, "train");
}

}  // namespace lenet
