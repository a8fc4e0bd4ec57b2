// What the table cannot declare of the element-wise calls.
#pragma once

namespace hcclsim {

// A template argument that is a constant struct.
template <typename Config>
using Constant = const Config&;

// An operator and its two tensors, which LocalTensor's assignment carries out.
template <typename T, typename Operator>
struct Expression {
    using IsTensorExpression = void;

    Operator kind;  // The name of a call, or a relation.
    AscendC::LocalTensor<T> src0, src1;

    template <typename U>
    void assign(const AscendC::LocalTensor<U>& dst) const {
        if constexpr (std::is_same_v<Operator, AscendC::CMPMODE>) {
            call("Compare", {dst, src0, src1, kind, src0.GetSize()});
        } else {
            static_assert(std::is_same_v<T, U>, "an operator's tensors must all have one type");
            call(kind, {dst, src0, src1, dst.GetSize()});
        }
    }
};

// The A2 and A3 have And and Or only for 16 bits, so 32-bit integers go as pairs.
template <typename T>
struct BitwiseExpression : Expression<T, const char*> {
    void assign(const AscendC::LocalTensor<T>& dst) const {
        using Lane = std::conditional_t<std::is_integral_v<T> && sizeof(T) == 4, uint16_t, T>;
        Expression<Lane, const char*> lanes{this->kind, this->src0.template ReinterpretCast<Lane>(),
                                            this->src1.template ReinterpretCast<Lane>()};
        lanes.assign(dst.template ReinterpretCast<Lane>());
    }
};

template <typename T>
using ArithmeticExpression = Expression<T, const char*>;
template <typename T>
using Comparison = Expression<T, AscendC::CMPMODE>;

}  // namespace hcclsim

namespace AscendC {

#define HCCLSIM_OPERATOR(symbol, Result, kind)                                             \
    template <typename T>                                                                  \
    hcclsim::Result<T> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
        return {kind, a, b};                                                               \
    }
HCCLSIM_OPERATOR(+, ArithmeticExpression, "Add")
HCCLSIM_OPERATOR(-, ArithmeticExpression, "Sub")
HCCLSIM_OPERATOR(*, ArithmeticExpression, "Mul")
HCCLSIM_OPERATOR(/, ArithmeticExpression, "Div")
HCCLSIM_OPERATOR(&, BitwiseExpression, "And")
HCCLSIM_OPERATOR(|, BitwiseExpression, "Or")
HCCLSIM_OPERATOR(<, Comparison, CMPMODE::LT)
HCCLSIM_OPERATOR(>, Comparison, CMPMODE::GT)
HCCLSIM_OPERATOR(<=, Comparison, CMPMODE::LE)
HCCLSIM_OPERATOR(>=, Comparison, CMPMODE::GE)
HCCLSIM_OPERATOR(==, Comparison, CMPMODE::EQ)
HCCLSIM_OPERATOR(!=, Comparison, CMPMODE::NE)
#undef HCCLSIM_OPERATOR

struct BinaryDefaultType {};
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
struct ExpConfig {
    ExpAlgo algo = ExpAlgo::INTRINSIC;
};
struct LnConfig {
    LnAlgo algo = LnAlgo::INTRINSIC;
};
struct ReciprocalConfig {
    ReciprocalAlgo algo = ReciprocalAlgo::INTRINSIC;
};
struct SqrtConfig {
    SqrtAlgo algo = SqrtAlgo::INTRINSIC;
};
struct RsqrtConfig {
    RsqrtAlgo algo = RsqrtAlgo::INTRINSIC;
};
struct DivConfig {
    DivAlgo algo = DivAlgo::INTRINSIC;
};

constexpr BinaryConfig DEFAULT_BINARY_CONFIG{};
constexpr ExpConfig DEFAULT_EXP_CONFIG{};
constexpr LnConfig DEFAULT_LN_CONFIG{};
constexpr ReciprocalConfig DEFAULT_RECIPROCAL_CONFIG{};
constexpr SqrtConfig DEFAULT_SQRT_CONFIG{};
constexpr RsqrtConfig DEFAULT_RSQRT_CONFIG{};
constexpr DivConfig DEFAULT_DIV_CONFIG{};

}  // namespace AscendC

HCCLSIM_IF_NAMED(VdeqInfo, asc_set_deq_scale)
namespace AscendC {

struct VdeqInfo {
    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};

    VdeqInfo() {}
    VdeqInfo(const float* scales, const int16_t* offsets, const bool* signModes) {
        for (int lane = 0; lane < VDEQ_TENSOR_SIZE; ++lane) {
            vdeqScale[lane] = scales[lane];
            vdeqOffset[lane] = offsets[lane];
            vdeqSignMode[lane] = signModes[lane];
        }
    }
};

}  // namespace AscendC

namespace hcclsim {

inline void set_deq_table(Value table, const AscendC::VdeqInfo& info) {
    constexpr int FIELDS = 3 * AscendC::VDEQ_TENSOR_SIZE;
    Value values[2 + FIELDS] = {table, made_of("_vdeq_info_of_fields", FIELDS)};
    for (int lane = 0; lane < AscendC::VDEQ_TENSOR_SIZE; ++lane) {
        Value* fields = values + 2 + 3 * lane;
        fields[0] = info.vdeqScale[lane];
        fields[1] = info.vdeqOffset[lane];
        fields[2] = info.vdeqSignMode[lane];
    }
    call("SetDeqScale", values);
}

}  // namespace hcclsim

namespace AscendC {

template <typename T>
void SetDeqScale(const LocalTensor<T>& vdeq, const VdeqInfo& info) {
    hcclsim::set_deq_table(vdeq, info);
}

}  // namespace AscendC

constexpr int ASC_VDEQ_SIZE = AscendC::VDEQ_TENSOR_SIZE;
inline void asc_set_deq_scale(uint64_t* tmp, const float* scales, const int16_t* offsets,
                              const bool* sign_modes) {
    hcclsim::set_deq_table(tmp, {scales, offsets, sign_modes});
}
HCCLSIM_END_IF
