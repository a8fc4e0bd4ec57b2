// The types of those parameters of the generated functions that take more than one type.
#pragma once

namespace hcclsim {

// A number of any type. The model converts it to the type of the tensors.
struct Scalar : Value {
    template <typename T,
              When<!std::is_pointer_v<T> && !std::is_base_of_v<Local, T> &&
                   !std::is_base_of_v<Global, T> && !std::is_base_of_v<Register, T>> = 0>
    Scalar(const T& number) : Value(number) {}
};

// The mask of a memory-vector call: a count of lanes, or two words of bits.
struct Mask : Value {
    template <typename T, When<std::is_integral_v<T> || std::is_enum_v<T>> = 0>
    Mask(T count) : Value((int64_t)count) {}
    Mask(const uint64_t* bits) : Value(Tag::BITS, bits[0], nullptr, bits[1]) {}
};

// A tensor that has no address yet may stand for the entire data cache.
inline Value line_of(Value tensor) {
    return tensor.tag == Tag::GLOBAL && !tensor.word ? nullptr : tensor;
}

}  // namespace hcclsim

namespace AscendC {

template <typename T>
struct DataCopyPadExtParams {
    bool isPad;
    int64_t leftPadding, rightPadding;
    T paddingValue;

    DataCopyPadExtParams(bool pads = false, int64_t left = 0, int64_t right = 0, T value = T())
        : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}
};

}  // namespace AscendC
