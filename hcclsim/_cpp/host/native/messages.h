// Reads and writes Items as msgpack, on the socket that hcclsim gives as standard input.
#pragma once

#include <unistd.h>

namespace hcclsim {

Item::Item(double value) : kind(REAL), real(value) {}
Item::Item(const char* characters) : kind(TEXT), text(characters ? characters : "") {}
Item::Item(const std::string& characters) : kind(TEXT), text(characters) {}
Item::Item(Here here) : Item(Items{here.file, here.line}) {}
Item::Item(const Fields& fields) : kind(MAP) {
    for (const auto& [name, value] : fields) items.insert(items.end(), {name, value});
}
Item Item::bytes(const void* start, size_t size) {
    Item item(std::string(static_cast<const char*>(start), size));
    item.kind = BYTES;
    return item;
}

class Socket {
    int descriptor_ = dup(STDIN_FILENO);
    FILE* incoming_ = fdopen(descriptor_, "r");
    std::string outgoing_;

    void put(int marker, uint64_t number, int size) {
        outgoing_ += char(marker);
        while (size--) outgoing_ += char(number >> 8 * size);
    }

    // hcclsim closes its end when it needs the program no more.
    std::string get_bytes(size_t size) {
        std::string bytes(size, '\0');
        if (std::fread(bytes.data(), 1, size, incoming_) != size) _exit(0);
        return bytes;
    }
    uint64_t get_number(int size) {
        uint64_t number = 0;
        for (unsigned char byte : get_bytes(size)) number = number << 8 | byte;
        return number;
    }
    Item get_list(size_t count) {
        Item list = Items();
        while (count--) list.items.push_back(receive());
        return list;
    }

public:
    // Host code that reads its standard input must not take our messages.
    Socket() { [[maybe_unused]] FILE* empty = std::freopen("/dev/null", "r", stdin); }

    void queue(const Item& item) {
        switch (item.kind) {
            case Item::NONE: return put(0xC0, 0, 0);
            case Item::SIGNED: return put(0xD3, item.number, 8);
            case Item::UNSIGNED: return put(0xCF, item.number, 8);
            case Item::REAL: {
                uint64_t bits;
                std::memcpy(&bits, &item.real, sizeof bits);
                return put(0xCB, bits, 8);
            }
            case Item::TEXT: put(0xDB, item.text.size(), 4); break;
            case Item::BYTES: put(0xC6, item.text.size(), 4); break;
            case Item::LIST: put(0xDD, item.items.size(), 4); break;
            case Item::MAP: put(0xDF, item.items.size() / 2, 4); break;
        }
        outgoing_ += item.text;
        for (const Item& each : item.items) queue(each);
    }

    void send(const Item& item) {
        queue(item);
        for (size_t done = 0; done < outgoing_.size();) {
            ssize_t written = write(descriptor_, outgoing_.data() + done, outgoing_.size() - done);
            if (written < 0) _exit(0);
            done += written;
        }
        outgoing_.clear();
    }

    // hcclsim sends only nil, flags, integers, text, bytes and lists.
    Item receive() {
        int marker = get_number(1);
        if (marker <= 0x7F || marker >= 0xE0) return int8_t(marker);
        if (marker >= 0x90 && marker <= 0x9F) return get_list(marker - 0x90);
        if (marker >= 0xA0 && marker <= 0xBF) return get_bytes(marker - 0xA0);
        if (marker == 0xC2 || marker == 0xC3) return marker - 0xC2;
        if (marker >= 0xC4 && marker <= 0xC6) return get_bytes(get_number(1 << (marker - 0xC4)));
        if (marker >= 0xCC && marker <= 0xCF) return get_number(1 << (marker - 0xCC));
        if (marker >= 0xD0 && marker <= 0xD3) {
            int size = 1 << (marker - 0xD0), unused = 64 - 8 * size;
            return int64_t(get_number(size) << unused) >> unused;
        }
        if (marker >= 0xD9 && marker <= 0xDB) return get_bytes(get_number(1 << (marker - 0xD9)));
        if (marker >= 0xDC && marker <= 0xDD) return get_list(get_number(2 << (marker - 0xDC)));
        return {};
    }
};

// It is never destroyed, since the destructors of the project's globals may still post messages.
Socket& socket() {
    static Socket* only = new Socket;
    return *only;
}

Item call(const char* service, Here here, const Items& arguments) {
    socket().send(Items{"call", service, here, arguments});
    return socket().receive();
}

void post(const char* service, Here here, const Items& arguments) {
    socket().queue(Items{"post", service, here, arguments});
}

}  // namespace hcclsim
