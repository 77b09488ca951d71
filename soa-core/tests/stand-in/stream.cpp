// Streams and events. Nothing that is queued runs before the host waits for it, or times it.
#include "calls.h"

using namespace stand_in;

namespace {

constexpr unsigned non_blocking = 1;
constexpr unsigned disable_timing = 2;

Result call_on_event(const char* name, Event* event, const std::function<Result(Context&)>& body) {
    return call_in_context(name, [&](Context& context) {
        if (context.events.count(event) == 0) {
            return reject(invalid_handle, "the event is not one of this context");
        }
        return body(context);
    });
}

// Runs all that a GPU would have run by now if it were infinitely fast: up to a kernel that spins.
void run_ahead(Context& context, Stream& stream) {
    driver().is_host_waiting = false;
    for (; !stream.queue.empty() && context.crash == success; stream.queue.pop_front()) {
        const Result result = stream.queue.front()();
        if (result == not_ready) {
            break;
        }
        context.crash = result;
    }
    driver().is_host_waiting = true;
}

}  // namespace

Result stand_in::call_on_stream(const char* name, Stream* stream, const std::function<Result(Context&)>& body) {
    return call_in_context(name, [&](Context& context) {
        if (context.streams.count(stream) == 0) {
            return reject(invalid_handle, "the stream is not one of this context");
        }
        return body(context);
    });
}

Result stand_in::enqueue(Stream& stream, std::function<Result()> work) {
    stream.queue.push_back(std::move(work));
    ++stream.queued;
    return success;
}

Result stand_in::drain(Context& context, Stream& stream, std::size_t place) {
    ++driver().waits;
    const auto is_due = [&] { return !stream.queue.empty() && stream.queued - stream.queue.size() < place; };
    for (; is_due() && context.crash == success; stream.queue.pop_front()) {
        context.crash = stream.queue.front()();
    }
    return context.crash;
}

Result stand_in::synchronize(Context& context) {
    for (Stream* stream : context.streams) {
        if (stream->is_blocking) {
            drain(context, *stream);
        }
    }
    return context.crash;
}

extern "C" {

Result cuStreamCreateWithPriority(Stream** handle, unsigned flags, int) {
    return call_in_context(__func__, [&](Context& context) {
        if (flags != 0 && flags != non_blocking) {
            return reject(invalid_value, "the flags of the stream are unknown");
        }
        *handle = new Stream;
        (*handle)->is_blocking = flags == 0;
        context.streams.insert(*handle);
        return success;
    });
}

Result cuStreamSynchronize(Stream* stream) {
    return call_on_stream(__func__, stream, [&](Context& context) { return drain(context, *stream); });
}

Result cuStreamDestroy_v2(Stream* stream) {
    return call_on_stream(__func__, stream, [&](Context& context) {
        const Result result = drain(context, *stream);
        context.streams.erase(stream);
        delete stream;
        return result;
    });
}

Result cuEventCreate(Event** handle, unsigned flags) {
    return call_in_context(__func__, [&](Context& context) {
        *handle = new Event{(flags & disable_timing) == 0};
        context.events.insert(*handle);
        return success;
    });
}

Result cuEventDestroy_v2(Event* event) {
    return call_on_event(__func__, event, [&](Context& context) {
        context.events.erase(event);
        delete event;
        return success;
    });
}

Result cuEventRecord(Event* event, Stream* stream) {
    return call_on_event(__func__, event, [&](Context& context) {
        if (context.streams.count(stream) == 0) {
            return reject(invalid_handle, "the stream is not one of this context");
        }
        const auto time = std::make_shared<decltype(event->time)::element_type>();
        *event = {event->is_timed, stream, stream->queued + 1, time};
        enqueue(*stream, [time] {
            *time = Moment{std::chrono::steady_clock::now(), driver().calls};
            return success;
        });
        // As on a GPU, an event on an idle stream happens at once.
        if (event->is_timed) {
            run_ahead(context, *stream);
        }
        return success;
    });
}

// What was queued after the event goes on waiting.
Result cuEventSynchronize(Event* event) {
    return call_on_event(__func__, event, [&](Context& context) {
        const bool is_pending = event->time != nullptr && !event->time->has_value();
        return is_pending ? drain(context, *event->stream, event->place) : success;
    });
}

Result cuEventElapsedTime(float* milliseconds, Event* start, Event* end) {
    return call_on_event(__func__, end, [&](Context& context) {
        if (context.events.count(start) == 0 || !start->is_timed || !end->is_timed || !start->time || !end->time) {
            return reject(invalid_handle, "an event is not timed, or was never recorded");
        }
        if (!start->time->has_value() || !end->time->has_value()) {
            return reject(not_ready, "an event has not happened yet");
        }
        const Moment first = **start->time, last = **end->time;
        *milliseconds = std::chrono::duration<float, std::milli>(last.on_clock - first.on_clock).count();
        driver().calls_timed += last.calls - first.calls;
        return success;
    });
}

}  // extern "C"
