// GlobalTensor and LocalTensor.
#pragma once

namespace hcclsim {

// Calls take these bases, so that they need not be compiled again for each element type.
struct Tensor {
    Value view;  // a: an address, or a handle; b: the type; c: elements; d: bytes after the handle's
    Value hcclsim_value() const { return view; }
    uint64_t GetSize() const { return view.c; }
};
struct Local : Tensor {};

template <typename T>
struct Element {
    struct Never {};
    Value tensor;
    int64_t index;

    operator T() const {
        Value read = tensor;
        if constexpr (std::is_class_v<T> && bits_of<T> == 8) read.b = (int64_t)type_name<uint8_t>;
        return call(".get_value", {read, index}).template as<T>();
    }
    // The vendor's is a T&, so a half goes on to float.
    operator std::conditional_t<std::is_class_v<T>, float, Never>() const { return get(); }
    T get() const { return operator T(); }
    Value hcclsim_value() const { return get(); }
    Element& operator=(T value) { return call(".set_value", {tensor, index, value}), *this; }
    Element& operator=(const Element& other) { return *this = other.get(); }
    Element& operator+=(T value) { return *this = get() + value; }
    Element& operator-=(T value) { return *this = get() - value; }
    Element& operator*=(T value) { return *this = get() * value; }
    Element& operator/=(T value) { return *this = get() / value; }
    Element& operator|=(T value) { return *this = get() | value; }
    Element& operator&=(T value) { return *this = get() & value; }
    Element& operator++() { return *this += 1; }
    T operator++(int) {
        T old = get();
        return *this = old + 1, old;
    }
};

template <template <typename> class Self, typename T, typename Base, int64_t Value::*place>
struct Typed : Base {
    using PrimType = T;
    using Base::view;

    Self<T> operator[](int64_t offset) const {
        Self<T> moved = ReinterpretCast<T>();
        moved.view.*place += offset * bits_of<T> / 8;
        moved.view.c = view.c > offset ? view.c - offset : 0;
        return moved;
    }
    template <typename U>
    Self<U> ReinterpretCast() const {
        Self<U> cast;
        cast.view = {view.tag, view.a, type_name<U>, view.c * bits_of<T> / bits_of<U>, view.d};
        return cast;
    }
    Element<T> operator()(int64_t index) const { return {view, index}; }
    T GetValue(int64_t index) const { return (*this)(index).get(); }
    template <typename U>
    void SetValue(int64_t index, U value) const { (*this)(index) = T(value); }
};

}  // namespace hcclsim

namespace AscendC {

template <typename T>
using PrimT = T;

template <typename T>
struct GlobalTensor : hcclsim::Typed<GlobalTensor, T, hcclsim::Tensor, &hcclsim::Value::a> {
    GlobalTensor() { SetGlobalBuffer(nullptr); }
    void SetGlobalBuffer(const volatile T* buffer, uint64_t size = 0) {
        this->view = {hcclsim::Tag::GLOBAL, buffer, hcclsim::type_name<T>, size};
    }
    T* GetPhyAddr(int64_t offset = 0) const { return (T*)(*this)[offset].view.a; }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {}
};

template <typename T>
struct LocalTensor : hcclsim::Typed<LocalTensor, T, hcclsim::Local, &hcclsim::Value::d> {
    LocalTensor() : LocalTensor(hcclsim::Value()) {}
    explicit LocalTensor(hcclsim::Value reply) {
        this->view = {hcclsim::Tag::LOCAL, reply.a, hcclsim::type_name<T>, reply.b};
    }
    LocalTensor(TPosition position, uint32_t address, uint32_t size)
        : LocalTensor(hcclsim::call("LocalTensor", {hcclsim::type_of<T>(), position, address, size})) {}

    uint64_t GetPhyAddr(int64_t offset = 0) const {
        return hcclsim::call("@raw_address", {(*this)[offset]}).a;
    }
    uint32_t GetLength() const { return this->view.c * hcclsim::bits_of<T> / 8; }
    void SetSize(uint32_t size) { this->view.c = size; }
    int32_t GetPosition() const { return hcclsim::call(".get_position", {*this}).a; }
};

template <Hardware memory = Hardware::UB>
struct LocalMemAllocator : hcclsim::Object {
    hcclsim::Value hcclsim_value() const { return made("LocalMemAllocator", {memory}); }
    uint32_t GetCurAddr() const { return hcclsim::call(".get_cur_addr", {*this}).a; }

    template <TPosition position, typename T, uint32_t fixed_size = 0>
    LocalTensor<T> Alloc(uint32_t size = fixed_size) {
        return LocalTensor<T>(hcclsim::call(".alloc", {*this, position, hcclsim::type_of<T>(), size}));
    }
    template <typename T, uint32_t fixed_size = 0>
    LocalTensor<T> Alloc(uint32_t size = fixed_size) {
        static_assert(memory == Hardware::UB, "give Alloc a position");
        return Alloc<TPosition::VECCALC, T>(size);
    }
};

}  // namespace AscendC

namespace hcclsim {

// The mask of a memory-vector call: a count of lanes, or two words of bits.
struct Mask {
    Value value;
    template <typename T, When<std::is_integral_v<T> || std::is_enum_v<T>> = 0>
    Mask(T count) : value((int64_t)count) {}
    Mask(const uint64_t* bits) : value(Tag::WORDS, bits, 2) {}
    Value hcclsim_value() const { return value; }
};

}  // namespace hcclsim
