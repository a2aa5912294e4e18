// Lets Python take one batch through DLPack.
#include "stoker/dlpack.hpp"
#include "stoker/loader.hpp"

/// Takes `managed` over, and returns its first `rows` samples times `scale`, in their own dtype.
extern "C" DLManagedTensor* scaled_batch(DLManagedTensor* managed, int rows, double scale) {
  const stoker::Dataset data = stoker::from_dlpack("data", managed);
  stoker::Loader loader(data,
                        {.batch_size = rows,
                         .order = stoker::Order::sequential,
                         .transforms = {{.dtype = data.schema()[0].dtype, .scale = {scale}}}});
  return stoker::to_dlpack(loader.next(), "data");
}
