// The entry points for library.py, compiled after the user's source. HCCLSIM_KERNEL names the
// kernel.
#include <signal.h>
#include <ucontext.h>

#include "hcclsim/hooks.h"

#ifdef ASCENDC_CUBE_ONLY
__cube_only__
#endif

extern "C" __attribute__((weak, visibility("hidden"))) char __start_hcclsim_block_local[],
    __stop_hcclsim_block_local[];

namespace hcclsim {

struct Parameter {
    const char* type;          // null for a struct
    int64_t is_pointer, size;  // For a pointer, size is that of the struct that it points to.
    const char* struct_name;
};

template <typename T, size_t = sizeof(T)>
constexpr int64_t struct_size(int) {
    return std::is_class_v<T> && !type_name<T> ? sizeof(T) : 0;
}
template <typename T>
constexpr int64_t struct_size(long) {
    return 0;
}

template <typename T>
Parameter parameter() {
    using Struct = std::remove_cv_t<std::remove_pointer_t<T>>;
    if constexpr (!std::is_pointer_v<T>) return {type_name<T>, false, sizeof(T), struct_name<T>()};
    else return {nullptr, true, struct_size<Struct>(0), struct_name<Struct>()};
}

template <typename... P>
const Parameter* parameters(void (*)(P...)) {
    static const Parameter all[] = {parameter<std::decay_t<P>>()..., {}};
    return all;
}

template <typename T>
T argument(char** next) {
    T value;
    __builtin_memcpy((void*)&value, *next, sizeof(T));
    return value;
}

template <typename... Rest, typename Kernel, typename... Taken>
void enter(void (*)(), Kernel kernel, char**, Taken&... taken) {
    kernel(taken...);
}
template <typename First, typename... Rest, typename Kernel, typename... Taken>
void enter(void (*)(First, Rest...), Kernel kernel, char** next, Taken&... taken) {
    auto value = argument<std::decay_t<First>>(next);
    if constexpr (std::is_class_v<decltype(value)>)
        service("note_argument", {(int64_t)next, (int64_t)&value, sizeof(value)});
    enter((void (*)(Rest...)) nullptr, kernel, next + 1, taken..., value);
}

inline struct sigaction earlier_actions[NSIG];

// The interpreter is idle while kernel code runs, so even a signal handler may call the model.
inline void on_signal(int number, siginfo_t* info, void* context) {
    Core* core = running;
    bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL;
    struct sigaction& earlier = earlier_actions[number];
    if (!core) {
        // The previous handler may belong to the library for the other kind of core.
        if (earlier.sa_flags & SA_SIGINFO) earlier.sa_sigaction(number, info, context);
        else if (is_fault || earlier.sa_handler == SIG_DFL)
            sigaction(number, &earlier, nullptr), raise(number);
        else if (earlier.sa_handler != SIG_IGN) earlier.sa_handler(number);
        return;
    }
    mcontext_t& machine = ((ucontext_t*)context)->uc_mcontext;
#ifdef __x86_64__
    uint64_t place = machine.gregs[REG_RIP], frame = machine.gregs[REG_RBP],
             stack = machine.gregs[REG_RSP];
#else
    uint64_t place = machine.pc, frame = machine.regs[29], stack = machine.sp;
#endif
    if (is_fault) flush_accesses();  // An earlier access may be the cause.
    const Value values[] = {number, (uint64_t)info->si_addr};
    Request request{{}, Target::SERVICE, is_fault ? "fault" : "interrupt", 2, 1};
    request.callers[0] = (void*)(place + 1);  // as if it were a return address
    if (frame >= stack && frame % 8 == 0) walk(request, (void**)frame, core->top);
    submit(core, request, values);
    if (!request.reply.has_succeeded) siglongjmp(*(sigjmp_buf*)core->escape, 1);
}

}  // namespace hcclsim

#pragma GCC visibility push(default)
extern "C" {

void* hcclsim_access_log = &hcclsim::access_log;

const void* hcclsim_parameters() { return hcclsim::parameters(&HCCLSIM_KERNEL); }

char* hcclsim_own_variables(bool end) {
    return end ? __stop_hcclsim_block_local : __start_hcclsim_block_local;
}

void hcclsim_guard(int number, bool is_on) {
    static char
        room[1 << 20];  // The handler needs its own stack, since the fault may be a stack overflow.
    stack_t stack{room, 0, sizeof room};
    struct sigaction action{};
    action.sa_sigaction = hcclsim::on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    if (is_on)
        sigaltstack(&stack, nullptr), sigaction(number, &action, &hcclsim::earlier_actions[number]);
    else sigaction(number, &hcclsim::earlier_actions[number], nullptr);
}

void hcclsim_run(hcclsim::Serve serve, char** arguments, int block, int blocks) {
    sigjmp_buf escape;
    hcclsim::Core core{serve, (void**)__builtin_frame_address(0), &escape, {block, blocks}};
    if (!sigsetjmp(escape, 0)) {
        hcclsim::running = &core, hcclsim::block = core.block;
        try {
            hcclsim::service("note_stack", {(int64_t)core.top});
            hcclsim::enter(&HCCLSIM_KERNEL, &HCCLSIM_KERNEL, arguments);
        } catch (hcclsim::Unwind) {
        }
    }
    hcclsim::flush_accesses();
    hcclsim::running = nullptr;
    fflush(stdout);
}

// gdb finds the running core by this frame, and reads its variables; see gdb_view.py.
HCCLSIM_UNHOOKED void hcclsim_run_for_gdb(hcclsim::Serve serve, char** arguments, int block,
                                          int blocks, const int64_t* view, int stack_gap) {
    hcclsim::AccessLog* log = &hcclsim::access_log;
    void* gap = __builtin_alloca(stack_gap);
    auto kernel = &::HCCLSIM_KERNEL;
    hcclsim_run(serve, arguments, block, blocks);
}
}
#pragma GCC visibility pop
