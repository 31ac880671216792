#include "pathmine/parallel/phase.hpp"

#include <algorithm>
#include <fstream>
#include <limits>

namespace pathmine {
namespace {

double total_seconds(const std::vector<PhaseRecord>& records) {
    double total = 0;
    for (const PhaseRecord& record : records) total += record.seconds;
    return total;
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

Phase::Phase(std::vector<PhaseRecord>& records, std::string name)
    : records_(records),
      index_(std::ranges::find(records, name, &PhaseRecord::name) - records.begin()),
      recorded_before_(total_seconds(records)) {
    if (index_ == records.size()) records.push_back({.name = std::move(name)});
}

Phase::~Phase() {
    const double inner = total_seconds(records_) - recorded_before_;
    records_[index_].seconds += watch_.seconds() - inner;
    records_[index_].peak_bytes = peak_resident_bytes();
}

std::uint64_t resident_bytes() {
    return status_bytes("VmRSS:");
}

std::uint64_t peak_resident_bytes() {
    return status_bytes("VmHWM:");
}

}  // namespace pathmine
