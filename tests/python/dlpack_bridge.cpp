// Lets Python take one batch through DLPack.
#include "stoker/dlpack.hpp"
#include "stoker/loader.hpp"

namespace {

stoker::Batch scaled(const stoker::Dataset& data, int rows, double scale) {
  stoker::Loader loader(data,
                        {.batch_size = rows,
                         .order = stoker::Order::sequential,
                         .transforms = {{.dtype = data.schema()[0].dtype, .scale = {scale}}}});
  return loader.next();
}

}  // namespace

/// Takes `managed` over, and returns its first `rows` samples times `scale`, in their own dtype.
extern "C" DLManagedTensor* scaled_batch(DLManagedTensor* managed, int rows, double scale) {
  return stoker::to_dlpack(scaled(stoker::from_dlpack("data", managed), rows, scale), "data");
}

extern "C" stoker::DlpackVersioned* scaled_versioned_batch(stoker::DlpackVersioned* managed,
                                                           int rows, double scale) {
  return stoker::to_dlpack_versioned(
      scaled(stoker::from_dlpack_versioned("data", managed), rows, scale), "data");
}
