// Graphs of kernel, memset and memcpy nodes, by the rules of the driver's reference.
//
// Where that leaves the driver a choice, the stand-in takes the harder one: nodes that do not
// depend on each other run in reverse, a memset cannot change its width, and a node whose memory
// has been freed cannot be updated or launched.
#include <algorithm>
#include <array>

#include "calls.h"

using namespace stand_in;

namespace {

constexpr std::size_t max_pitch = 0x7FFFFFFF;

enum class Kind : char { kernel, memset, upload, download };

// What a node does.
struct Work {
    Kind kind = Kind::kernel;
    Launch launch{};
    char* on_device = nullptr;
    char* on_host = nullptr;
    std::size_t size = 0;
    int byte = 0;
    // Those of the allocations that it was given.
    std::array<long, 2> serial_numbers{};
};

// 0 if no allocation holds the bytes.
long serial_number(const Context& context, const Allocations& allocations, const char* start, std::size_t size) {
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    const bool is_held = holds(allocations, address, size);
    return is_held ? context.serial_numbers.at(std::prev(allocations.upper_bound(address))->first) : 0;
}

std::array<long, 2> serial_numbers(const Context& context, const Work& work) {
    return {serial_number(context, context.allocations, work.on_device, work.size),
            serial_number(context, context.pinned, work.on_host, work.size)};
}

Result check_memory(const Context& context, Work& work, const Context* given) {
    work.serial_numbers = serial_numbers(context, work);
    if (given != &context) {
        return reject(invalid_context, "the node's context is not the current one");
    }
    if (work.size == 0 || work.serial_numbers[0] == 0 || (work.kind != Kind::memset && work.serial_numbers[1] == 0)) {
        return reject(invalid_value, "the node's memory is empty, out of bounds or not pinned");
    }
    return success;
}

Result parse(const Context& context, Work& work, const KernelParameters& kernel, const Context*) {
    work.launch = {kernel.entry, kernel.grid, kernel.block, {}};
    return complete_launch(context, work.launch, kernel.shared_bytes, kernel.arguments, kernel.extra);
}

Result parse(const Context& context, Work& work, const MemsetParameters& set, const Context* given) {
    const unsigned size = set.element_size;
    if ((size != 1 && size != 2 && size != 4) || reinterpret_cast<std::uintptr_t>(set.start) % size != 0) {
        return reject(invalid_value, "a memset's elements have 1, 2 or 4 bytes, and are aligned");
    }
    if (set.height != 1 || (size != 1 && set.value != 0)) {
        return reject(invalid_value, "the stand-in's memsets have one dimension, and repeat one byte");
    }
    work = {Kind::memset, {}, set.start, nullptr, set.width * size, static_cast<int>(set.value)};
    return check_memory(context, work, given);
}

Result parse(const Context& context, Work& work, const MemcpyParameters& copy, const Context* given) {
    const bool is_upload = copy.from.memory_type == host_memory;
    const auto &host = is_upload ? copy.from : copy.to, &device = is_upload ? copy.to : copy.from;
    if (host.memory_type != host_memory || device.memory_type != device_memory || copy.height != 1 || copy.depth != 1) {
        return reject(invalid_value, "the stand-in's copies have one dimension, between the host and the device");
    }
    for (const auto& side : {host, device}) {
        if (side.pitch < side.x + copy.width || side.pitch > max_pitch || side.height < 1 ||
            side.y + side.z + side.level != 0 || side.reserved != nullptr) {
            return reject(invalid_value, "a copy's pitch, height or origin is wrong");
        }
    }
    work = {is_upload ? Kind::upload : Kind::download, {}, device.device + device.x, host.host + host.x, copy.width};
    return check_memory(context, work, given);
}

struct Node {
    Work work;
    // The length of the longest chain of nodes that it depends on.
    std::size_t depth;
};

}  // namespace

struct stand_in::Graph {
    std::vector<std::shared_ptr<Node>> nodes;
};

// A copy, which outlives its graph. An update needs that graph, though, to name a node.
struct stand_in::ExecutableGraph {
    struct Copy {
        std::weak_ptr<Node> original;
        Node node;
    };
    // In the order in which they run.
    std::vector<Copy> nodes;
};

namespace {

template <typename Handle>
Result call_on(const char* name, std::set<Handle*> Context::*all, Handle* handle,
               const std::function<Result(Context&)>& body) {
    return call_in_context(name, [&](Context& context) {
        return (context.*all).count(handle) == 0 ? reject(invalid_value, "the graph is not one of this context")
                                                 : body(context);
    });
}

template <typename Parameters>
Result add(const char* name, Node** handle, Graph* graph, Node* const* after, std::size_t count,
           const Parameters* parameters, const Context* given) {
    return call_on(name, &Context::graphs, graph, [&](Context& context) {
        Node node{{}, 0};
        for (Node* const* other = after; other != after + count; ++other) {
            const auto is_it = [&](const auto& known) { return known.get() == *other; };
            if (std::none_of(graph->nodes.rbegin(), graph->nodes.rend(), is_it) ||
                std::find(after, other, *other) != other) {
                return reject(invalid_value, "a dependency is repeated, or is not in the graph");
            }
            node.depth = std::max(node.depth, (*other)->depth + 1);
        }
        const Result result = parse(context, node.work, *parameters, given);
        if (result == success) {
            *handle = graph->nodes.emplace_back(std::make_shared<Node>(node)).get();
        }
        return result;
    });
}

// It changes neither the graph's own node, nor the launches that have been queued.
template <typename Parameters>
Result update(const char* name, ExecutableGraph* graph, const Node* handle, const Parameters* parameters,
              const Context* given) {
    return call_on(name, &Context::executable_graphs, graph, [&](Context& context) {
        const auto is_it = [&](const auto& copy) { return copy.original.lock().get() == handle; };
        const auto found = std::find_if(graph->nodes.begin(), graph->nodes.end(), is_it);
        if (handle == nullptr || found == graph->nodes.end()) {
            return reject(invalid_value, "the node is no longer in the graph that was instantiated");
        }
        Work work;
        const Work& first = handle->work;
        if (const Result result = parse(context, work, *parameters, given); result != success) {
            return result;
        }
        if (work.kind != first.kind || (work.kind == Kind::memset && work.size != first.size)) {
            return reject(invalid_value, "an update changes a node's kind, its direction or a memset's width");
        }
        if (serial_numbers(context, first) != first.serial_numbers) {
            return reject(invalid_value, "the memory that a node was instantiated with has been freed");
        }
        found->node.work = work;
        return success;
    });
}

Result start(Context& context, Stream& stream, const Work& work) {
    switch (work.kind) {
        case Kind::kernel: return launch_later(context, stream, work.launch);
        case Kind::memset: return fill_later(context, stream, work.on_device, work.byte, work.size);
        case Kind::upload: return copy_later(context, stream, work.on_device, work.on_host, work.size, true);
        default: return copy_later(context, stream, work.on_host, work.on_device, work.size, false);
    }
}

}  // namespace

extern "C" {

Result cuGraphCreate(Graph** handle, unsigned flags) {
    return call_in_context(__func__, [&](Context& context) {
        if (flags != 0) {
            return reject(invalid_value, "the flags are not 0");
        }
        context.graphs.insert(*handle = new Graph);
        return success;
    });
}

Result cuGraphDestroy(Graph* graph) {
    return call_on(__func__, &Context::graphs, graph, [&](Context& context) {
        context.graphs.erase(graph);
        delete graph;
        return success;
    });
}

Result cuGraphAddKernelNode(void* node, Graph* graph, const void* after, std::size_t count, const void* kernel) {
    return add(__func__, static_cast<Node**>(node), graph, static_cast<Node* const*>(after), count,
               static_cast<const KernelParameters*>(kernel), nullptr);
}

Result cuGraphAddMemsetNode(void* node, Graph* graph, const void* after, std::size_t count, const void* set,
                            const Context* context) {
    return add(__func__, static_cast<Node**>(node), graph, static_cast<Node* const*>(after), count,
               static_cast<const MemsetParameters*>(set), context);
}

Result cuGraphAddMemcpyNode(void* node, Graph* graph, const void* after, std::size_t count, const void* copy,
                            const Context* context) {
    return add(__func__, static_cast<Node**>(node), graph, static_cast<Node* const*>(after), count,
               static_cast<const MemcpyParameters*>(copy), context);
}

Result cuGraphInstantiateWithFlags(ExecutableGraph** handle, Graph* graph, unsigned long long flags) {
    return call_on(__func__, &Context::graphs, graph, [&](Context& context) {
        if (flags != 0) {
            return reject(invalid_value, "the stand-in has no flags for a graph");
        }
        context.executable_graphs.insert(*handle = new ExecutableGraph);
        auto& nodes = (*handle)->nodes;
        std::for_each(graph->nodes.rbegin(), graph->nodes.rend(),
                      [&](const auto& node) { nodes.push_back({node, *node}); });
        std::stable_sort(nodes.begin(), nodes.end(),
                         [](const auto& a, const auto& b) { return a.node.depth < b.node.depth; });
        return success;
    });
}

// Launches that have been queued still run.
Result cuGraphExecDestroy(ExecutableGraph* graph) {
    return call_on(__func__, &Context::executable_graphs, graph, [&](Context& context) {
        context.executable_graphs.erase(graph);
        delete graph;
        return success;
    });
}

Result cuGraphExecKernelNodeSetParams(ExecutableGraph* graph, const void* node, const void* kernel) {
    return update(__func__, graph, static_cast<const Node*>(node), static_cast<const KernelParameters*>(kernel),
                  nullptr);
}

Result cuGraphExecMemsetNodeSetParams(ExecutableGraph* graph, const void* node, const void* set,
                                      const Context* context) {
    return update(__func__, graph, static_cast<const Node*>(node), static_cast<const MemsetParameters*>(set), context);
}

Result cuGraphExecMemcpyNodeSetParams(ExecutableGraph* graph, const void* node, const void* copy,
                                      const Context* context) {
    return update(__func__, graph, static_cast<const Node*>(node), static_cast<const MemcpyParameters*>(copy), context);
}

Result cuGraphLaunch(ExecutableGraph* graph, Stream* stream) {
    return call_on(__func__, &Context::executable_graphs, graph, [&](Context& context) {
        if (context.streams.count(stream) == 0) {
            return reject(invalid_handle, "the stream is not one of this context");
        }
        for (const auto& copy : graph->nodes) {
            if (serial_numbers(context, copy.node.work) != copy.node.work.serial_numbers) {
                return reject(invalid_value, "the memory of a node has been freed");
            }
        }
        for (const auto& copy : graph->nodes) {
            start(context, *stream, copy.node.work);
        }
        return setting(vendor.launch_blocking, 0) == 0 ? success : drain(context, *stream);
    });
}

}  // extern "C"
