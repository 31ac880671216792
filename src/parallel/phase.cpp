#include "pathmine/parallel/phase.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

namespace pathmine {
namespace {

template <class Operation>
void combine(PhaseRecord& into, const PhaseRecord& other, Operation operation) {
    into.seconds = operation(into.seconds, other.seconds);
    into.coordinator_seconds = operation(into.coordinator_seconds, other.coordinator_seconds);
    into.serial_seconds = operation(into.serial_seconds, other.serial_seconds);
    into.bytes_sent = operation(into.bytes_sent, other.bytes_sent);
    into.bytes_received = operation(into.bytes_received, other.bytes_received);
    into.messages = operation(into.messages, other.messages);
}

// getrusage is of no use here: its peak includes that of the process which started this one.
std::uint64_t status_bytes(const std::string& field) {
    std::ifstream status("/proc/self/status");
    std::string name;
    while (status >> name && name != field) status.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    std::uint64_t kilobytes = 0;
    status >> kilobytes;
    return kilobytes * 1024;
}

}  // namespace

Phase::Phase(std::vector<PhaseRecord>& records, std::string name, std::function<PhaseRecord()> meter)
    : records_(records),
      index_(std::ranges::find(records, name, &PhaseRecord::name) - records.begin()),
      meter_(std::move(meter)),
      unrecorded_before_(unrecorded()) {
    if (index_ == records.size()) records.push_back({.name = std::move(name)});
}

Phase::~Phase() {
    PhaseRecord own = unrecorded();
    combine(own, unrecorded_before_, std::minus{});
    PhaseRecord& record = records_[index_];
    combine(record, own, std::plus{});
    record.peak_bytes = peak_resident_bytes();
}

PhaseRecord Phase::unrecorded() const {
    PhaseRecord rest = meter_();
    for (const PhaseRecord& record : records_) combine(rest, record, std::minus{});
    return rest;
}

std::uint64_t resident_bytes() {
    return status_bytes("VmRSS:");
}

std::uint64_t peak_resident_bytes() {
    return status_bytes("VmHWM:");
}

}  // namespace pathmine
