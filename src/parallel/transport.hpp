#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pathmine/core/bytes.hpp"
#include "pathmine/parallel/phase.hpp"

namespace pathmine {

struct TaskRange {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
};

struct TaskRequest {
    std::size_t rank;
    bool failed;  ///< The rank wants no more tasks, and the job should stop.
};

/// Messages between ranks, of any size. All of the library's MPI is behind this class. With one rank, every
/// collective call is trivial and MPI is not touched.
class Transport {
public:
    explicit Transport(bool alone);
    ~Transport();

    [[nodiscard]] std::size_t rank() const { return rank_; }
    [[nodiscard]] std::size_t ranks() const { return ranks_; }

    /// The bytes and messages so far.
    [[nodiscard]] const PhaseRecord& traffic() const { return traffic_; }

    /// The least of the ranks' values. Unlike MPI's blocking calls it sleeps through a long wait, so it goes first.
    std::uint64_t least(std::uint64_t value);
    void sum(std::span<std::uint64_t> counts);
    void sum(std::span<std::uint32_t> counts);
    /// Over the ranks on this machine only.
    void sum_on_node(std::span<std::uint32_t> counts);
    void broadcast(Bytes& bytes, std::size_t root);
    void send(const Bytes& bytes, std::size_t target);
    Bytes receive(std::size_t source);
    std::vector<Bytes> gather(Bytes bytes);
    std::vector<Bytes> exchange(std::vector<Bytes> outgoing);

    TaskRange request_tasks(bool failed);
    std::optional<TaskRequest> poll_request();
    void grant_tasks(std::size_t rank, TaskRange range);

private:
    void count(std::uint64_t sent, std::uint64_t received);

    struct World;
    PhaseRecord traffic_;
    std::unique_ptr<World> world_;
    std::size_t rank_ = 0;
    std::size_t ranks_ = 1;
};

}  // namespace pathmine
