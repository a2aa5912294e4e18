// A batch's fields as DLPack's producers. nanobind's own ignores the consumer's stream.
#include "tensor.hpp"

#include "bindings.hpp"
#include "options.hpp"
#include "stoker/dlpack.hpp"

namespace stoker::python {
namespace {

template <class Managed>
constexpr const char* kCapsuleName =
    std::is_same_v<Managed, DLManagedTensor> ? "dltensor" : "dltensor_versioned";

// A consumer renames the capsule, and then owns the tensor.
template <class Managed>
nb::object in_capsule(Managed* managed) {
  PyObject* const capsule = PyCapsule_New(managed, kCapsuleName<Managed>, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kCapsuleName<Managed>) == 0) return;
    auto* const unused = static_cast<Managed*>(PyCapsule_GetPointer(self, kCapsuleName<Managed>));
    unused->deleter(unused);
  });
  if (capsule != nullptr) return nb::steal(capsule);
  managed->deleter(managed);
  throw nb::python_error();
}

class Producer {
 public:
  Producer(std::shared_ptr<Delivered> delivered, std::string field)
      : delivered_(std::move(delivered)), field_(std::move(field)) {}

  [[nodiscard]] nb::tuple dlpack_device() const {
    const Device device = tensor().device();
    return device.is_cuda() ? nb::make_tuple(int{kDLCUDA}, device.index())
                            : nb::make_tuple(int{kDLCPU}, 0);
  }

  [[nodiscard]] nb::object dlpack(nb::handle stream, nb::handle max_version, nb::handle device,
                                  nb::handle copy) const {
    if (copy.is(Py_True) || (!device.is_none() && !dlpack_device().equal(device))) {
      throw nb::buffer_error(
          "a batch is shared where it lies. Take it as it is, and then copy it.");
    }
    make_ready_on(stream);
    if (max_version.is_none() || nb::cast<int>(max_version[0]) < 1) {
      return in_capsule(to_dlpack(delivered_->batch, field_));
    }
    DlpackVersioned* const managed = to_dlpack_versioned(delivered_->batch, field_);
    managed->flags = 0;  // only this batch has the memory, so it may be written to
    return in_capsule(managed);
  }

  [[nodiscard]] const Tensor& tensor() const { return delivered_->batch[field_]; }

 private:
  // As the array API numbers them: -1 is none at all, and None and 1 are the legacy stream.
  void make_ready_on(nb::handle stream) const {
    const bool on_gpu = tensor().device().is_cuda();
    if (!on_gpu && stream.is_none()) return;
    const std::int64_t number = stream.is_none() ? 1 : nb::cast<std::int64_t>(stream);
    if (number == -1) return;
    if (!on_gpu || number < 1) {
      throw nb::buffer_error(
          "the stream must be None on the CPU, and None, -1 or from 1 on a GPU.");
    }
    const StreamView reader = stream_at(number == 1 ? 0 : number);
    if (reader == delivered_->ready_on) return;
    delivered_->batch.use_on(reader);
    delivered_->ready_on = reader;
  }

  std::shared_ptr<Delivered> delivered_;
  std::string field_;
};

}  // namespace

nb::list tensors_of(const std::shared_ptr<Delivered>& delivered,
                    const std::vector<std::string>& fields) {
  nb::list tensors;
  for (const std::string& field : fields) tensors.append(Producer(delivered, field));
  return tensors;
}

void bind_tensor(nb::module_& module) {
  nb::class_<Producer>(module, "Tensor", "One field of a batch, for any library's from_dlpack.")
      .def("__dlpack_device__", &Producer::dlpack_device)
      .def("__dlpack__", &Producer::dlpack, nb::kw_only(), nb::arg("stream") = nb::none(),
           nb::arg("max_version") = nb::none(), nb::arg("dl_device") = nb::none(),
           nb::arg("copy") = nb::none());
}

}  // namespace stoker::python
