// Finds out which lines run, as a debugger would: each has a breakpoint that its first hit removes.
//
// The code is thus the same with coverage and without. breakpoints.py has the layout of the table.
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

namespace hcclsim::breakpoints {

#ifdef __x86_64__
using Instruction = uint8_t;
constexpr Instruction TRAP = 0xcc;  // int3
constexpr int TRAP_ADVANCES = 1;
inline auto& program_counter(mcontext_t& machine) { return machine.gregs[REG_RIP]; }
#else
using Instruction = uint32_t;
constexpr Instruction TRAP = 0xd4200000;  // AArch64's brk
constexpr int TRAP_ADVANCES = 0;
inline auto& program_counter(mcontext_t& machine) { return machine.pc; }
#endif

struct Point {
    uint64_t offset, original, is_hit;
};

// Its points follow it, in order of their offsets.
struct Table {
    uint64_t count;
    char* base;
    Table* next;

    Point* begin() { return (Point*)(this + 1); }
    Point* end() { return begin() + count; }
    Instruction* code(const Point& point) { return (Instruction*)(base + point.offset); }

    void put(const Point& point, Instruction instruction) {
        *code(point) = instruction;
        __builtin___clear_cache((char*)code(point), (char*)(code(point) + 1));
    }

    Point* find(uint64_t address) {
        Point* low = begin();
        for (Point* high = end(); low < high;) {
            Point* middle = low + (high - low) / 2;
            if ((uint64_t)code(*middle) < address) low = middle + 1;
            else high = middle;
        }
        return low < end() && (uint64_t)code(*low) == address ? low : nullptr;
    }
};

static Table* tables;
static struct sigaction earlier;

inline void on_trap(int number, siginfo_t* info, void* context) {
    auto& counter = program_counter(((ucontext_t*)context)->uc_mcontext);
    for (Table* table = tables; table; table = table->next) {
        Point* point = table->find(counter - TRAP_ADVANCES);
        if (point && point->original != TRAP) {
            point->is_hit = true;
            table->put(*point, point->original);
            counter -= TRAP_ADVANCES;
            return;
        }
    }
    if (earlier.sa_flags & SA_SIGINFO) return earlier.sa_sigaction(number, info, context);
    sigaction(number, &earlier, nullptr);
    raise(number);
}

}  // namespace hcclsim::breakpoints

// `base` is where the file is loaded. It returns false if the system does not let code be written.
extern "C" bool hcclsim_set_breakpoints(hcclsim::breakpoints::Table* table, char* base) {
    using namespace hcclsim::breakpoints;
    table->base = base;
    uint64_t start = (uint64_t)table->code(*table->begin()) & -sysconf(_SC_PAGESIZE);
    uint64_t end = (uint64_t)(table->code(table->end()[-1]) + 1);
    if (mprotect((void*)start, end - start, PROT_READ | PROT_WRITE | PROT_EXEC)) return false;
    if (!tables) {
        struct sigaction action{};
        action.sa_sigaction = on_trap;
        // On its own stack, it leaves no bytes on the kernel's. The earlier handler may never
        // return,
        // so the signal must not be blocked meanwhile.
        action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
        sigaction(SIGTRAP, &action, &earlier);
    }
    table->next = tables;
    tables = table;
    for (Point& point : *table) {
        point.original = *table->code(point);
        table->put(point, TRAP);
    }
    return true;
}

extern "C" void hcclsim_clear_breakpoints(hcclsim::breakpoints::Table* table) {
    using namespace hcclsim::breakpoints;
    for (Point& point : *table) table->put(point, point.original);
    Table** link = &tables;
    while (*link != table) link = &(*link)->next;
    *link = table->next;
    if (!tables) sigaction(SIGTRAP, &earlier, nullptr);
}
