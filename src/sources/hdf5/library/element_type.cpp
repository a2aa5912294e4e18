#include "sources/hdf5/library/element_type.hpp"

#include <array>

namespace stoker::hdf5 {
namespace {

constexpr std::string_view kSaveNumbers = "Save them as a set of plain integers or floats.";

ElementType unreadable(std::string_view what, std::string_view remedy = kSaveNumbers) {
  return {.instead = what, .remedy = remedy};
}

bool uses_every_bit(hid_t type) {
  const H5T_order_t order = H5Tget_order(type);
  return H5Tget_precision(type) == 8 * H5Tget_size(type) && H5Tget_offset(type) == 0 &&
         (order == H5T_ORDER_LE || order == H5T_ORDER_BE);
}

ElementType integer_element(hid_t type, bool is_signed) {
  using enum DType;
  const std::size_t size = H5Tget_size(type);
  for (const DType dtype :
       is_signed ? std::array{i8, i16, i32, i64} : std::array{u8, u16, u32, u64}) {
    if (size > size_of(dtype)) continue;
    if (size < size_of(dtype) || !uses_every_bit(type)) return {.dtype = dtype, .converted = true};
    return {.dtype = dtype, .swapped = H5Tget_order(type) == H5T_ORDER_BE};
  }
  return unreadable("integers of more than 64 bits", "Save them as int64.");
}

ElementType float_element(hid_t type) {
  using Fields = std::array<std::size_t, 5>;
  Fields found{};
  auto& [sign_at, exponent_at, exponent_bits, mantissa_at, mantissa_bits] = found;
  checked(
      H5Tget_fields(type, &sign_at, &exponent_at, &exponent_bits, &mantissa_at, &mantissa_bits));
  using enum DType;
  using Kind = std::pair<DType, std::size_t>;
  for (const auto& [dtype, exponent] : {Kind{f16, 5}, Kind{bf16, 8}, Kind{f32, 8}, Kind{f64, 11}}) {
    const std::size_t sign = 8 * size_of(dtype) - 1;
    if (found == Fields{sign, sign - exponent, exponent, 0, sign - exponent} &&
        H5Tget_size(type) == size_of(dtype) && uses_every_bit(type) &&
        H5Tget_ebias(type) == (std::size_t{1} << (exponent - 1)) - 1 &&
        H5Tget_norm(type) == H5T_NORM_IMPLIED) {
      return {.dtype = dtype, .swapped = H5Tget_order(type) == H5T_ORDER_BE};
    }
  }
  return unreadable("floats of an unusual width", "Save them as float32 or float64.");
}

ElementType enum_element(hid_t type) {
  const Id base(H5Tget_super(type));
  ElementType element = element_type_of(*base);
  if (element.converted || H5Tget_size(type) != H5Tget_size(*base)) {
    return unreadable("an enumeration of an unusual width");
  }
  // As h5py writes bool.
  if (element.dtype == DType::i8 && H5Tget_nmembers(type) == 2 &&
      H5Tget_member_index(type, "FALSE") >= 0 && H5Tget_member_index(type, "TRUE") >= 0) {
    element.dtype = DType::u8;
  }
  return element;
}

}  // namespace

ElementType element_type_of(hid_t type) {
  switch (checked(H5Tget_class(type))) {
    case H5T_INTEGER:
      return integer_element(type, H5Tget_sign(type) == H5T_SGN_2);
    case H5T_FLOAT:
      return float_element(type);
    case H5T_ENUM:
      return enum_element(type);
    case H5T_BITFIELD: {  // as PyTables writes bool
      const ElementType element = integer_element(type, false);
      return element.converted ? unreadable("bit fields of an unusual width") : element;
    }
    case H5T_STRING:
      return unreadable("strings", "Save numbers in their place, such as those of classes.");
    case H5T_COMPOUND:
      return unreadable("compound records", "Save the members that you need as sets of their own.");
    case H5T_VLEN:
      return unreadable("sequences of different lengths", "Pad them, and save them as one array.");
    case H5T_ARRAY:
      return unreadable("elements that are arrays", "Save it with those as further axes.");
    default:
      return unreadable("elements that are no real numbers");
  }
}

hid_t integer_type(DType dtype) {
  const std::array types = {H5T_STD_U8LE,  H5T_STD_I8LE,  H5T_STD_U16LE, H5T_STD_I16LE,
                            H5T_STD_U32LE, H5T_STD_I32LE, H5T_STD_U64LE, H5T_STD_I64LE};
  return types.at(static_cast<std::size_t>(dtype));
}

}  // namespace stoker::hdf5
