// How the host program talks to hcclsim. process.py is the other end.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace hcclsim {

// As a default argument, this is the line of the call.
struct Here {
    const char* file;
    int line;

    Here(const char* file = __builtin_FILE(), int line = __builtin_LINE())
        : file(file), line(line) {}
};

// A value of a message. Messages travel as msgpack.
struct Item {
    enum Kind { NONE, SIGNED, UNSIGNED, REAL, TEXT, BYTES, LIST, MAP };

    Kind kind = NONE;
    int64_t number = 0;
    double real = 0;
    std::string text;
    std::vector<Item> items;  // In a map, keys and values alternate.

    Item() = default;
    template <typename T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int> = 0>
    Item(T value)
        : kind(std::is_unsigned_v<T> ? UNSIGNED : SIGNED), number(static_cast<int64_t>(value)) {}
    Item(double value);
    Item(const char* characters);
    Item(const std::string& characters);
    Item(Here here);
    template <typename T>
    Item(const std::vector<T>& values) : kind(LIST) {
        for (size_t at = 0; at < values.size(); ++at) {
            items.push_back(Item(static_cast<T>(values[at])));
        }
    }
    Item(const std::map<std::string, Item>& fields);

    static Item bytes(const void* start, size_t size);
    const Item& operator[](size_t index) const { return items.at(index); }
};

using Items = std::vector<Item>;
using Fields = std::map<std::string, Item>;

// Calls a method of `Services` in process.py, and returns its result.
Item call(const char* service, Here here, const Items& arguments);
// Like `call`, but the message waits for the next one, which saves a round trip.
void post(const char* service, Here here, const Items& arguments);
// The build puts this before each `return GRAPH_FAILED`, so that a report can name that line.
void note_failure(Here here = {});

}  // namespace hcclsim

#include "hcclsim/struct_name.h"
