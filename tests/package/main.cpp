// The argument says whether Stoker should have been built with CUDA: ON or OFF.
#include <stoker/stoker.hpp>
#include <string_view>

namespace {

bool has_cuda() {
  try {
    return !stoker::list_gpus().empty();
  } catch (const stoker::DeviceError& error) {
    return std::string_view(error.what()).find("built without CUDA") == std::string_view::npos;
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<float> values = {1, 2, 3};
  stoker::write_lmdb(stoker::from_arrays({stoker::Array::borrow("data", values)}), "consumer.lmdb",
                     {.overwrite = true});
  stoker::Loader loader(stoker::open("consumer.lmdb"),
                        {.batch_size = 1, .transforms = {{.scale = {10}}}});
  float sum = 0;
  for (const stoker::Batch& batch : loader.epoch()) sum += *batch["data"].data<float>();
  return sum == 60 && argc == 2 && has_cuda() == (argv[1] == std::string_view("ON")) ? 0 : 1;
} catch (const std::exception&) {
  return 2;
}
