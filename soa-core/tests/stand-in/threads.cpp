// The threads of a launch. Those of a kernel with barriers or warp operations are fibres, of which
// one runs at a time, in an order that changes all the time and follows from a seed.
//
// A warp runs as far ahead of the others as it can, and so does a thread within its warp. So a missing
// barrier gives a wrong result. Several blocks are resident at once, so that they can wait for each other.
#undef _FORTIFY_SOURCE  // It refuses a jump to another stack.
#include "threads.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <csetjmp>
#include <cstring>
#include <numeric>
#include <random>
#include <utility>

#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#else
#define VALGRIND_STACK_REGISTER(start, end) 0
#endif

using namespace stand_in;

namespace {

// A thread of CUDA may have 512 KiB. The rest keeps the stacks' tops out of one cache set.
constexpr std::size_t stack_bytes = (512 << 10) + 1088;
// What shared memory holds when a block starts.
constexpr char poison = '\xA5';

enum class State { ready, at_barrier, at_warp_barrier, at_shuffle, at_ballot, done };

struct Fibre {
    // Where it takes up a new thread, and where it goes on with the one it has.
    std::jmp_buf start, resume;
    std::uintptr_t top;
    bool has_started;
    Thread thread;
    State state;
    // The line of its barrier, or the lane that it asks for.
    unsigned detail;
    // What it gives to a warp operation, and what it gets.
    std::uint64_t given, got;
};

struct Block {
    std::vector<Fibre*> threads;
    // Its shared memory, while another block is running.
    std::vector<char> shared;
    bool is_done = true;
};

// The driver's lock is held throughout.
struct Scheduler {
    std::deque<Fibre> fibres;
    std::vector<Block> blocks;
    // The block whose shared memory is in place.
    Block* installed = nullptr;
    // Null in a kernel without fibres.
    Fibre* running = nullptr;
    std::jmp_buf home;
    const Entry* entry = nullptr;
    void* const* arguments = nullptr;
    std::size_t warp = 0;
    // The accesses until the next preemption.
    std::uint64_t patience = 1;
    std::minstd_rand random{static_cast<unsigned>(setting("SOA_STAND_IN_SEED", 1))};
};

// It is never destroyed, since a launch may run while the process exits.
Scheduler& scheduler() {
    static auto* const only = new Scheduler;
    return *only;
}

std::uint64_t volume(Dim3 size) { return std::uint64_t{size.x} * size.y * size.z; }

Dim3 place(std::uint64_t index, Dim3 size) {
    return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
            static_cast<unsigned>(index / size.x / size.y)};
}

// Some order of the numbers below `count`: forwards, backwards or in strides.
class Order {
   public:
    explicit Order(std::uint64_t count) : count(count) {
        auto& random = scheduler().random;
        const auto kind = random() / 7 % 3;
        step = kind == 0 ? 1 : kind == 1 ? count - 1 : random() % count;
        at = kind == 0 ? count - 1 : kind == 1 ? 0 : random() % count;
        while (std::gcd(step, count) != 1) {
            ++step;
        }
    }

    std::uint64_t next() { return at = (at + step) % count; }

   private:
    std::uint64_t count, step, at;
};

// Hands back to the scheduler, until that lets this thread go on.
std::uint64_t wait(State state, unsigned detail, std::uint64_t given) {
    Fibre* const self = scheduler().running;
    if (self == nullptr) {
        crash(launch_failed, "the stand-in has not noticed that a kernel's threads meet");
    }
    self->state = state;
    self->detail = detail;
    self->given = given;
    if (_setjmp(self->resume) == 0) {
        _longjmp(scheduler().home, 1);
    }
    return scheduler().running->got;
}

// The bottom of each fibre's stack. It never returns, so `start` stays valid after a crash.
void serve() {
    if (_setjmp(scheduler().fibres.back().start) != 0) {
        Scheduler& all = scheduler();
        all.entry->run(all.running->thread, all.arguments);
        all.running->state = State::done;
    }
    _longjmp(scheduler().home, 1);
}

void add_fibre() {
    void* const stack =
        mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED) {
        crash(out_of_memory, "the stand-in has no memory for the stacks of a block");
    }
    Scheduler& all = scheduler();
    const std::size_t bytes = stack_bytes - all.fibres.size() % 16 * 64;
    all.fibres.emplace_back().top = reinterpret_cast<std::uintptr_t>(stack) + bytes;
    static_cast<void>(VALGRIND_STACK_REGISTER(stack, static_cast<char*>(stack) + bytes));
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {};
    context.uc_stack.ss_sp = stack;
    context.uc_stack.ss_size = bytes;
    context.uc_link = nullptr;
    makecontext(&context, serve, 0);
    // Later switches are jumps, since `swapcontext` makes a system call.
    if (_setjmp(all.home) == 0) {
        setcontext(&context);
    }
}

__attribute__((noinline)) void resume(Fibre& fibre) {
    Scheduler& all = scheduler();
    all.running = &fibre;
    stack_top = fibre.top;
    all.entry->enter(fibre.thread);
    std::jmp_buf& there = std::exchange(fibre.has_started, true) ? fibre.resume : fibre.start;
    if (_setjmp(all.home) == 0) {
        _longjmp(there, 1);
    }
}

// Does the warp operation at which all `count` lanes are, if they are at one.
bool complete(Fibre* const* lanes, std::size_t count) {
    const State state = lanes[0]->state;
    const bool is_warp_operation = state != State::ready && state != State::at_barrier && state != State::done;
    if (!is_warp_operation || std::any_of(lanes, lanes + count, [&](Fibre* lane) { return lane->state != state; })) {
        return false;
    }
    std::uint64_t ballot = 0;
    for (std::size_t lane = 0; lane < count; ++lane) {
        ballot |= (lanes[lane]->given & 1) << lane;
    }
    for (std::size_t lane = 0; lane < count; ++lane) {
        Fibre& fibre = *lanes[lane];
        if (state == State::at_shuffle && fibre.detail >= count) {
            crash(launch_failed, "a kernel shuffles from a lane that its warp lacks");
        }
        fibre.got = state == State::at_shuffle ? lanes[fibre.detail]->given : ballot;
        fibre.state = State::ready;
    }
    return true;
}

void install(Block& block) {
    Scheduler& all = scheduler();
    if (all.installed != &block && !block.shared.empty()) {
        if (all.installed != nullptr && !all.installed->is_done) {
            std::memcpy(all.installed->shared.data(), all.entry->shared, block.shared.size());
        }
        std::memcpy(all.entry->shared, block.shared.data(), block.shared.size());
    }
    all.installed = &block;
}

// Runs each warp of a block until it is at a barrier, or one of its threads is preempted.
void advance(Block& block) {
    const std::size_t width = scheduler().warp, threads = block.threads.size(), warps = (threads + width - 1) / width;
    install(block);
    Order order(warps);
    for (std::size_t nth = 0; nth < warps; ++nth) {
        const std::size_t first = order.next() * width, count = std::min(width, threads - first);
        Fibre* const* const lanes = &block.threads[first];
        do {
            Order turns(count);
            for (std::size_t turn = 0; turn < count; ++turn) {
                if (Fibre& fibre = *lanes[turns.next()]; fibre.state == State::ready) {
                    resume(fibre);
                }
            }
        } while (complete(lanes, count));
    }
    const auto all_are = [&](auto test) { return std::all_of(block.threads.begin(), block.threads.end(), test); };
    const unsigned line = block.threads[0]->detail;
    if (all_are([&](Fibre* one) { return one->state == State::at_barrier && one->detail == line; })) {
        std::for_each(block.threads.begin(), block.threads.end(), [](Fibre* one) { one->state = State::ready; });
    } else if (all_are([](Fibre* one) { return one->state == State::done; })) {
        block.is_done = true;
    } else if (all_are([](Fibre* one) { return one->state != State::ready; })) {
        crash(launch_failed, "only some threads get to a barrier or a warp operation");
    }
}

void begin(Block& block, const Launch& launch, std::uint64_t number) {
    for (std::size_t index = 0; index < block.threads.size(); ++index) {
        Fibre& fibre = *block.threads[index];
        fibre.thread = {launch.grid, launch.block, place(number, launch.grid), place(index, launch.block)};
        fibre.has_started = false;
        fibre.state = State::ready;
    }
    block.shared.assign(launch.entry->shared_end - launch.entry->shared, poison);
    block.is_done = false;
    Scheduler& all = scheduler();
    all.installed = all.installed == &block ? nullptr : all.installed;
}

void run_fibres(const Launch& launch) {
    Scheduler& all = scheduler();
    const std::uint64_t blocks = volume(launch.grid), threads = volume(launch.block);
    all.blocks.assign(std::min<std::uint64_t>(blocks, setting("SOA_STAND_IN_BLOCKS", 4)), {});
    all.installed = nullptr;
    all.warp = warp_width();
    while (all.fibres.size() < all.blocks.size() * threads) {
        add_fibre();
    }
    for (std::size_t nth = 0; nth < all.blocks.size() * threads; ++nth) {
        all.blocks[nth / threads].threads.push_back(&all.fibres[nth]);
    }
    Order order(blocks);
    for (std::uint64_t begun = 0, ended = 0; ended < blocks;) {
        Block& block = all.blocks[all.random() / 7 % all.blocks.size()];
        if (block.is_done && begun < blocks) {
            begin(block, launch, order.next());
            ++begun;
        }
        if (!block.is_done) {
            advance(block);
            ended += block.is_done ? 1 : 0;
        }
    }
}

}  // namespace

void stand_in::run_threads(const Launch& launch, void* const* arguments) {
    Scheduler& all = scheduler();
    all.entry = launch.entry;
    all.arguments = arguments;
    all.running = nullptr;
    if (launch.entry->has_fibres) {
        return run_fibres(launch);
    }
    // Blocks run last to first and their threads first to last, so that no order can be relied on.
    stack_top = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    for (std::uint64_t block = volume(launch.grid); block-- > 0;) {
        Thread thread{launch.grid, launch.block, place(block, launch.grid), {}};
        for (std::uint64_t index = 0; index < volume(launch.block); ++index) {
            thread.index = place(index, launch.block);
            launch.entry->run(thread, arguments);
        }
    }
}

void stand_in::preempt() {
    Scheduler& all = scheduler();
    if (all.running != nullptr && --all.patience == 0) {
        all.patience = 1 + all.random() / 7 % 200;
        wait(State::ready, 0, 0);
    }
}

extern "C" {

void stand_in_barrier(unsigned line) { wait(State::at_barrier, line, 0); }
void stand_in_warp_barrier() { wait(State::at_warp_barrier, 0, 0); }
unsigned stand_in_shuffle(unsigned word, unsigned lane) { return wait(State::at_shuffle, lane, word); }
unsigned long long stand_in_ballot(bool test) { return wait(State::at_ballot, 0, test ? 1 : 0); }

}  // extern "C"
