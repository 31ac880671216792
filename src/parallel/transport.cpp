#include "parallel/transport.hpp"

#include <mpi.h>

#include <algorithm>
#include <boost/mpi/communicator.hpp>
#include <boost/mpi/environment.hpp>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "pathmine/core/errors.hpp"
#include "pathmine/parallel/executor.hpp"

namespace pathmine {
namespace {

namespace mpi = boost::mpi;

enum Tag : int { size_tag, data_tag, request_tag, grant_tag };

// MPI counts in `int`.
template <class T, class Action>
void for_each_chunk(std::span<T> values, const Action& action) {
    constexpr std::size_t chunk = (std::size_t{1} << 30U) / sizeof(T);
    for (std::size_t first = 0; first < values.size(); first += chunk) {
        action(values.data() + first, static_cast<int>(std::min(chunk, values.size() - first)));
    }
}

// MPI's own waits spin, which starves a coordinator that shares the core.
void wait_gently(MPI_Request& request) {
    const Stopwatch watch;
    int done = 0;
    while (MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0) {
        const double waited = watch.seconds();
        if (waited < 200e-6) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 16, 1e-3)));
        }
    }
}

// These calls go straight to MPI: Boost.MPI has no non-blocking collectives, and copies in-place reductions.
template <class T>
void sum_in_place(std::span<T> counts, MPI_Comm ranks) {
    for_each_chunk(counts, [&](T* first, int count) {
        MPI_Allreduce(MPI_IN_PLACE, first, count, mpi::get_mpi_datatype<T>(), MPI_SUM, ranks);
    });
}

bool is_set(const char* variable) {
    return std::getenv(variable) != nullptr;
}

}  // namespace

struct Launch::State {
    // Tasks are handed out by a thread of their own, while the main thread makes no calls.
    mpi::environment environment{mpi::threading::serialized, false};
};

Launch::Launch() {
    // Starting MPI takes longer than a small analysis, so a plain start skips it.
    if (is_set("OMPI_COMM_WORLD_SIZE") || is_set("PMIX_RANK") || is_set("PMI_RANK")) {
        state_ = std::make_unique<State>();
    } else if (const char* copies = std::getenv("SLURM_STEP_NUM_TASKS");
               copies != nullptr && std::string_view(copies) != "1") {
        throw InputError("srun started {} copies that cannot reach each other. Use srun --mpi=pmix.", copies);
    }
}

Launch::~Launch() = default;

bool Launch::is_coordinator() {
    return !mpi::environment::initialized() || mpi::communicator().rank() == 0;
}

struct Transport::World {
    mpi::communicator all{MPI_COMM_WORLD, mpi::comm_duplicate};

    void post(const Bytes& bytes, const std::uint64_t& size, int target, std::vector<MPI_Request>& requests) const {
        MPI_Isend(&size, 1, MPI_UINT64_T, target, size_tag, all, &requests.emplace_back());
        for_each_chunk(std::span(bytes), [&](const std::byte* first, int count) {
            MPI_Isend(first, count, MPI_BYTE, target, data_tag, all, &requests.emplace_back());
        });
    }

    [[nodiscard]] Bytes receive(int source) const {
        std::uint64_t size = 0;
        all.recv(source, size_tag, size);
        Bytes bytes(size);
        for_each_chunk(std::span(bytes), [&](std::byte* first, int count) {
            all.recv(source, data_tag, reinterpret_cast<char*>(first), count);
        });
        return bytes;
    }

    /// Sends to one rank while receiving from another; either may be absent (negative).
    [[nodiscard]] Bytes send_and_receive(const Bytes& bytes, int target, int source) const {
        const std::uint64_t size = bytes.size();
        std::vector<MPI_Request> requests;
        if (target >= 0) post(bytes, size, target, requests);
        Bytes received = source >= 0 ? receive(source) : Bytes{};
        MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
        return received;
    }
};

Transport::Transport(bool alone) {
    if (alone || !mpi::environment::initialized()) return;
    world_ = std::make_unique<World>();
    rank_ = world_->all.rank();
    ranks_ = world_->all.size();
}

Transport::~Transport() = default;

void Transport::count(std::uint64_t sent, std::uint64_t received) {
    if (ranks_ == 1) return;
    traffic_.bytes_sent += sent;
    traffic_.bytes_received += received;
    ++traffic_.messages;
}

std::uint64_t Transport::least(std::uint64_t value) {
    if (ranks_ == 1) return value;
    count(sizeof value, sizeof value);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_MIN, world_->all, &request);
    wait_gently(request);
    return value;
}

void Transport::sum(std::span<std::uint64_t> counts) {
    count(counts.size_bytes(), counts.size_bytes());
    if (ranks_ > 1) sum_in_place(counts, world_->all);
}

void Transport::sum(std::span<std::uint32_t> counts) {
    count(counts.size_bytes(), counts.size_bytes());
    if (ranks_ > 1) sum_in_place(counts, world_->all);
}

void Transport::sum_on_node(std::span<std::uint32_t> counts) {
    if (ranks_ == 1) return;
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(world_->all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    sum_in_place(counts, mpi::communicator(node, mpi::comm_take_ownership));
}

void Transport::broadcast(Bytes& bytes, std::size_t root) {
    if (ranks_ == 1) return;
    std::uint64_t size = bytes.size();
    MPI_Bcast(&size, 1, MPI_UINT64_T, static_cast<int>(root), world_->all);
    bytes.resize(size);
    count(root == rank_ ? size : 0, root == rank_ ? 0 : size);
    for_each_chunk(std::span(bytes), [&](std::byte* first, int length) {
        MPI_Bcast(first, length, MPI_BYTE, static_cast<int>(root), world_->all);
    });
}

void Transport::send(const Bytes& bytes, std::size_t target) {
    (void)world_->send_and_receive(bytes, static_cast<int>(target), -1);
    count(bytes.size(), 0);
}

Bytes Transport::receive(std::size_t source) {
    Bytes bytes = world_->receive(static_cast<int>(source));
    count(0, bytes.size());
    return bytes;
}

std::vector<Bytes> Transport::gather(Bytes bytes) {
    if (rank_ != 0) {
        send(bytes, 0);
        return {};
    }
    std::vector<Bytes> parts(ranks_);
    parts[0] = std::move(bytes);
    for (std::size_t r = 1; r < ranks_; ++r) parts[r] = receive(r);
    return parts;
}

std::vector<Bytes> Transport::exchange(std::vector<Bytes> outgoing) {
    std::vector<Bytes> incoming(ranks_);
    incoming[rank_] = std::move(outgoing[rank_]);
    for (std::size_t step = 1; step < ranks_; ++step) {
        const auto target = static_cast<int>((rank_ + step) % ranks_);
        const auto source = static_cast<int>((rank_ + ranks_ - step) % ranks_);
        incoming[source] = world_->send_and_receive(outgoing[target], target, source);
        count(std::exchange(outgoing[target], {}).size(), incoming[source].size());
    }
    return incoming;
}

TaskRange Transport::request_tasks(bool failed) {
    world_->all.send(0, request_tag, failed ? 1 : 0);
    TaskRange range;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&range, sizeof range, MPI_BYTE, 0, grant_tag, world_->all, &request);
    wait_gently(request);
    return range;
}

std::optional<TaskRequest> Transport::poll_request() {
    const auto status = world_->all.iprobe(mpi::any_source, request_tag);
    if (!status) return std::nullopt;
    int failed = 0;
    world_->all.recv(status->source(), request_tag, failed);
    return TaskRequest{.rank = static_cast<std::size_t>(status->source()), .failed = failed != 0};
}

void Transport::grant_tasks(std::size_t rank, TaskRange range) {
    count(sizeof range, sizeof(int));
    MPI_Send(&range, sizeof range, MPI_BYTE, static_cast<int>(rank), grant_tag, world_->all);
}

}  // namespace pathmine
