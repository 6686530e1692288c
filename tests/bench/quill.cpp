// Quill's nearest equal of each site in src/cases/record.rs. It takes `--case SITE COUNT`, and prints
// the nanoseconds for each record in the best batch. Its own thread formats outside the time.
//
// Quill filters, and hands records to several sinks, on that thread, so those sites are its plain event.

#include "quill/Backend.h"
#include "quill/Frontend.h"
#include "quill/LogMacros.h"
#include "quill/sinks/Sink.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <string>

// A batch fits in the queue, so that Quill neither waits nor allocates.
struct Options : quill::FrontendOptions {
    static constexpr quill::QueueType queue_type = quill::QueueType::BoundedBlocking;
    static constexpr uint32_t initial_queue_capacity = 1 << 20;
};
constexpr uint64_t BATCH = 4000;

using Frontend = quill::FrontendImpl<Options>;

std::atomic<uint64_t> arrived{0};

struct Counter : quill::Sink {
    void write_log(quill::MacroMetadata const*, uint64_t, std::string_view, std::string_view,
                   std::string const&, std::string_view, quill::LogLevel, std::string_view,
                   std::string_view, std::vector<std::pair<std::string, std::string>> const*,
                   std::string_view, std::string_view) override {
        arrived++;
    }
    void flush_sink() override {}
};

quill::LoggerImpl<Options>* logger;

template <typename Record>
double best(uint64_t count, Record record) {
    double best = 1e9;
    for (uint64_t first = 0; first < count; first += BATCH) {
        auto start = std::chrono::steady_clock::now();
        for (uint64_t seq = first; seq < first + BATCH; seq++) {
            record(seq, 0x7f0000000000 + seq, uint32_t(seq & 0xff));
        }
        std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
        best = std::min(best, time.count() / BATCH);
        logger->flush_log();
    }
    return best;
}

[[gnu::noinline]] uint32_t translate(uint64_t addr, uint32_t len) {
    LOG_INFO(logger, "enter translate addr={} len={}", addr, len);
    uint32_t result = len ^ uint32_t(addr);
    LOG_INFO(logger, "exit translate ret={}", result);
    return result;
}

int main(int, char** arguments) {
    std::string site = arguments[2];
    uint64_t count = std::stoull(arguments[3]);
    auto has = [&](char const* words) { return site.find(words) != std::string::npos; };
    quill::Backend::start();
    logger = Frontend::create_or_get_logger("sim", Frontend::create_or_get_sink<Counter>("counter"));

    std::string text(has("empty") ? 0 : has("48") ? 48 : has("64") ? 64 : 6, 'h');
    std::string_view dev = text;
    double nanoseconds;
    if (has("function")) {
        nanoseconds = best(count, [](uint64_t, uint64_t addr, uint32_t len) { translate(addr, len); });
    } else if (has("unit") || has("context")) {
        nanoseconds = best(count, [=](uint64_t seq, uint64_t addr, uint32_t len) {
            LOG_INFO(logger, "[{}] @{} {} {:#010x} len {} on {}", seq & 7, seq, uint8_t(seq & 1), addr, len, dev);
        });
    } else {
        nanoseconds = best(count, [=](uint64_t seq, uint64_t addr, uint32_t len) {
            LOG_INFO(logger, "{} {:#010x} len {} on {}", uint8_t(seq & 1), addr, len, dev);
        });
    }
    std::printf("%f\n", nanoseconds);
    return arrived == count * (has("function") ? 2 : 1) ? 0 : 1;
}
