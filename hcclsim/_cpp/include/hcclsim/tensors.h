// GlobalTensor and LocalTensor.
#pragma once

#include "constants.h"
#include "shape_info.h"

namespace AscendC {
using TBufHandle = uint8_t*;
using TTagType = int32_t;

struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;  // Both are in bytes.
    TBufHandle bufferHandle = nullptr;  // It names the buffer that the model checks bounds against.
    uint8_t logicPos = 0;               // A TPosition.
};
}  // namespace AscendC

namespace hcclsim {

// Calls take these bases, so that they need not be compiled again for each element type.
struct Global {
    const char* type;
    int64_t size = 0;
    bool lacks_size = false;  // SetGlobalBuffer was given only an address.

    uint64_t GetSize() const {
        if (lacks_size) service("lacks_size");
        return size;
    }
};

template <typename T>
struct GlobalOf : Global {
    union {
        int64_t address = 0;
        T* address_;  // The vendor's member, which kernels use.
    };

    Value hcclsim_value() const { return {Tag::GLOBAL, address, type, size}; }
    HCCLSIM_UNHOOKED Place place(int64_t offset) const { return {GLOBAL_KEY, address + offset}; }
};

struct Local {
    const char* type;
    AscendC::TBuffAddr address_;

    Value hcclsim_value() const {
        int64_t place = int64_t(int32_t(address_.bufferAddr)) * 256 + address_.logicPos;
        return {Tag::LOCAL, address_.bufferHandle, type, address_.dataLen, place};
    }
    HCCLSIM_UNHOOKED Place place(int64_t offset) const {
        int64_t handle = (int64_t)address_.bufferHandle;
        return {handle ? handle : 1 + address_.logicPos, int32_t(address_.bufferAddr) + offset};
    }
    void SetAddr(const AscendC::TBuffAddr& address) { address_ = address; }
    AscendC::TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    uint32_t GetLength() const { return address_.dataLen; }
    int32_t GetPosition() const { return address_.logicPos; }
};

// A parameter that takes either kind of tensor.
struct Tensor {
    Value view;

    template <typename T>
    Tensor(const GlobalOf<T>& tensor) : view(tensor) {}
    Tensor(const Local& tensor) : view(tensor) {}
    Value hcclsim_value() const { return view; }
};

// What `tensor(index)` gives in place of the vendor's T&, so that the model sees each access.
template <typename T>
struct Element {
    struct Never {};
    Place place;

    operator T() const { return load<T>(BY_OPERATOR, place); }
    // The vendor returns a T&, so a half also converts to float.
    operator std::conditional_t<std::is_class_v<T>, float, Never>() const { return get(); }
    T get() const { return operator T(); }
    Value hcclsim_value() const { return get(); }
    Element& operator=(const T& value) {
        store(BY_OPERATOR, place, value);
        return *this;
    }
    Element& operator=(const Element& other) { return *this = other.get(); }
    Element& operator+=(T value) { return *this = get() + value; }
    Element& operator-=(T value) { return *this = get() - value; }
    Element& operator*=(T value) { return *this = get() * value; }
    Element& operator/=(T value) { return *this = get() / value; }
    Element& operator|=(T value) { return *this = get() | value; }
    Element& operator&=(T value) { return *this = get() & value; }
    Element& operator^=(T value) { return *this = get() ^ value; }
    Element& operator%=(T value) { return *this = get() % value; }
    Element& operator<<=(int bits) { return *this = get() << bits; }
    Element& operator>>=(int bits) { return *this = get() >> bits; }
    Element& operator++() { return *this += 1; }
    Element& operator--() { return *this -= 1; }
    T operator++(int) {
        T old = get();
        *this = old + 1;
        return old;
    }
    T operator--(int) {
        T old = get();
        *this = old - 1;
        return old;
    }
};

template <typename T, typename Base>
struct Typed : Base {
    using PrimType = T;

    AscendC::ShapeInfo shapeInfo_;

    Typed() { this->type = type_name<T>; }
    void SetShapeInfo(const AscendC::ShapeInfo& info) { shapeInfo_ = info; }
    AscendC::ShapeInfo GetShapeInfo() const { return shapeInfo_; }
    Element<T> operator()(int64_t index) const { return {this->place(index * sizeof(T))}; }
    T GetValue(int64_t index) const { return load<T>(BY_NAME, this->place(index * sizeof(T))); }
    template <typename U>
    void SetValue(int64_t index, U value) const {
        store(BY_NAME, this->place(index * sizeof(T)), T(value));
    }
};

}  // namespace hcclsim

namespace AscendC {

template <typename T>
using PrimT = T;
// On a device it only leaves out a tensor's ShapeInfo. Its forms with a layout are not modelled.
template <typename T>
using TensorTrait = T;

template <typename T>
struct GlobalTensor : hcclsim::Typed<std::remove_cv_t<T>, hcclsim::GlobalOf<std::remove_cv_t<T>>> {
    void SetGlobalBuffer(const volatile T* buffer, uint64_t size) {
        this->address = (int64_t)buffer;
        this->size = size;
        this->lacks_size = false;
    }
    void SetGlobalBuffer(const volatile T* buffer) {
        SetGlobalBuffer(buffer, 0);
        this->lacks_size = true;
    }
    GlobalTensor operator[](int64_t offset) const {
        GlobalTensor moved = *this;
        moved.address = (int64_t)GetPhyAddr(offset);
        return moved;
    }
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> cast;
        cast.SetGlobalBuffer((U*)this->address,
                             this->size * hcclsim::bits_of<T> / hcclsim::bits_of<U>);
        cast.lacks_size = this->lacks_size;
        return cast;
    }
    T* GetPhyAddr(int64_t offset = 0) const {
        return (T*)(this->address + offset * hcclsim::bits_of<T> / 8);
    }
    template <CacheRwMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode) {}
};

template <typename T>
struct LocalTensor : hcclsim::Typed<std::remove_cv_t<T>, hcclsim::Local> {
    LocalTensor() {}
    explicit LocalTensor(hcclsim::Reply reply) {
        this->address_ = {uint32_t(reply.size), uint32_t(reply.place >> 8), TBufHandle(reply.word),
                          uint8_t(reply.place)};
    }
    LocalTensor(TPosition position, uint32_t address, uint32_t size)
        : LocalTensor(
              hcclsim::make("LocalTensor", {hcclsim::type_of<T>(), position, address, size})) {}
    // This is `dst = a + b`; the operators are in families/arithmetic.h.
    template <typename Expression, typename = typename Expression::IsTensorExpression>
    void operator=(const Expression& expression) {
        expression.assign(*this);
    }
    LocalTensor operator[](int64_t offset) const {
        LocalTensor moved = *this;
        int64_t bytes = offset * hcclsim::bits_of<T> / 8, length = this->address_.dataLen;
        moved.address_.bufferAddr += bytes;
        moved.address_.dataLen = length > bytes ? length - bytes : 0;
        return moved;
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> cast;
        cast.address_ = this->address_;
        return cast;
    }
    uint64_t GetPhyAddr(int64_t offset = 0) const {
        return hcclsim::service("raw_address", {(*this)[offset]}).word;
    }
    uint32_t GetSize() const { return this->address_.dataLen * int64_t(8) / hcclsim::bits_of<T>; }
    void SetSize(uint32_t size) { this->address_.dataLen = size * hcclsim::bits_of<T> / 8; }
    void SetBufferLen(uint32_t bytes) { this->address_.dataLen = bytes; }
    template <typename U>
    void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset) {
        this->address_ = source.address_;
        this->address_.bufferAddr += offset * sizeof(U);
    }
    void InitBuffer(uint32_t address, uint32_t size) {
        uint8_t position =
            this->address_.logicPos ? this->address_.logicPos : uint8_t(TPosition::VECCALC);
        this->address_ = {size * hcclsim::bits_of<T> / 8, address, nullptr, position};
    }
    void SetUserTag(TTagType tag) { hcclsim::call("LocalTensor::SetUserTag", {*this, tag}); }
    TTagType GetUserTag() const { return hcclsim::call("LocalTensor::GetUserTag", {*this}).word; }
    void Print(hcclsim::Value size = nullptr) const {
        hcclsim::call("LocalTensor::Print", {*this, size});
    }
    template <typename Name>
    int32_t ToFile(const Name&) const {
        return hcclsim::lacking<int32_t>("LocalTensor::ToFile");
    }
};

template <typename T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor) {
    tensor.address_ =
        LocalTensor<T>(hcclsim::call("PopStackBuffer", {hcclsim::type_of<T>(), position})).address_;
    return true;
}

template <Hardware memory = Hardware::UB>
struct LocalMemAllocator : hcclsim::Object {
    hcclsim::Value hcclsim_value() const { return made("LocalMemAllocator", {memory}); }
    uint32_t GetCurAddr() const {
        return hcclsim::call("LocalMemAllocator::GetCurAddr", {*this}).word;
    }

    template <TPosition position, typename T, uint32_t fixed_size = 0>
    LocalTensor<T> Alloc(uint32_t size = fixed_size) {
        return LocalTensor<T>(hcclsim::call("LocalMemAllocator::Alloc",
                                            {*this, position, hcclsim::type_of<T>(), size}));
    }
    template <typename T, uint32_t fixed_size = 0>
    LocalTensor<T> Alloc(uint32_t size = fixed_size) {
        return LocalTensor<T>(hcclsim::call("LocalMemAllocator::Alloc",
                                            {*this, nullptr, hcclsim::type_of<T>(), size}));
    }
};

}  // namespace AscendC
