// AscendC::Std, the vendor's small standard library. Most of it is the real one.
#pragma once

HCCLSIM_IF_NAMED(Std)
namespace AscendC::Std {

using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::is_same,
    std::is_same_v;
using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_volatile,
    std::add_volatile_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t;
using std::add_pointer, std::add_pointer_t, std::decay, std::decay_t, std::declval;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_class,
    std::is_class_v;
using std::is_const, std::is_const_v, std::is_convertible, std::is_convertible_v, std::is_function,
    std::is_function_v;
using std::is_lvalue_reference, std::is_lvalue_reference_v, std::is_rvalue_reference,
    std::is_rvalue_reference_v;
using std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v;
using std::is_union, std::is_union_v, std::is_void, std::is_void_v;
using std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_extent,
    std::remove_extent_t;
using std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t;
using std::remove_volatile, std::remove_volatile_t;

template <typename A, typename B> using IsSame = is_same<A, B>;
template <size_t n> using Int = integral_constant<size_t, n>;
template <typename T> using remove_cvref = remove_cv<remove_reference_t<T>>;
template <typename T> using remove_cvref_t = typename remove_cvref<T>::type;

template <typename T, typename... Among> inline constexpr bool is_one_of_v =
    (is_same_v<T, Among> || ...);
template <typename T, typename... Among> struct is_one_of
    : bool_constant<is_one_of_v<T, Among...>> {};
template <typename T> struct is_integral : std::is_integral<T> {};
template <typename T, T value> struct is_integral<integral_constant<T, value>> : true_type {};
template <typename T> inline constexpr bool is_integral_v = is_integral<T>::value;
// As in the vendor's library, half counts and bfloat16_t does not.
template <typename T> struct is_floating_point
    : is_one_of<remove_cv_t<T>, half, float, double, long double> {};
template <typename T> inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <typename T> constexpr T&& forward(remove_reference_t<T>& value) {
    return static_cast<T&&>(value);
}
template <typename T> constexpr T&& forward(remove_reference_t<T>&& value) {
    return static_cast<T&&>(value);
}
template <typename T> constexpr remove_reference_t<T>&& move(T&& value) {
    return static_cast<remove_reference_t<T>&&>(value);
}

template <typename T, typename U> constexpr auto min(const T& a, const U& b) {
    return a < b ? a : b;
}
template <typename T, typename U> constexpr auto max(const T& a, const U& b) {
    return a > b ? a : b;
}
template <typename T, typename U> constexpr auto ceil_division(const T& a, const U& b) {
    return (a + b - 1) / b;
}
template <typename T, typename U> constexpr auto ceil_align(const T& a, const U& b) {
    return ceil_division(a, b) * b;
}

template <typename T>
T abs(T value) {
    static_assert(is_one_of_v<T, int8_t, int16_t, int32_t, int64_t, float>,
                  "Std::abs takes a signed integer or a float");
    return value <= 0 ? T(0 - value) : value;
}
template <typename T>
T sqrt(T value) {
    static_assert(is_one_of_v<T, int64_t, float>, "Std::sqrt takes an int64_t or a float");
    return __builtin_sqrtl(value);  // A long double holds every int64_t.
}

}  // namespace AscendC::Std
HCCLSIM_END_IF

// These are written out, because including <tuple> and <utility> would slow every compile.
HCCLSIM_IF_NAMED(index_sequence, make_index_sequence, IntegerSequence, MakeIntegerSequence)
namespace AscendC::Std {

template <typename T, T... values>
struct IntegerSequence {
    using type = IntegerSequence;
    static constexpr size_t size() { return sizeof...(values); }
};
template <typename T, size_t count, T... values>
struct CountDown : CountDown<T, count - 1, count - 1, values...> {};
template <typename T, T... values>
struct CountDown<T, 0, values...> : IntegerSequence<T, values...> {};

template <typename T, T count> using MakeIntegerSequence = typename CountDown<T, count>::type;
template <size_t... indexes> using index_sequence = IntegerSequence<size_t, indexes...>;
template <size_t count> using make_index_sequence = MakeIntegerSequence<size_t, count>;

}  // namespace AscendC::Std
HCCLSIM_END_IF

HCCLSIM_IF_NAMED(tuple, make_tuple, tie)
namespace AscendC::Std {

template <typename... Types>
struct tuple {};

template <typename First, typename... Rest>
struct tuple<First, Rest...> {
    First first{};
    tuple<Rest...> rest;

    constexpr tuple() = default;
    constexpr tuple(const First& first, const Rest&... rest) : first(first), rest(rest...) {}
    template <typename... Others, hcclsim::When<sizeof...(Others) == 1 + sizeof...(Rest)> = 0>
    constexpr tuple(const tuple<Others...>& other) : first(other.first), rest(other.rest) {}
    template <typename... Others>
    constexpr tuple& operator=(const tuple<Others...>& other) {
        first = other.first;
        rest = other.rest;
        return *this;
    }
};

template <typename> struct tuple_size;
template <typename T> struct tuple_size<const T> : tuple_size<T> {};
template <typename... Types> struct tuple_size<tuple<Types...>>
    : integral_constant<size_t, sizeof...(Types)> {};
template <typename T> inline constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t, typename> struct tuple_element;
template <size_t index, typename First, typename... Rest>
struct tuple_element<index, tuple<First, Rest...>> : tuple_element<index - 1, tuple<Rest...>> {};
template <typename First, typename... Rest>
struct tuple_element<0, tuple<First, Rest...>> {
    using type = First;
};

template <typename> struct is_tuple : false_type {};
template <typename... Types> struct is_tuple<tuple<Types...>> : true_type {};
template <typename T> inline constexpr bool is_tuple_v = is_tuple<T>::value;

template <size_t index, typename Tuple, hcclsim::When<is_tuple_v<std::decay_t<Tuple>>> = 0>
constexpr auto&& get(Tuple&& values) {
    if constexpr (index == 0) return static_cast<Tuple&&>(values).first;
    else return get<index - 1>(static_cast<Tuple&&>(values).rest);
}

template <typename... Types>
constexpr tuple<std::decay_t<Types>...> make_tuple(Types&&... values) {
    return {values...};
}
template <typename... Types>
constexpr tuple<Types&...> tie(Types&... values) {
    return {values...};
}

}  // namespace AscendC::Std
HCCLSIM_END_IF
